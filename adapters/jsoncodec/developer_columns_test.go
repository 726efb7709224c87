package jsoncodec_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

func addedColumns() *dimension.Schema {
	return &dimension.Schema{Key: "DeveloperId", Version: column.Parse("Int64"), Time: column.Parse("DateTime64(9)"), Columns: []dimension.Column{
		{Name: "FoundedYear", Type: column.Parse("Nullable(UInt16)")}, {Name: "Tier", Type: column.Parse("Nullable(String)")},
	}}
}

func TestFieldsAndEnumsApplyToADevelopersAddedColumns(t *testing.T) {
	codec, err := jsoncodec.NewDeveloperCodec(jsoncodec.Format{}, jsoncodec.Mapping{
		Fields: names{"founded_year": "$.History.Founded", "DeveloperId": "$.Key"},
		Enums:  numbered{"Tier": {1: "Gold"}, "Status": {0: "draft"}},
	})
	must(t, err)
	equal(t, "definition", codec.Definition(), definition.Definition{
		"decoder": "json developer", "fields.foundedyear": "$.history.founded", "fields.id": "$.key", "enums.tier.1": "Gold", "enums.status.0": "Draft",
	})
	schema := addedColumns()
	decode, err := codec.Decoder(schema)
	must(t, err)
	with := func(fields string) event.Message {
		return message(`{"Key":"` + guid + `","Name":"A","Status":0,"Version":1,` + fields + `}`)
	}

	d, _, err := decode(with(`"History":{"Founded":1998},"Tier":1`))
	must(t, err)
	equal(t, "developer", fmt.Sprint(d.ID, " ", d.Status, " ", schema.Values(*d.Added)), guid+" Draft [1998 Gold]")

	d, _, err = decode(with(`"Tier":2`))
	must(t, err)
	equal(t, "unknown", dimension.UnknownEnum(&d), new("2"))

	_, _, err = decode(with(`"History":{"Founded":70000}`))
	if defect, ok := errors.AsType[*event.Defect](err); !ok || defect.Code != event.CodeInvalidField || !strings.Contains(defect.Reason, "FoundedYear") {
		t.Errorf("got %v, want an invalid FoundedYear", err)
	}
}

func TestADevelopersMappingMustFitItsTable(t *testing.T) {
	for _, mapping := range []jsoncodec.Mapping{{Fields: names{"Founded": "$.A"}}, {Enums: numbered{"FoundedYear": {1: "a"}}}} {
		codec, err := jsoncodec.NewDeveloperCodec(jsoncodec.Format{}, mapping)
		must(t, err)
		if _, err := codec.Decoder(addedColumns()); !strings.Contains(fmt.Sprint(err), "it is not one of") {
			t.Errorf("%v: got %v", mapping, err)
		}
	}
}
