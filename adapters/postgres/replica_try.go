package postgres

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// tryRows is an anonymous block, so it needs no migration. Such a block has neither
// arguments nor a result: both travel in settings that end with the transaction.
//
//go:embed replica_try.sql
var tryRows string

// trial is the snapshots of one kind, each with its place among the choices.
type trial struct {
	records          []handbook.Record
	choice, snapshot []int64
	present          []bool
}

func (t *transaction) TryRecords(ctx context.Context, choices []ports.Choice) ([]ports.Refusal, error) {
	if _, err := t.control(ctx, "SET CONSTRAINTS ALL IMMEDIATE"); err != nil {
		return nil, err
	}
	for _, kind := range handbook.Kinds() {
		var rows trial
		for c, choice := range choices {
			for s, record := range choice.Snapshots {
				if record.Kind == kind {
					rows.records, rows.present = append(rows.records, record), append(rows.present, choice.Stored)
					rows.choice, rows.snapshot = append(rows.choice, int64(c)), append(rows.snapshot, int64(s))
				}
			}
		}
		if len(rows.records) == 0 {
			continue
		}
		// The block may have stopped early, and a later kind may refer to the rows that it left out.
		if refusals, err := t.try(ctx, tableOf(kind), rows); err != nil || len(refusals) > 0 {
			return refusals, err
		}
	}
	return nil, nil
}

func (t *transaction) try(ctx context.Context, table replicaTable, rows trial) ([]ports.Refusal, error) {
	inputs := slices.Concat(table.all(), fields{
		{column: "choice", sqlType: "bigint", array: func([]handbook.Record) any { return rows.choice }},
		{column: "snapshot", sqlType: "bigint", array: func([]handbook.Record) any { return rows.snapshot }},
		{column: "present", sqlType: "boolean", array: func([]handbook.Record) any { return rows.present }},
	})
	settings, arrays := make([]string, len(inputs)), make([]any, len(inputs))
	for i, f := range inputs {
		settings[i] = fmt.Sprintf("length(set_config('pinsync.try_%s', $%d::%s[]::text, true))", f.column, i+1, f.sqlType)
		arrays[i] = f.array(rows.records)
	}
	if _, err := t.exec(ctx, "SELECT "+strings.Join(settings, ", "), arrays...); err != nil {
		return nil, err
	}
	if _, err := t.exec(ctx, tryBlock(table, inputs)); err != nil {
		return nil, err
	}
	report, err := queryValue[[]byte](ctx, t.session, "SELECT current_setting('pinsync.refused')")
	if err != nil {
		return nil, err
	}
	return refusalsIn(report)
}

func tryBlock(table replicaTable, inputs fields) string {
	each := func(format string) string {
		return strings.Join(column(inputs, func(f *field) string { return fmt.Sprintf(format, f.column, f.sqlType) }), ", ")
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
		"{outages}", strings.Join(outageClasses, ","),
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
		err := classify(&f.PgError)
		_, refused := errors.AsType[*event.Defect](err)
		if _, objected := errors.AsType[*ports.Objection](err); !refused && !objected {
			return nil, err
		}
		refusals[i] = ports.Refusal{Choice: f.Choice, Snapshot: f.Snapshot, Err: err}
	}
	return refusals, nil
}
