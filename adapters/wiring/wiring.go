// Package wiring has the provider sets with which github.com/google/wire builds an [app.Service].
// They name no server. Add a set for each, from the packages beneath this one:
//
//	wire.Build(wiring.Service, kafkawire.Set, postgreswire.Set, newDimensions)
//
// A test takes memorywire.Set in their place. Only these packages link wire, and each links the
// client of one server at most.
package wiring

import (
	"cmp"
	"log/slog"

	"github.com/google/wire"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// Service makes the *app.Service of the handbook's stream, its relay and the host's [Dimensions].
// It needs [Settings], and the sets of a broker and a replica.
var Service = wire.NewSet(Replica, NewHandbookCodec, HandbookDecoder, HandbookConfig, RelayConfig, NewService)

// Replica is the part of [Service] that makes the handbook's stream and the relay, from a decoder
// and their configs.
var Replica = wire.NewSet(app.NewHandbookSync, app.NewRelay)

// Settings describe a service's streams. The zero value works.
type Settings struct {
	Handbook app.HandbookConfig
	// Format and Mappings say how the handbook's events are written, as a config file does.
	Format   jsoncodec.Format
	Mappings map[handbook.Kind]jsoncodec.Mapping
	Relay    app.RelayConfig
	// Developers is for the set of that name.
	Developers DimensionSettings

	// Logger and Observer go to each config that has none.
	Logger   *slog.Logger
	Observer ports.Observer
}

// Dimensions are the streams that run beside the handbook's. The host provides them, or
// wire.Value(wiring.Dimensions{}) for none.
type Dimensions []app.Part

// NewService is a provider of [Service].
func NewService(s Settings, stream *app.Stream[handbook.Record], relay *app.Relay, dimensions Dimensions) (*app.Service, error) {
	return app.NewService(app.ServiceConfig{Logger: s.Logger}, append([]app.Part{stream, relay}, dimensions...)...)
}

// NewHandbookCodec is a provider of [Service].
func NewHandbookCodec(s Settings) (*jsoncodec.HandbookCodec, error) {
	return jsoncodec.NewHandbookCodec(s.Format, s.Mappings)
}

// HandbookDecoder is a provider of [Service].
func HandbookDecoder(codec *jsoncodec.HandbookCodec) ports.HandbookDecoder { return codec.Decode }

// HandbookConfig is a provider of [Service]. It states the format, so that the binary can verify the copy.
func HandbookConfig(s Settings, codec *jsoncodec.HandbookCodec) app.HandbookConfig {
	cfg := s.Handbook
	cfg.Format = codec.Definition()
	cfg.Logger, cfg.Observer = s.reporting(cfg.Logger, cfg.Observer)
	return cfg
}

// RelayConfig is a provider of [Service].
func RelayConfig(s Settings) app.RelayConfig {
	cfg := s.Relay
	cfg.Logger, cfg.Observer = s.reporting(cfg.Logger, cfg.Observer)
	return cfg
}

// reporting returns a config's own logger and observer, or else the shared ones.
func (s Settings) reporting(log *slog.Logger, observer ports.Observer) (*slog.Logger, ports.Observer) {
	if observer == nil {
		observer = s.Observer
	}
	return cmp.Or(log, s.Logger), observer
}
