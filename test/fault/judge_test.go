package fault

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/test/fault/oracle"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

var streams = []string{"handbook", "developer"}

func (r *rig) scene(edits []oracle.Edit) oracle.Scene {
	r.db.Reset() // its connections did not outlive the restarts
	scene := oracle.Scene{Brokers: r.brokers, Postgres: r.db, Record: &r.feed.record, Edits: edits, Abandoned: r.abandoned}
	for _, replica := range r.clickHouse {
		scene.ClickHouse = append(scene.ClickHouse, replica.Query)
	}
	return scene
}

// checkStored pauses the load, and holds the copies to every event so far: at once, or in the
// healing phase once the audits have had their time.
func (r *rig) checkStored(ctx context.Context) error {
	return r.feed.paused(ctx, func() error { return r.judgeStored(ctx) })
}

func (r *rig) judgeStored(ctx context.Context) error {
	if err := r.awaitStored(ctx); err != nil {
		return err
	}
	stored, err := r.stored(ctx)
	if err != nil {
		return err
	}
	if !r.healing {
		v, err := oracle.JudgeStored(ctx, r.scene(nil), stored)
		r.report(v)
		return err
	}
	for began := time.Now(); ; time.Sleep(300 * time.Millisecond) {
		v, err := oracle.JudgeHealed(ctx, r.scene(nil), stored, r.addedColumns)
		if err != nil || len(v.Violations) == 0 || time.Since(began) > 2*stacktest.Patience {
			r.t.Logf("waited %s for the copies to heal", time.Since(began).Round(100*time.Millisecond))
			r.report(v)
			return err
		}
	}
}

// judge has the oracle check the copies, and then what pinsync says of them.
func (r *rig) judge(edits []oracle.Edit) {
	t := r.t
	ctx, cancel := context.WithTimeout(t.Context(), 5*stacktest.Patience)
	defer cancel()
	must(t, r.syncClickHouse(ctx))
	v, err := oracle.Judge(ctx, r.scene(edits))
	must(t, err)
	t.Logf("%d events, %d of them defects, left %d rows; %d edits; %d project versions, and %d resends",
		v.Events, v.Defects, v.Rows, len(edits), v.ProjectVersions, v.Resends)
	if v.Defects == 0 || len(edits) == 0 || v.ProjectVersions <= len(edits) {
		t.Error("the run proves nothing: there was no defect, edit or refresh")
	}

	for _, stream := range streams {
		r.command("dlq", "discard", stream, "--all") // or they alone would fail the audit
		audit := r.audit(ctx, stream)
		t.Logf("%d rows differ from the truth; %+v", v.Differences[stream], audit)
		v.CheckAudit(audit, r.unread[stream])
	}
	r.report(v)
}

func (r *rig) audit(ctx context.Context, stream string) oracle.Audit {
	result, err := r.binary.Run(ctx, r.direct, "verify", stream, "--strict", "--json")
	must(r.t, err)
	var report struct {
		Drift    int
		Findings map[string]struct{ Count int }
	}
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || result.ExitCode > 1 {
		r.t.Fatalf("pinsync verify %s: exit %d (%v):\n%s%s", stream, result.ExitCode, err, result.Stdout, result.Stderr)
	}
	maps.DeleteFunc(report.Findings, func(_ string, found struct{ Count int }) bool { return found.Count == 0 })
	r.t.Logf("verify %s finds %v", stream, report.Findings)
	audit := oracle.Audit{Stream: stream, Failed: result.ExitCode == 1, Drift: report.Drift, Lost: report.Findings["lost"].Count}
	for _, finding := range []string{"ahead", "blocked", "outranked", "vanished"} {
		audit.ForOperator += report.Findings[finding].Count
	}
	return audit
}

func (r *rig) report(v oracle.Verdict) {
	for _, rule := range slices.Sorted(maps.Keys(v.Violations)) {
		r.t.Errorf("%d violations of %q, such as: %s", v.Violations[rule], rule, v.Examples[rule])
	}
}

// mend does what the runbook says of lost events. That leaves no row excused, since
// the latest snapshot of each is owed again.
func (r *rig) mend(ctx context.Context) {
	r.feed.send(ctx, r.feed.mix.resync(oracle.Sources...)...)
	must(r.t, r.feed.flush(ctx))
	r.awaitCatchUp(ctx)
	for _, stream := range streams {
		// Drift must show before the rebuild, which would mend it unseen.
		if audit := r.audit(ctx, stream); audit.Drift > 0 {
			r.t.Errorf("the resync left drift: %+v", audit)
		}
		r.command("rebuild", stream, "--accept-loss")
	}
	clear(r.unread)
}
