package clickhousecli

import (
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// DevelopersConfig describes the built-in dimension. The zero value works.
type DevelopersConfig struct {
	// Decode reads its events, and the config file may then not describe them. By default
	// they are read as that file says.
	Decode ports.DimensionDecoder[dimension.Developer]
	// Build is as in [Config].
	Build func(Deps[dimension.Developer]) *app.Stream[dimension.Developer]
}

// Developers returns the part with dim_developer and the stream named developer.
func Developers(cfg DevelopersConfig) cli.Part {
	asStruct := Config[dimension.Developer]{Name: ports.StreamDeveloper, Decode: cfg.Decode, Build: cfg.Build}
	if cfg.Decode == nil {
		asStruct.Read = jsoncodec.ReadDeveloper
	}
	labels := printer[dimension.Developer]{header: []any{"ID", "NAME", "LEGAL NAME", "STATUS", "LOGO"}, entry: labelEntry, stored: storedEntry}
	return part.New(func(plan *part.Plan) error {
		reader, err := asStruct.reader(plan.File, jsoncodec.NewDeveloperCodec)
		if err != nil {
			return err
		}
		return blueprint[dimension.Developer]{
			name: ports.StreamDeveloper, tableName: defaultTable(ports.StreamDeveloper), newTable: clickhouse.NewDevelopersIn,
			reader: reader, printer: fixed[dimension.Developer](labels),
		}.declare(plan)
	})
}

// storedJSON is a developer under the names of its columns.
type storedJSON struct {
	ID            uuid.UUID `json:"DeveloperId"`
	Name          string
	LegalName     *string
	Status        dimension.Status
	LogoFileID    *uuid.UUID `json:"LogoFileId"`
	SourceVersion int64
	UpsertedAt    time.Time
}

func storedEntry(d dimension.Developer) (part.Entry, error) { return part.NewEntry(storedJSON(d)) }

type labelJSON struct {
	ID         uuid.UUID  `json:"Id"`
	Name       string     `json:"Name"`
	LegalName  *string    `json:"LegalName"`
	Status     string     `json:"Status"`
	LogoFileID *uuid.UUID `json:"LogoFileId"`
}

func labelEntry(d dimension.Developer) (part.Entry, error) {
	l := d.Label()
	return part.NewEntry(labelJSON{d.ID, l.Name, l.LegalName, string(l.Status), l.LogoFileID},
		d.ID, l.Name, part.OrDash(l.LegalName), l.Status, part.OrDash(l.LogoFileID))
}
