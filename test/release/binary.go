package release

import (
	"context"
	"os"

	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/cli/clickhousecli"
	"github.com/pin-chessboard/pinsync/adapters/cli/kafkacli"
	"github.com/pin-chessboard/pinsync/adapters/cli/otlpcli"
	"github.com/pin-chessboard/pinsync/adapters/cli/postgrescli"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// MakeBinary has every part.
func MakeBinary(ctx context.Context, schema string) {
	program := cli.Program{Name: "examplehost", Parts: []cli.Part{
		kafkacli.Broker(),
		postgrescli.Replica(postgrescli.Config{ProjectSpec: &projectSpec, MigrationSQL: schema}),
		clickhousecli.Dimension(clickhousecli.Config[projectRow]{
			Name: "project", Table: dimProjectSpec, Read: readProjectRow,
		}),
		clickhousecli.Declared(clickhousecli.DeclaredConfig{Name: "building"}),
		clickhousecli.Developers(clickhousecli.DevelopersConfig{}),
		clickhousecli.Listed(),
		otlpcli.Tracing(),
	}}
	if code := program.Run(ctx, "migrate", "--adopt"); code != 0 {
		os.Exit(code)
	}
	os.Exit(program.Main())
}

// ConfigureParts sets what else a part's config offers.
func ConfigureParts(
	buildReplica func(postgrescli.Deps) postgrescli.UseCases,
	buildDimension func(clickhousecli.Deps[projectRow]) *app.Stream[projectRow],
) []cli.Part {
	return []cli.Part{
		postgrescli.Replica(postgrescli.Config{
			Decode:        jsoncodec.DecodeHandbook,
			Projects:      bunSitesIn,
			EncodeProject: jsoncodec.EncodeProject,
			Migrate:       func(context.Context, *bun.DB) error { return nil },
			Build:         buildReplica,
		}),
		clickhousecli.Dimension(clickhousecli.Config[projectRow]{
			Decode: func(event.Message) (projectRow, event.Metadata, error) { return projectRow{}, event.Metadata{}, nil },
			Build:  buildDimension,
		}),
	}
}
