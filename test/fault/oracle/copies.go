package oracle

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

func (j *judge) checkCopies(ctx context.Context) error {
	for topic, rest := range map[string]string{
		Countries:  "replica_version) FROM chessboard.handbook_countries",
		Regions:    "extract(epoch FROM last_event_at)::bigint) FROM chessboard.handbook_regions",
		Cities:     "replica_version) FROM chessboard.handbook_cities",
		Currencies: "replica_version) FROM chessboard.handbook_currencies",
	} {
		result, _ := j.Postgres.Query(ctx, "SELECT concat_ws('|', id, name, is_archived::text, "+rest) // CollectRows returns its error
		rows, err := pgx.CollectRows(result, pgx.RowTo[string])
		if err != nil {
			return err
		}
		j.compare("the replica equals the last snapshots", topic, rows)
		j.Rows += len(rows)
	}

	for i, query := range j.ClickHouse {
		result, err := query(ctx, `SELECT concat(toString(DeveloperId), '|', Name, '|', ifNull(LegalName, ''), '|', Status, '|', toString(SourceVersion))
			FROM pin_dev_stats.dim_developer FINAL`)
		if err != nil {
			return err
		}
		rows := strings.FieldsFunc(result, func(r rune) bool { return r == '\n' })
		j.compare(fmt.Sprintf("the dimension on server %d equals the last snapshots", i+1), Developers, rows)
		if i == 0 {
			j.Rows += len(rows)
		}
	}
	return nil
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
