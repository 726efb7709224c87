package oracle

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// table is the rows of one topic's copy, and the rule that they answer to.
type table struct {
	rule, topic string
	rows        []string
	// second says that another table has the same rows.
	second bool
}

// developerRow prints a developer as parseSnapshot does, after its key.
const developerRow = `concat(toString(%s), '|', Name, '|', ifNull(LegalName, ''), '|', Status, '|', toString(SourceVersion))`

func (j *judge) checkCopies(ctx context.Context) error {
	tables, err := j.readCopies(ctx)
	for _, t := range tables {
		j.compare(t.rule, t.topic, t.rows)
		if !t.second {
			j.Rows += len(t.rows)
		}
	}
	return err
}

func (s Scene) readCopies(ctx context.Context) (tables []table, err error) {
	for topic, rest := range map[string]string{
		Countries:  "replica_version) FROM chessboard.handbook_countries",
		Regions:    "extract(epoch FROM last_event_at)::bigint) FROM chessboard.handbook_regions",
		Cities:     "replica_version) FROM chessboard.handbook_cities",
		Currencies: "replica_version) FROM chessboard.handbook_currencies",
	} {
		result, _ := s.Postgres.Query(ctx, "SELECT concat_ws('|', id, name, is_archived::text, "+rest) // CollectRows returns its error
		rows, err := pgx.CollectRows(result, pgx.RowTo[string])
		if err != nil {
			return nil, err
		}
		tables = append(tables, table{rule: "the replica equals the last snapshots", topic: topic, rows: rows})
	}
	dimensions, err := s.readDimension(ctx, "the dimension", fmt.Sprintf("SELECT "+developerRow+" FROM pin_dev_stats.dim_developer FINAL", "DeveloperId"))
	return append(tables, dimensions...), err
}

// readDimension returns a table for each ClickHouse server.
func (s Scene) readDimension(ctx context.Context, name, query string) (tables []table, err error) {
	for i, server := range s.ClickHouse {
		result, err := server(ctx, query)
		if err != nil {
			return nil, err
		}
		tables = append(tables, table{
			rule:   fmt.Sprintf("%s on server %d equals the last snapshots", name, i+1),
			topic:  Developers,
			rows:   strings.FieldsFunc(result, func(r rune) bool { return r == '\n' }),
			second: i > 0,
		})
	}
	return tables, nil
}

func (j *judge) compare(rule, topic string, lines []string) {
	rows := map[string]string{}
	for _, line := range lines {
		key, row, _ := strings.Cut(line, "|")
		if rows[key] = row; j.truths[topic][key].latest.row == "" {
			j.Differences[StreamOf(topic)]++
			j.violated(rule, "%s %s is %q, but has no event", topic, key, row)
		}
	}
	j.names[topic] = map[string]string{}
	for key, truth := range j.truths[topic] {
		if rows[key] != truth.latest.row {
			j.Differences[StreamOf(topic)]++
		}
		held, ok := truth.explain(rows[key])
		if j.names[topic][key] = held.name; !ok {
			j.violated(rule, "%s %s is %q, want %q", topic, key, rows[key], held.row)
		}
	}
}
