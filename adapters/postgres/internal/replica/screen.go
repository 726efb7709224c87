package replica

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/sqlstate"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// tryRows is an anonymous block, so it needs no migration. Such a block has neither
// arguments nor a result: both travel in settings that end with the transaction.
//
//go:embed screen.sql
var tryRows string

// trial is the snapshots of one kind, each with its place among the choices.
type trial struct {
	records          []handbook.Record
	choice, snapshot []int64
	present          []bool
}

var errUndo = errors.New("undone on purpose")

// Screen implements ports.Tx.
func (t *Tx) Screen(ctx context.Context, choices []ports.Choice) ([]ports.Refusal, error) {
	if len(choices) == 0 {
		return nil, nil
	}
	var refusals []ports.Refusal
	err := t.on.Attempt(ctx, func() (err error) {
		refusals, err = t.tryKinds(ctx, choices)
		if err != nil {
			return err
		}
		return errUndo
	})
	if !errors.Is(err, errUndo) {
		return nil, err
	}
	return refusals, nil
}

// tryKinds stops at the first kind that has a refusal.
func (t *Tx) tryKinds(ctx context.Context, choices []ports.Choice) ([]ports.Refusal, error) {
	for _, kind := range handbook.Kinds() {
		var rows trial
		for c, choice := range choices {
			for s, record := range choice.Snapshots {
				if record.Kind == kind {
					rows.records = append(rows.records, record)
					rows.choice = append(rows.choice, int64(c))
					rows.snapshot = append(rows.snapshot, int64(s))
					rows.present = append(rows.present, choice.Stored)
				}
			}
		}
		if len(rows.records) == 0 {
			continue
		}
		// The block may have stopped early, and a later kind may refer to the rows that it left out.
		refusals, err := t.try(ctx, tableOf(kind), rows)
		if err != nil || len(refusals) > 0 {
			return refusals, err
		}
	}
	return nil, nil
}

func (t *Tx) try(ctx context.Context, table replicaTable, rows trial) ([]ports.Refusal, error) {
	inputs := slices.Concat(table.all(), fields{
		{column: "choice", sqlType: "bigint", array: func([]handbook.Record) any { return rows.choice }},
		{column: "snapshot", sqlType: "bigint", array: func([]handbook.Record) any { return rows.snapshot }},
		{column: "present", sqlType: "boolean", array: func([]handbook.Record) any { return rows.present }},
	})
	settings := make([]string, len(inputs))
	arrays := make([]any, len(inputs))
	for i, f := range inputs {
		settings[i] = fmt.Sprintf("length(set_config('pinsync.try_%s', $%d::%s[]::text, true))", f.column, i+1, f.sqlType)
		arrays[i] = f.array(rows.records)
	}
	if _, err := t.on.Exec(ctx, "SELECT "+strings.Join(settings, ", "), arrays...); err != nil {
		return nil, err
	}
	if _, err := t.on.Exec(ctx, tryBlock(table, inputs)); err != nil {
		return nil, err
	}
	report, err := session.QueryValue[[]byte](ctx, t.on, "SELECT current_setting('pinsync.refused')")
	if err != nil {
		return nil, err
	}
	return refusalsIn(report)
}

func tryBlock(table replicaTable, inputs fields) string {
	each := func(format string) string {
		return strings.Join(session.Column(inputs, func(f *field) string { return fmt.Sprintf(format, f.column, f.sqlType) }), ", ")
	}
	chunk := fmt.Sprintf("unnest(%s) AS c(%s)", inputs.list("chunk."), inputs.list(""))
	best := func(condition string) string {
		return fmt.Sprintf("(SELECT %s FROM %s WHERE snapshot = 0 AND %s) AS u", table.all().list(""), chunk, condition)
	}
	one := "(SELECT " + table.all().list("one.") + ") AS u"
	return strings.NewReplacer(
		"{arrays}", each("array_agg(%[1]s) AS %[1]s"),
		"{input}", fmt.Sprintf("unnest(%s) AS i(%s)", each("current_setting('pinsync.try_%s')::%s[]"), inputs.list("")),
		"{chunk}", chunk,
		"{insert chunk}", insertFrom(table, best("NOT present")), "{update chunk}", overwriteFrom(table, best("present")),
		"{insert one}", insertFrom(table, one), "{update one}", overwriteFrom(table, one),
		"{outages}", strings.Join(sqlstate.OutageClasses, ","),
	).Replace(tryRows)
}

func refusalsIn(report []byte) ([]ports.Refusal, error) {
	var failures []struct {
		Choice, Snapshot int
		pgconn.PgError
	}
	if err := json.Unmarshal(report, &failures); err != nil {
		return nil, fmt.Errorf("read the refused rows: %w", err)
	}
	refusals := make([]ports.Refusal, len(failures))
	for i, f := range failures {
		err := sqlstate.Classify(&f.PgError)
		_, refused := errors.AsType[*event.Defect](err)
		_, objected := errors.AsType[*ports.Objection](err)
		if !refused && !objected {
			return nil, err
		}
		refusals[i] = ports.Refusal{Choice: f.Choice, Snapshot: f.Snapshot, Err: err}
	}
	return refusals, nil
}
