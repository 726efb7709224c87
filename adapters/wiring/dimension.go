package wiring

import (
	"fmt"

	"github.com/google/wire"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// Developers makes the stream and the reader of the built-in dimension. It needs [Settings], a
// broker, and the Developers set of clickhousewire or memorywire.
var Developers = wire.NewSet(DeveloperStream, NewDeveloperCodec, DeveloperDecoder, DeveloperConfig, app.NewDeveloperReader)

// DeveloperStream is the part of [Developers] that makes the stream, from a decoder and its config.
var DeveloperStream = wire.NewSet(app.NewDeveloperIngest)

// DimensionSettings describe the stream of one dimension. The zero value works.
type DimensionSettings struct {
	Config app.DimensionConfig
	// Format and Mapping say how its events are written, as a config file does.
	Format  jsoncodec.Format
	Mapping jsoncodec.Mapping
}

// NewDimension returns the stream of a host's dimension. wire takes no generic provider, so call
// it from the provider of your [Dimensions].
func NewDimension[R dimension.Row](
	s Settings, name string, own DimensionSettings, broker ports.Broker, table ports.DimensionStore[R], read jsoncodec.RowReader[R],
) (*app.Stream[R], error) {
	codec, err := jsoncodec.NewDimensionCodec(read, own.Format, own.Mapping)
	if err != nil {
		return nil, fmt.Errorf("dimension %s: %w", name, err)
	}
	return app.NewDimensionIngest(name, broker, table, codec.Decode, s.dimensionConfig(own.Config, codec.Definition())), nil
}

// NewDeveloperCodec is a provider of [Developers].
func NewDeveloperCodec(s Settings) (*jsoncodec.DeveloperCodec, error) {
	return jsoncodec.NewDeveloperCodec(s.Developers.Format, s.Developers.Mapping)
}

// DeveloperDecoder is a provider of [Developers].
func DeveloperDecoder(codec *jsoncodec.DeveloperCodec) ports.TableDecoder[dimension.Developer] {
	return codec.Decoder
}

// DeveloperConfig is a provider of [Developers].
func DeveloperConfig(s Settings, codec *jsoncodec.DeveloperCodec) app.DimensionConfig {
	return s.dimensionConfig(s.Developers.Config, codec.Definition())
}

func (s Settings) dimensionConfig(cfg app.DimensionConfig, format definition.Definition) app.DimensionConfig {
	cfg.Format = format
	cfg.Logger, cfg.Observer = s.reporting(cfg.Logger, cfg.Observer)
	return cfg
}
