// Package recordjson is the form in which both stores keep a definition's record.
package recordjson

import (
	"encoding/json"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/audit"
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
	Audits         history               `json:"audits,omitzero"`
}

type history struct {
	At       time.Time               `json:"at,omitzero"`
	Findings map[audit.Finding]int64 `json:"findings,omitempty"`
	Complete bool                    `json:"complete,omitempty"`
	Took     time.Duration           `json:"took_ns,omitempty"`
	Shape    string                  `json:"shape,omitempty"`
	Mark     int64                   `json:"mark,omitempty"`
	Letters  int64                   `json:"letters,omitempty"`
	Asked    int64                   `json:"asked,omitempty"`
	Answered int64                   `json:"answered,omitempty"`
	Again    time.Time               `json:"again,omitzero"`
	Had      int64                   `json:"had,omitempty"`
	Vanished int64                   `json:"vanished,omitempty"`
}

// Marshal returns r as it is stored.
func Marshal(r definition.Record) ([]byte, error) {
	h := r.Audits
	return json.Marshal(record{
		Section: r.Section, Revision: r.Revision, Definition: r.Definition, ColumnsChecked: r.ColumnsChecked,
		Copy: r.Copy, Group: r.Group, Claim: r.Claim,
		Audits: history{
			At: h.Verdict.At, Findings: h.Verdict.Findings, Complete: h.Verdict.Complete, Took: h.Took, Shape: h.Shape, Mark: h.Mark,
			Letters: h.Letters, Asked: h.Asked, Answered: h.Answered, Again: h.Again, Had: h.Had, Vanished: h.Vanished,
		},
	})
}

// Unmarshal reads what Marshal wrote.
func Unmarshal(text []byte) (definition.Record, error) {
	var r record
	err := json.Unmarshal(text, &r)
	h := r.Audits
	return definition.Record{
		Section: r.Section, Revision: r.Revision, Definition: r.Definition, ColumnsChecked: r.ColumnsChecked,
		Copy: r.Copy, Group: r.Group, Claim: r.Claim,
		Audits: audit.History{
			Verdict: audit.Verdict{At: h.At, Findings: h.Findings, Complete: h.Complete}, Took: h.Took, Shape: h.Shape, Mark: h.Mark,
			Letters: h.Letters, Asked: h.Asked, Answered: h.Answered, Again: h.Again, Had: h.Had, Vanished: h.Vanished,
		},
	}, err
}
