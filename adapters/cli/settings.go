package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/app"
)

// processSettings are those that belong to no part.
type processSettings struct {
	// Config is here for the parser and the help. See configName.
	Config string `env:"CONFIG" placeholder:"FILE" help:"YAML file that defines the streams: formats, fields, topics and tables."`

	HTTPAddr    string        `env:"HTTP_ADDR"   name:"http-addr" help:"Where run serves /metrics, /healthz and /readyz."`
	LogLevel    string        `env:"LOG_LEVEL"   help:"debug, info, warn or error."`
	LogFormat   string        `env:"LOG_FORMAT"  help:"text, json, or auto for text on a terminal."`
	RetryMin    time.Duration `env:"RETRY_MIN"   help:"First wait after a failure."`
	RetryMax    time.Duration `env:"RETRY_MAX"   help:"Longest wait after a failure."`
	CheckEvery  time.Duration `env:"CHECK_EVERY" help:"How often lag, dependencies and stored positions are checked."`
	VerifyEvery time.Duration `env:"VERIFY_EVERY" help:"How often run audits each stream, on one instance; 0 for never."`
	Repair      bool          `env:"REPAIR" help:"Have those audits repair the drift that they find; with false they only report it."`
}

func newProcessSettings() processSettings {
	stream := app.HandbookConfig{}.WithDefaults() // every stream and the relay have the same ones
	return processSettings{
		HTTPAddr: "127.0.0.1:9464", LogLevel: "info", LogFormat: "auto",
		RetryMin: stream.Retry.Min, RetryMax: stream.Retry.Max, CheckEvery: stream.CheckEvery,
		VerifyEvery: stream.VerifyEvery, Repair: !stream.ReportOnly,
	}
}

// verifyEvery returns the setting as a stream's config takes it, where 0 would be the default.
func (s *processSettings) verifyEvery() time.Duration {
	const never = -1
	return cmp.Or(s.VerifyEvery, never)
}

func (s *processSettings) check() error {
	s.LogLevel = setting.Word(s.LogLevel)
	s.LogFormat = setting.Word(s.LogFormat)
	return cmp.Or(
		setting.OneOf("log-level", s.LogLevel, "debug", "info", "warn", "error"),
		setting.OneOf("log-format", s.LogFormat, "auto", "text", "json"),
		setting.HostPort("http-addr", s.HTTPAddr),
		setting.Positive("retry-min", s.RetryMin), setting.Positive("retry-max", s.RetryMax), setting.Positive("check-every", s.CheckEvery),
		setting.NotNegative("verify-every", s.VerifyEvery),
	)
}

// flags returns every group of settings, in the order of the help.
func (sys *system) flags() []part.Flags {
	groups := []part.Flags{sys.plan.Broker.Flags}
	for _, store := range sys.plan.Stores {
		groups = append(groups, store.Flags)
	}
	for _, st := range sys.plan.Streams {
		groups = append(groups, st.Flags)
	}
	if sys.plan.Outbox != nil {
		groups = append(groups, sys.plan.Outbox.Flags)
	}
	return append(groups, part.Flags{Title: "Process", Values: &sys.settings, Check: sys.settings.check})
}

// warnOfUnknownVariables names each misspelt setting. A service's warnings belong in its log.
func (sys *system) warnOfUnknownVariables(ctx context.Context, inLog bool) {
	for _, unknown := range setting.FindUnknown(os.Environ(), sys.variables) {
		if inLog {
			sys.log.WarnContext(ctx, "unknown-variable", "name", unknown.Name, "nearest", unknown.Nearest)
		} else {
			fmt.Fprintf(sys.con.err, "%s: warning: %s is no setting, and is ignored; the nearest is %s\n", sys.plan.Name, printable(unknown.Name), unknown.Nearest)
		}
	}
}

// checkSettings reports the first setting that is out of range or clashes with another.
func (sys *system) checkSettings() error {
	for _, group := range sys.flags() {
		if err := group.Check(); err != nil {
			return err
		}
	}
	return cmp.Or(checkTopics(sys.plan), checkGroups(sys.plan.Streams))
}

var topicName = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)

func checkTopics(plan *part.Plan) error {
	var topics []part.Topic
	for _, st := range plan.Streams {
		topics = append(topics, st.Topics...)
	}
	if plan.Outbox != nil {
		topics = append(topics, plan.Outbox.Topic)
	}
	taken := map[string]part.Topic{}
	for _, topic := range topics {
		name := *topic.Name
		if !topicName.MatchString(name) {
			return setting.Bad(topic.Flag, "%q is not a topic name", name)
		}
		if other, ok := taken[name]; ok && (!topic.Shared || !other.Shared) {
			return setting.Bad(topic.Flag, "%s is --%s already", name, other.Flag)
		}
		taken[name] = topic
	}
	return nil
}

func checkGroups(streams []*part.Stream) error {
	taken := map[string]string{}
	for _, st := range streams {
		flag := st.Flags.Prefix + "-group"
		if other, ok := taken[*st.Group]; ok {
			return setting.Bad(flag, "must differ from --%s", other)
		}
		taken[*st.Group] = flag
	}
	return nil
}
