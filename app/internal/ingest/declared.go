package ingest

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Declared is the decoder of a declared dimension, which exists once the columns are known.
type Declared struct {
	Store      ports.DeclaredStore
	NewDecoder ports.DeclaredDecoder

	decode atomic.Pointer[ports.DimensionDecoder[dimension.Record]]
}

// Prepare must succeed before Decode is called, or an outage would make dead letters.
func (d *Declared) Prepare(ctx context.Context) error {
	if d.decode.Load() != nil {
		return nil
	}
	schema, err := d.Store.Schema(ctx)
	if err != nil {
		return err
	}
	decode, err := d.NewDecoder(schema)
	if err == nil {
		d.decode.Store(&decode)
	}
	return err
}

// Decode is a ports.DimensionDecoder.
func (d *Declared) Decode(m event.Message) (dimension.Record, event.Metadata, error) {
	decode := d.decode.Load()
	if decode == nil {
		return dimension.Record{}, event.Metadata{}, errors.New("the table's columns have not been read")
	}
	return (*decode)(m)
}
