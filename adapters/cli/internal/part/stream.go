package part

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// Stream is a stream before it is built.
type Stream struct {
	Name  string
	Store *Store
	Flags Flags
	Group *string // within Flags.Values
	// Topics are those that it reads and writes.
	Topics []Topic
	// Sampler needs no open store, unless SamplesStore says that it reads the table's columns.
	Sampler      func(Env) *app.Sampler
	SamplesStore bool
	// Describe says how the stream reads one topic's sample.
	Describe func(context.Context, app.TopicSample) (Description, error)
	// Section is its place in the config file. With OwnDecoder, the file cannot say how its events are read.
	Section    configfile.Key
	OwnDecoder bool
	Build      func(Env) Operations
	// Rows is how get reads a dimension, and nil for the handbook.
	Rows *Kind
}

// Description says how a stream reads a topic's events.
type Description struct {
	// Inspection is empty for a stream with its own decoder.
	jsoncodec.Inspection
	// Kind is that of a handbook's topic.
	Kind string
	// Stored is a valid event as it would be stored, or nil.
	Stored jsontext.Value
}

// Outbox is the relay before it is built.
type Outbox struct {
	Store *Store
	Flags Flags
	Topic Topic
	Build func(Env) *app.Relay
	// Example returns a project's event as it would be on the topic, or ErrHostPayload.
	Example func(context.Context, project.ID) (event.Message, error)
}

// ErrHostPayload means that no project's event can be shown.
var ErrHostPayload = errors.New("only the program's own project store can make one")

// Topic is a setting that names a topic.
type Topic struct {
	Flag string
	Name *string
	// Shared settings may name the same topic, as when a dimension reads what the
	// outbox publishes.
	Shared bool
}

// Env is what the use cases of one command have in common.
type Env struct {
	Broker      ports.Broker // not open for a command that needs none
	Retry       app.Backoff
	CheckEvery  time.Duration
	VerifyEvery time.Duration // negative for never
	ReportOnly  bool
	Logger      *slog.Logger
	// Observer returns nil for a stream or relay that the command does not run, so
	// that building one adds no metrics.
	Observer func(name string) ports.Observer
}

// Operations is an *app.Stream of any row type.
type Operations interface {
	app.Part
	Group() string
	CheckDefinition(context.Context) error
	Reconfigure(context.Context) ([]definition.Difference, error)
	AdoptGroup(context.Context) error
	Preflight(context.Context, app.Progress) (app.Preflight, error)
	Status(context.Context) (app.Status, error)
	DeadLettersWith(context.Context, app.ListOptions, func(event.Letter) error) error
	DiscardWith(context.Context, app.DiscardOptions) (app.DiscardReport, error)
	Skip(context.Context, event.Origin) error
	Replay(context.Context, app.ReplayOptions) (app.ReplayReport, error)
	ReplayCorrected(context.Context, []event.Message, app.ReplayOptions) (app.ReplayReport, error)
	VerifyWith(context.Context, app.VerifyOptions) (app.Report, error)
	Explain(ctx context.Context, kind, id string, progress app.Progress) (app.Explanation, error)
	RebuildWith(context.Context, app.RebuildOptions) (app.Report, error)
}
