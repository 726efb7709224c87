package fault

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pin-chessboard/pinsync/test/fault/oracle"
	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// The builders are the developers again, in a declared dimension, whose added columns are filled.
const (
	builderTopic   = "builders"
	builderLetters = "builder-dlq"
	builderConfig  = "dimensions: {builder: {topic: " + builderTopic + ", dlq_topic: " + builderLetters + ", group: builder}}"
	builderColumns = `(BuilderId UUID, Name String, LegalName Nullable(String), Status String, SourceVersion Int64, UpsertedAt DateTime64(9, 'UTC'))`
)

// prepareHealing sets up the first phase, in which the audits repair and the topics hold the whole truth.
func (r *rig) prepareHealing() {
	t := r.t
	must(t, r.createTopics(t.Context(), builderTopic, builderLetters))
	r.feed.builders = true
	table := "pin_dev_stats.dim_builder " + builderColumns + " ENGINE = ReplacingMergeTree(UpsertedAt)"
	if r.cluster != nil {
		table = "pin_dev_stats.dim_builder ON CLUSTER " + stack.ClusterOfReplicas + " " + builderColumns +
			" ENGINE = ReplicatedReplacingMergeTree('/clickhouse/tables/dim_builder', '{replica}', UpsertedAt)"
	}
	_, err := r.clickHouse[0].Query(t.Context(), "CREATE TABLE "+table+" ORDER BY BuilderId")
	must(t, err)

	config := filepath.Join(t.TempDir(), "builder.yaml")
	must(t, os.WriteFile(config, []byte(builderConfig), 0o600))
	r.command("migrate", "--config", config)
	r.healing = true
	// Only an audit finds an edit by hand.
	r.phaseSettings = []string{"PINSYNC_CONFIG=" + config, "PINSYNC_VERIFY_EVERY=3s", "PINSYNC_BUILDER_FLUSH_AFTER=300ms"}
}

// awaitRows waits until there is something to damage.
func (r *rig) awaitRows(ctx context.Context) {
	stacktest.Eventually(r.t, "the first rows", func() bool {
		var cities int
		must(r.t, r.db.QueryRow(ctx, "SELECT count(*) FROM chessboard.handbook_cities").Scan(&cities))
		return cities >= 2*editEvery
	})
	must(r.t, r.awaitStored(ctx))
}

// endHealing wants the copies whole, and starts the instances again with audits that only report.
func (r *rig) endHealing(ctx context.Context) {
	t := r.t
	if t.Failed() {
		return
	}
	must(t, r.feed.paused(ctx, func() error {
		// A damaged row may have forgotten a time, and would lose to an old event with a later one.
		r.feed.mix.forget()
		r.feed.builders = false
		return r.judgeStored(ctx)
	}))
	must(t, r.whileStopped(func() error {
		r.healing = false
		r.phaseSettings = []string{"PINSYNC_REPAIR=false", "PINSYNC_VERIFY_EVERY=15s"}
		r.repairs = r.countRepairs()
		return r.onPostgres(ctx, oracle.EndOfRepairs)
	}))
	t.Logf("the healing phase ends, with %d log lines about repairs", r.repairs)
}

func (r *rig) countRepairs() (lines int) {
	for _, in := range r.instances {
		log, err := os.ReadFile(in.log.Name())
		must(r.t, err)
		for _, message := range []string{"repaired", "more repairs"} {
			lines += bytes.Count(log, fmt.Appendf(nil, `"msg":%q`, message))
		}
	}
	return lines
}
