// Package recordjson is the form in which both stores keep a definition's record.
package recordjson

import (
	"encoding/json"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/definition"
)

// record is stored, so its keys never change.
type record struct {
	Section        string                `json:"section"`
	Revision       int64                 `json:"revision"`
	Definition     definition.Definition `json:"definition,omitempty"`
	ColumnsChecked bool                  `json:"columns_checked,omitempty"`
	Copy           uuid.UUID             `json:"copy"`
	Group          string                `json:"group,omitempty"`
	Claim          definition.Claim      `json:"claim,omitempty"`
}

// Marshal returns r as it is stored.
func Marshal(r definition.Record) ([]byte, error) { return json.Marshal(record(r)) }

// Unmarshal reads what Marshal wrote.
func Unmarshal(text []byte) (definition.Record, error) {
	var r record
	err := json.Unmarshal(text, &r)
	return definition.Record(r), err
}
