package oracle

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kgo"
)

// snapshot is a record as the queries below print it, and its version.
type snapshot struct {
	name, row string
	version   int64
}

func parseSnapshot(r *kgo.Record) (snapshot, error) {
	var v struct {
		Name, LegalName, Status string
		IsArchived              bool
		ReplicaVersion, Version int64
		LastEventAt             time.Time
	}
	err := json.Unmarshal(r.Value, &v)
	switch r.Topic {
	case Developers: // the load gives a higher version a later time
		return snapshot{v.Name, fmt.Sprint(v.Name, "|", v.LegalName, "|", v.Status, "|", v.Version), v.Version}, err
	case Regions:
		v.ReplicaVersion = v.LastEventAt.Unix()
	}
	return snapshot{v.Name, fmt.Sprint(v.Name, "|", v.IsArchived, "|", v.ReplicaVersion), v.ReplicaVersion}, err
}

func (j *judge) readSources(ctx context.Context) error {
	for _, topic := range []string{Countries, Regions, Cities, Currencies, Developers} {
		latest := map[string]snapshot{}
		j.latest[topic] = latest
		err := j.read(ctx, topic, func(r *kgo.Record) error {
			if j.Events++; header(r, DefectHeader) != "" {
				j.defects[fmt.Sprint(topic, " ", r.Partition, " ", r.Offset)] = true
				return nil
			}
			s, err := parseSnapshot(r)
			if was, seen := latest[string(r.Key)]; !seen || s.version > was.version {
				latest[string(r.Key)] = s
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	j.Defects = len(j.defects)
	return nil
}

func (j *judge) lines(ctx context.Context, query string) ([]string, error) {
	rows, _ := j.Postgres.Query(ctx, query) // CollectRows returns its error
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

func (j *judge) checkCopies(ctx context.Context) error {
	for topic, rest := range map[string]string{
		Countries:  "replica_version) FROM chessboard.handbook_countries",
		Regions:    "extract(epoch FROM last_event_at)::bigint) FROM chessboard.handbook_regions",
		Cities:     "replica_version) FROM chessboard.handbook_cities",
		Currencies: "replica_version) FROM chessboard.handbook_currencies",
	} {
		rows, err := j.lines(ctx, "SELECT concat_ws('|', id, name, is_archived::text, "+rest)
		if err != nil {
			return err
		}
		j.compare("the replica equals the last snapshots", topic, rows)
	}
	regressions, err := j.lines(ctx, "SELECT was || ' became ' || became FROM public.regressions")
	if err != nil {
		return err
	}
	for _, regression := range regressions {
		j.violated("no event is applied twice or out of order", "%s", regression)
	}

	rows, err := j.ClickHouse(ctx, `SELECT concat(toString(DeveloperId), '|', Name, '|', ifNull(LegalName, ''), '|', Status, '|', toString(SourceVersion))
		FROM pin_dev_stats.dim_developer FINAL`)
	j.compare("the dimension equals the last snapshots", Developers, strings.Split(rows, "\n"))
	return err
}

func (j *judge) compare(rule, topic string, rows []string) {
	stored := map[string]bool{}
	for _, line := range rows {
		key, row, _ := strings.Cut(line, "|")
		if stored[key] = true; row != j.latest[topic][key].row {
			j.violated(rule, "%s %s is %q, want %q", topic, key, row, j.latest[topic][key].row)
		}
	}
	for key := range j.latest[topic] {
		if !stored[key] {
			j.violated(rule, "%s %s is missing", topic, key)
		}
	}
	j.Rows += len(rows)
}

func (j *judge) checkLetters(ctx context.Context) error {
	lettered := map[string]bool{}
	for _, topic := range []string{HandbookLetters, DeveloperLetters} {
		err := j.read(ctx, topic, func(r *kgo.Record) error {
			origin := header(r, "x-source-topic") + " " + header(r, "x-original-partition") + " " + header(r, "x-original-offset")
			if lettered[origin] = true; !j.defects[origin] {
				j.violated("only defects are dead letters", "%s: %s", origin, header(r, "x-dlq-reason"))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	for origin := range j.defects {
		if !lettered[origin] {
			j.violated("every defect is a dead letter", "%s", origin)
		}
	}
	return nil
}
