// Package part is the contract between the commands and the packages that open
// servers for them. It is internal, so it can change with every new command.
package part

import (
	"context"
	"log/slog"
	"reflect"

	"go.opentelemetry.io/otel/trace"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/ports"
)

// Part is a piece of a program. It holds no state, so one Part serves any number of runs.
type Part struct{ declare func(*Plan) error }

// New returns the Part that declare adds to a plan.
func New(declare func(*Plan) error) Part { return Part{declare} }

// Plan is what the parts offer to one run of a command. Its functions are called
// after the flags are parsed.
type Plan struct {
	Name, Version string // of the program
	// File is the config file, which the parts read as they declare themselves.
	File *configfile.File

	Broker  *Broker
	Stores  []*Store
	Streams []*Stream
	Outbox  *Outbox
	Kinds   []Kind
	Tracing func(context.Context, *slog.Logger) (provider trace.TracerProvider, shutdown func(), err error)

	// DeclaresListed says that the config file may list any dimension, and OwnProjects that it
	// may not choose the project table.
	DeclaresListed, OwnProjects bool

	shared map[reflect.Type]any
}

// NewPlan collects what the parts declare.
func NewPlan(name, version string, file *configfile.File, parts []Part) (*Plan, error) {
	plan := &Plan{Name: name, Version: version, File: file, shared: map[reflect.Type]any{}}
	for _, p := range parts {
		if p.declare == nil {
			continue
		}
		if err := p.declare(plan); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

// Sections returns those of the plan's streams and outbox.
func (p *Plan) Sections() []configfile.Key {
	var sections []configfile.Key
	for _, st := range p.Streams {
		sections = append(sections, st.Section)
	}
	if p.Outbox != nil {
		sections = append(sections, configfile.OutboxKey)
	}
	return sections
}

// Shared returns the plan's one T, such as a server that several parts use. The
// first caller creates it.
func Shared[T any](plan *Plan, create func() T) T {
	value, ok := plan.shared[reflect.TypeFor[T]()].(T)
	if !ok {
		value = create()
		plan.shared[reflect.TypeFor[T]()] = value
	}
	return value
}

// Flags is a group of settings.
type Flags struct {
	Prefix string // of every flag, without the dash
	Title  string // in the help
	// Values points to a struct with kong's tags. What it holds before parsing are the defaults.
	Values any
	Check  func() error
}

// Broker is the message broker, before it is opened.
type Broker struct {
	Flags Flags
	Open  func(*slog.Logger) (broker ports.Broker, cleanup func(), err error)
}
