package clickhousecli

import (
	"cmp"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/app"
)

type streamSettings struct {
	name string

	Group       string        `env:"GROUP"       help:"Consumer group."`
	Topic       string        `env:"TOPIC"       help:"Topic of its events."`
	DLQTopic    string        `env:"DLQ_TOPIC"   help:"Topic of dead letters."`
	BatchSize   int           `env:"BATCH_SIZE"  help:"Insert once this many records are read."`
	FlushAfter  time.Duration `env:"FLUSH_AFTER" help:"Or this long after the first."`
	Concurrency int           `env:"CONCURRENCY" help:"Inserts at a time, each from other partitions."`
}

// newStreamSettings takes the file's names for defaults, so that a flag or a variable overrides them.
func newStreamSettings(name string, fromFile configfile.Dimension) *streamSettings {
	d := app.DimensionConfig{Group: fromFile.Group, Topic: fromFile.Topic, DeadLetterTopic: fromFile.DLQTopic}.WithDefaults(name)
	return &streamSettings{
		name: name, Group: d.Group, Topic: d.Topic, DLQTopic: d.DeadLetterTopic,
		BatchSize: d.BatchSize, FlushAfter: d.FlushAfter, Concurrency: d.Concurrency,
	}
}

func (s *streamSettings) prefix() string {
	return strings.ToLower(strings.ReplaceAll(s.name, "_", "-"))
}

func (s *streamSettings) flags() part.Flags {
	title := strings.ToUpper(s.name[:1]) + s.name[1:] + " stream"
	return part.Flags{Prefix: s.prefix(), Title: title, Values: s, Check: func() error {
		return cmp.Or(
			setting.Positive(s.prefix()+"-batch-size", s.BatchSize), setting.Positive(s.prefix()+"-flush-after", s.FlushAfter),
			setting.Positive(s.prefix()+"-concurrency", s.Concurrency),
		)
	}}
}

func (s *streamSettings) topics(shared bool) []part.Topic {
	return []part.Topic{{Flag: s.prefix() + "-topic", Name: &s.Topic, Shared: shared}, {Flag: s.prefix() + "-dlq-topic", Name: &s.DLQTopic}}
}

func (s *streamSettings) config(env part.Env) app.DimensionConfig {
	return app.DimensionConfig{
		Group: s.Group, Topic: s.Topic, DeadLetterTopic: s.DLQTopic, BatchSize: s.BatchSize, Concurrency: s.Concurrency, FlushAfter: s.FlushAfter,
		Retry: env.Retry, CheckEvery: env.CheckEvery, VerifyEvery: env.VerifyEvery, ReportOnly: env.ReportOnly,
		Logger: env.Logger, Observer: env.Observer(s.name),
	}
}
