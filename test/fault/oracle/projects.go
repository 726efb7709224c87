package oracle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kgo"
)

// version is one committed or published state of a project. Its time tells it from
// one that had the same number before a restore.
type version struct {
	ID, Name, RegionName, CityName, UpdatedBy string
	RegionID, CityID, Version, UnixMicro      int64
}

// Timeline is what the witnesses in one database have seen, from its creation on.
type Timeline struct {
	versions    []version
	regressions []string
}

// ReadTimeline asks the witnesses. A restore rolls them back too, so keep what they
// say of the database that it replaces.
func ReadTimeline(ctx context.Context, db *pgxpool.Pool) (Timeline, error) {
	rows, _ := db.Query(ctx, `SELECT id::text, name, region_name, city_name, updated_by, region_id, city_id, version,
		(extract(epoch FROM updated_at) * 1000000)::bigint FROM public.project_history ORDER BY id, version`) // CollectRows returns its error
	versions, versionsErr := pgx.CollectRows(rows, pgx.RowToStructByPos[version])
	rows, _ = db.Query(ctx, "SELECT was || ' became ' || became FROM public.regressions")
	regressions, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return Timeline{versions, regressions}, errors.Join(versionsErr, err)
}

// history holds every version that was ever committed, with the one before it. It
// forks at each restore.
type history map[version]version

func (j *judge) checkProjects(ctx context.Context) error {
	current, err := ReadTimeline(ctx, j.Postgres)
	if err != nil {
		return err
	}
	committed := history{}
	var last map[string]version
	for _, timeline := range append(slices.Clone(j.Abandoned), current) {
		last = j.checkTimeline(timeline, committed)
	}
	j.ProjectVersions = len(committed)

	edits := map[Edit]bool{}
	for v := range committed {
		edits[Edit{v.ID, v.Version, v.Name}] = true
	}
	for _, edit := range j.Edits {
		if !edits[edit] {
			j.violated("no project edit is lost", "%+v", edit)
		}
	}
	for _, v := range last {
		region, city := j.names[Regions][fmt.Sprint(v.RegionID)], j.names[Cities][fmt.Sprint(v.CityID)]
		if v.RegionName != region || v.CityName != city {
			j.violated("every project shows the current names", "%+v, want %q and %q", v, region, city)
		}
	}
	return j.checkPublished(ctx, committed, current.versions)
}

// checkTimeline adds its versions to committed, and returns the last of each project.
func (j *judge) checkTimeline(timeline Timeline, committed history) map[string]version {
	for _, regression := range timeline.regressions {
		j.violated("no event is applied twice or out of order", "%s", regression)
	}
	last := map[string]version{}
	for _, v := range timeline.versions {
		before := last[v.ID]
		if committed[v], last[v.ID] = before, v; v.Version != before.Version+1 {
			j.violated("a project's versions rise by one", "%+v", v)
		}
		if v.UpdatedBy == "system:handbook-sync" && (v.Name != before.Name || v.CityID != before.CityID) {
			j.violated("no project edit is lost", "%+v was refreshed to %+v", before, v)
		}
	}
	return last
}

// checkPublished wants every version that is kept. One that a restore threw away may
// have been published or not.
func (j *judge) checkPublished(ctx context.Context, committed history, kept []version) error {
	type delivery struct {
		messageID string
		at        time.Time
	}
	first := map[version]delivery{{}: {}} // a project's first version follows the zero one
	err := j.read(ctx, Projects, func(r *kgo.Record) error {
		var payload struct {
			version
			UpdatedAt time.Time
		}
		if err := json.Unmarshal(r.Value, &payload); err != nil {
			return err
		}
		v := payload.version
		v.UnixMicro = payload.UpdatedAt.UnixMicro()
		at, err := time.Parse(time.RFC3339, Header(r, "CreatedAt"))

		before, known := committed[v]
		earlier, resent := first[v]
		previous, inOrder := first[before]
		switch {
		case !known:
			j.violated("nothing that was rolled back is published", "%+v", v)
		case resent:
			if j.Resends++; Header(r, "MessageId") != earlier.messageID {
				j.violated("a resend keeps its MessageId", "%+v", v)
			}
		case !inOrder || !at.After(previous.at):
			j.violated("first deliveries rise in version and time", "%+v", v)
		default:
			first[v] = delivery{Header(r, "MessageId"), at}
		}
		return err
	})
	for _, v := range kept {
		if _, published := first[v]; !published {
			j.violated("every committed version is published", "%+v", v)
		}
	}
	return err
}
