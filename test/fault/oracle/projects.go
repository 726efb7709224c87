package oracle

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kgo"
)

// version is one committed or published state of a project.
type version struct {
	ID, Name, RegionName, CityName, UpdatedBy string
	RegionID, CityID, Version                 int64
}

// history holds the versions of each project, from the first on.
type history map[string][]version

func (h history) at(id string, n int64) version {
	if n < 1 || n > int64(len(h[id])) {
		return version{}
	}
	return h[id][n-1]
}

func (j *judge) checkProjects(ctx context.Context) error {
	rows, _ := j.Postgres.Query(ctx, `SELECT id::text, name, region_name, city_name, updated_by, region_id, city_id, version
		FROM public.project_history ORDER BY id, version`) // CollectRows returns its error
	versions, err := pgx.CollectRows(rows, pgx.RowToStructByPos[version])
	if err != nil {
		return err
	}
	j.ProjectVersions = len(versions)

	committed := history{}
	for _, v := range versions {
		before := committed.at(v.ID, v.Version-1)
		if committed[v.ID] = append(committed[v.ID], v); v.Version != int64(len(committed[v.ID])) {
			j.violated("a project's versions rise by one", "%+v", v)
		}
		if v.UpdatedBy == "system:handbook-sync" && (v.Name != before.Name || v.CityID != before.CityID) {
			j.violated("no project edit is lost", "%+v was refreshed to %+v", before, v)
		}
	}
	for _, edit := range j.Edits {
		if committed.at(edit.ID, edit.Version).Name != edit.Name {
			j.violated("no project edit is lost", "%+v", edit)
		}
	}
	for _, versions := range committed {
		last := versions[len(versions)-1]
		region, city := j.latest[Regions][fmt.Sprint(last.RegionID)].name, j.latest[Cities][fmt.Sprint(last.CityID)].name
		if last.RegionName != region || last.CityName != city {
			j.violated("every project shows the current names", "%+v, want %q and %q", last, region, city)
		}
	}
	return j.checkPublished(ctx, committed)
}

func (j *judge) checkPublished(ctx context.Context, committed history) error {
	type delivery struct {
		messageID string
		at        time.Time
	}
	first := map[string][]delivery{}
	err := j.read(ctx, Projects, func(r *kgo.Record) error {
		var v version
		if err := json.Unmarshal(r.Value, &v); err != nil {
			return err
		}
		at, err := time.Parse(time.RFC3339, header(r, "CreatedAt"))
		earlier := first[v.ID]
		switch n := int64(len(earlier)); {
		case v != committed.at(v.ID, v.Version):
			j.violated("nothing that was rolled back is published", "%+v", v)
		case v.Version <= n:
			if j.Resends++; header(r, "MessageId") != earlier[v.Version-1].messageID {
				j.violated("a resend keeps its MessageId", "%+v", v)
			}
		case v.Version > n+1 || n > 0 && !at.After(earlier[n-1].at):
			j.violated("first deliveries rise in version and time", "%+v after version %d", v, n)
		default:
			first[v.ID] = append(earlier, delivery{header(r, "MessageId"), at})
		}
		return err
	})
	for id, versions := range committed {
		if len(first[id]) != len(versions) {
			j.violated("every committed version is published", "%s: %d of %d", id, len(first[id]), len(versions))
		}
	}
	return err
}
