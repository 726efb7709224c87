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
	name     string
	fromFile configfile.Dimension // these replace the defaults; a flag or a variable overrides them

	Group       string        `env:"GROUP"       default:"${group}"     help:"Consumer group."`
	Topic       string        `env:"TOPIC"       default:"${topic}"     help:"Topic of ${name} events."`
	DLQTopic    string        `env:"DLQ_TOPIC"   default:"${dlq_topic}" help:"Topic of dead letters."`
	BatchSize   int           `env:"BATCH_SIZE"  default:"1000" help:"Insert once this many records are read."`
	FlushAfter  time.Duration `env:"FLUSH_AFTER" default:"5s"   help:"Or this long after the first."`
	Concurrency int           `env:"CONCURRENCY" default:"2"    help:"Inserts at a time, each from other partitions."`
}

func (s *streamSettings) prefix() string {
	return strings.ToLower(strings.ReplaceAll(s.name, "_", "-"))
}

func (s *streamSettings) flags() part.Flags {
	title := strings.ToUpper(s.name[:1]) + s.name[1:] + " stream"
	vars := map[string]string{
		"name":      s.name,
		"group":     cmp.Or(s.fromFile.Group, "dev-stats-dim-"+s.name),
		"topic":     cmp.Or(s.fromFile.Topic, "pin.chessboard."+s.name+"-upserted.v1"),
		"dlq_topic": cmp.Or(s.fromFile.DLQTopic, "pin.dev-stats.dim-"+s.name+"-dlq.v1"),
	}
	return part.Flags{Prefix: s.prefix(), Title: title, Values: s, Vars: vars, Check: func() error {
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
		Retry: env.Retry, CheckEvery: env.CheckEvery, VerifyEvery: env.VerifyEvery, Logger: env.Logger, Observer: env.Observer(s.name),
	}
}
