package release

import (
	"context"
	"errors"
	"fmt"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/ports"
)

// DefineCopy states a stream's format, and changes its definition and its group.
func DefineCopy(ctx context.Context, broker ports.Broker, store *postgres.Store, codec *jsoncodec.HandbookCodec) {
	stream := app.NewHandbookSync(broker, store, codec.Decode, app.HandbookConfig{Format: codec.Definition()})
	relay := app.NewRelay(broker, store, app.RelayConfig{})
	relay.Follow(stream)
	cli.NewProbes(cli.ProbesConfig{Relay: relay}, cli.StreamOf(stream))
	show(jsoncodec.NewDeveloperCodec(jsoncodec.Format{}, jsoncodec.Mapping{}))

	fmt.Println(app.DimensionConfig{Format: definition.Definition{"fields.DeveloperId": definition.None}})

	show(store.Pending(ctx))
	show(stream.Preflight(ctx, nil))
	if _, differs := errors.AsType[*definition.Mismatch](stream.CheckDefinition(ctx)); differs {
		show(stream.Reconfigure(ctx))
		show(relay.Reconfigure(ctx))
	}
	check(stream.AdoptGroup(ctx))
	fmt.Println(stream.Refusal(), relay.Refusal())
}
