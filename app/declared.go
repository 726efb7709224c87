package app

import (
	"github.com/pin-chessboard/pinsync/app/internal/ingest"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// NewDeclaredIngest is NewDimensionIngest for a dimension whose columns are those of its
// table. They are read on first use. Until then, and while the table is missing or does not
// fit, Run waits and logs why, and the other methods that need them return that error.
func NewDeclaredIngest(
	name string, broker ports.Broker, store ports.DeclaredStore, decoder ports.DeclaredDecoder, cfg DimensionConfig,
) *Stream[dimension.Record] {
	return newDimensionStream(declaredSource(name, broker, store, decoder, cfg), broker, store, cfg)
}

// NewDeclaredSampler returns the sampler of the stream that NewDeclaredIngest would make.
// It uses the store only to read the table's columns.
func NewDeclaredSampler(name string, log ports.Log, store ports.DeclaredStore, decoder ports.DeclaredDecoder, cfg DimensionConfig) *Sampler {
	return newSampler(declaredSource(name, log, store, decoder, cfg))
}

func declaredSource(
	name string, log ports.Log, store ports.DeclaredStore, decoder ports.DeclaredDecoder, cfg DimensionConfig,
) source.Source[dimension.Record] {
	declared := &ingest.Declared{Store: store, NewDecoder: decoder}
	src := dimensionSource(name, log, declared.Decode, cfg)
	src.Prepare = declared.Prepare
	return src
}
