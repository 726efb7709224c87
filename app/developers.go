package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/app/internal/ingest"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// NewDeveloperIngest returns the stream named developer. It also fills the columns that are added
// to the table, since its decoder is made from them.
func NewDeveloperIngest(
	broker ports.Broker, store ports.DimensionStore[dimension.Developer], decoder ports.TableDecoder[dimension.Developer], cfg DimensionConfig,
) *Stream[dimension.Developer] {
	return newDimensionStream(NewDeveloperSampler(broker, store, decoder, cfg), broker, store, decoder, cfg)
}

// NewDeveloperSampler returns the sampler of the stream that NewDeveloperIngest would make. Until
// the table is migrated, it gives decoder a nil schema.
func NewDeveloperSampler(
	log ports.Log, store ports.DimensionStore[dimension.Developer], decoder ports.TableDecoder[dimension.Developer], cfg DimensionConfig,
) *Sampler {
	return newSampler(dimensionNames(ports.StreamDeveloper, log, cfg), func(ctx context.Context) (source.Decoder[dimension.Developer], error) {
		schema, err := store.Schema(ctx)
		if err != nil && !errors.Is(err, ports.ErrNotMigrated) {
			return nil, err
		}
		decode, err := decoder(schema)
		return ingest.Validated(decode), err
	}).require("store", store).require("decoder", decoder)
}

// checkFixedDecoder judges a decoder that cannot read added columns. Under a definition that
// another program can share, it would wipe what that one fills. Its own Go code keeps the others out.
func checkFixedDecoder(name string, added []string, cfg DimensionConfig) error {
	const cure = "use app.NewDeveloperIngest with the Decoder of jsoncodec.NewDeveloperCodec"
	format := formatOf(cfg.Format)
	unread := strings.Join(format.Unaccepted(added), ", ")
	switch {
	case unread == "":
		return nil
	case format[definition.DecoderKey] != definition.GoCode:
		return fmt.Errorf("the table has the added columns %s, which this decoder would wipe: %s", unread, cure)
	}
	task.NewReporter(name, cfg.Logger, cfg.Observer).Log.Warn("this decoder leaves added columns to their defaults: "+cure, "columns", unread)
	return nil
}

// hasAddedValues reports whether some row has a value in an added column.
func hasAddedValues[R dimension.Row](ctx context.Context, store ports.DimensionStore[R]) (bool, error) {
	schema, err := store.Schema(ctx)
	if err != nil {
		return false, err
	}
	added := schema.Added()
	if len(added) == 0 {
		return false, nil
	}
	filled, err := store.FilledColumns(ctx)
	return slices.ContainsFunc(filled, func(name string) bool { return slices.Contains(added, name) }), err
}

// DeveloperReader answers the questions that dev-stats asks of dim_developer.
type DeveloperReader struct {
	store ports.DimensionStore[dimension.Developer]
}

// NewDeveloperReader returns a reader of store.
func NewDeveloperReader(store ports.DimensionStore[dimension.Developer]) *DeveloperReader {
	return &DeveloperReader{store: store}
}

// Labels returns the label of each developer that exists among any number of ids.
func (r *DeveloperReader) Labels(ctx context.Context, ids ...dimension.Key) (map[dimension.Key]dimension.Label, error) {
	developers, err := r.store.Latest(ctx, ids...)
	if err != nil {
		return nil, err
	}
	labels := make(map[dimension.Key]dimension.Label, len(developers))
	for _, d := range developers {
		labels[d.ID] = d.Label()
	}
	return labels, nil
}

// Exists reports whether the dimension has this developer, in any status.
func (r *DeveloperReader) Exists(ctx context.Context, id dimension.Key) (bool, error) {
	developers, err := r.store.Latest(ctx, id)
	return len(developers) > 0, err
}
