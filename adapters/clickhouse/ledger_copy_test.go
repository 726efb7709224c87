package clickhouse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

const (
	oldLedgerColumns = `(ConsumerGroup String, SourceTopic String, SourcePartition Int32, SourceOffset Int64, SourceUnixMilli Int64,
		Resolution String, ResolvedAt DateTime('UTC') DEFAULT now())`
	oldLedgerClauses = " ORDER BY (ConsumerGroup, SourceTopic, SourcePartition, SourceOffset, SourceUnixMilli) COMMENT 'pinsync format 1'"
	insertOld        = "INSERT INTO $db.pinsync_resolved_letters (* EXCEPT ResolvedAt) "
)

// withOldLedger returns a database with the old table, which holds rows of every sort.
func withOldLedger(t *testing.T) database {
	t.Helper()
	db := newDatabase(t)
	db.sql("CREATE DATABASE $db")
	db.sql("CREATE TABLE $db.pinsync_resolved_letters " + oldLedgerColumns + " ENGINE = ReplacingMergeTree" + oldLedgerClauses)
	db.sql("SYSTEM STOP MERGES $db.pinsync_resolved_letters")
	db.fillOldLedger()
	return db
}

func (d database) fillOldLedger() {
	topic := "'developers " + partition.TopicID.String() + "'"
	d.sql(insertOld + `VALUES
		('a#b', 'developers', 1, 1, 1700, 'replayed'), ('a#b', 'developers', 1, 2, 1700, 'superseded'),
		('a#b', 'developers', 1, 3, 1700, 'corrected'), ('a#b', 'no\xFF topic', -1, -5, 0, 'discarded'),
		('a#b#overruled', 'developers', 1, 1, 1700, 'overruled'), ('a#b#skipped', 'developers', 1, 1, 1700, 'skipped'),
		('a#b#corrections', '` + id(7) + `', 0, 9, 0, 'corrected'), ('a#b#starts', ` + topic + `, 2, 40, 0, 'started'),
		('a#b#losses', ` + topic + `, 2, 50, 0, 'lost before 60'), ('a#b#losses', ` + topic + `, 2, 70, 0, 'lost before 9000000000'),
		('a#b#waiting', 'developers', 1, 4, 1700, 'waiting'), ('a#b#waiting', 'developers', 1, 5, 1700, 'waiting'),
		('a#b#skipped', 'developers', 1, 8, 1700, 'discarded'), ('a#b#skipped#skipped', 'developers', 1, 8, 1700, 'skipped'),
		('a#b#corrections', 'developers', 1, 8, 1700, 'corrected')`)
	d.sql(insertOld + `VALUES ('a#b', 'developers', 1, 1, 1700, 'discarded'),
		('a#b#losses', ` + topic + `, 2, 50, 0, 'accepted before 60'), ('a#b#waiting', 'developers', 1, 5, 1700, 'resolved')`)
}

// wantOldEntries checks that the ledger has what fillOldLedger stored.
func wantOldEntries(t *testing.T, table *developers) {
	t.Helper()
	must(t, table.CheckShape(t.Context()))
	wantLedger(t, table, "a#b",
		ledger.Resolve(letterAt(1), event.Discarded),
		ledger.Resolve(letterAt(2), event.Superseded),
		ledger.Resolve(letterAt(3), event.Corrected),
		ledger.Resolve(event.Origin{Topic: "no\xFF topic", Partition: -1, Offset: -5}, event.Discarded),
		ledger.Overrule(letterAt(1)),
		ledger.SkipEvent(letterAt(1)),
		ledger.Correct(event.Origin{}, uuid.MustParse(id(7)), 9),
		ledger.StartAt(event.Span{Partition: partition, From: 40}, 0),
		ledger.Accept(event.Span{Partition: partition, From: 50, To: 60}),
		ledger.Lose(event.Span{Partition: partition, From: 70, To: 9_000_000_000}),
		ledger.Entry{Key: ledger.Key{Kind: ledger.Straggler, Origin: letterAt(4)}},
		ledger.Entry{Key: ledger.Key{Kind: ledger.Straggler, Origin: letterAt(5)}, Closed: true},
	)
	wantLedger(t, table, "a#b#skipped", ledger.Resolve(letterAt(8), event.Discarded), ledger.SkipEvent(letterAt(8)))
	wantLedger(t, table, "a#b#corrections", ledger.Resolve(letterAt(8), event.Corrected))
	wantLedger(t, table, "")
}

// migrations are the two ways to migrate.
var migrations = map[string]func(*testing.T, database, *developers){
	"Migrate":      func(t *testing.T, _ database, table *developers) { must(t, table.Migrate(t.Context())) },
	"MigrationSQL": func(_ *testing.T, db database, table *developers) { db.script(table.MigrationSQL()) },
}

func TestTheOldLedgerIsCopiedWhole(t *testing.T) {
	for name, migrate := range migrations {
		t.Run(name, func(t *testing.T) {
			db := withOldLedger(t)
			db.sql("INSERT INTO $db.pinsync_resolved_letters VALUES ('dated', 'developers', 0, 0, 0, 'replayed', '2025-02-03 04:05:06')")
			table := clickhouse.NewDevelopers(db.DB)
			migrate(t, db, table)
			wantOldEntries(t, table)
			migrate(t, db, table)
			wantOldEntries(t, table)
			db.want("SELECT ResolvedAt FROM $db.pinsync_ledger FINAL WHERE ConsumerGroup = 'dated'", "2025-02-03 04:05:06")

			db.sql("DROP TABLE $db.pinsync_resolved_letters SYNC")
			migrate(t, db, table)
			wantOldEntries(t, clickhouse.NewDevelopers(db.DB))
		})
	}
}

func TestMigrateCopiesNothingTwice(t *testing.T) {
	db := withOldLedger(t)
	table := clickhouse.NewDevelopers(db.DB)
	must(t, table.Migrate(t.Context()))
	db.sql("ALTER TABLE $db.pinsync_ledger ADD CONSTRAINT closed CHECK Kind = 'none'")
	must(t, table.Migrate(t.Context()))
	wantOldEntries(t, table)
}

func TestTheLedgersCopyIsPendingUntilItIsMade(t *testing.T) {
	db := withOldLedger(t)
	table := clickhouse.NewDevelopers(db.DB)
	steps, err := table.Pending(t.Context())
	must(t, err)
	if !slices.ContainsFunc(steps, func(step string) bool { return strings.HasPrefix(step, "copy the ledger from") }) {
		t.Errorf("migrating would %q", steps)
	}
	must(t, table.Migrate(t.Context()))
	wantPending(db, table)
}

func TestOnlyTheLastCopyCounts(t *testing.T) {
	db := withOldLedger(t)
	table := clickhouse.NewDevelopers(db.DB)
	db.script(table.MigrationSQL())
	for _, how := range []event.Resolution{event.Replayed, event.Discarded, event.Replayed} {
		db.sql(insertOld + fmt.Sprintf("VALUES ('late', 'developers', 1, 1, 1700, '%s')", how))
		must(t, table.Migrate(t.Context()))
		wantLedger(t, table, "late", ledger.Resolve(letterAt(1), how))
		wantPending(db, table)
	}
	db.sql("ALTER TABLE $db.pinsync_ledger DELETE WHERE ConsumerGroup = 'late' SETTINGS mutations_sync = 1")
	wantNotMigrated(t, clickhouse.NewDevelopers(db.DB).CheckShape(t.Context()))
}

func TestACopyNeverOverwritesANewerEntry(t *testing.T) {
	for name, migrate := range migrations {
		t.Run(name, func(t *testing.T) {
			db := withOldLedger(t)
			table := clickhouse.NewDevelopers(db.DB)
			migrate(t, db, table)
			newer := ledger.Resolve(letterAt(1), event.Replayed)
			must(t, table.Record(t.Context(), "late", []ledger.Entry{newer}))

			db.sql(insertOld + "VALUES ('late', 'developers', 1, 1, 1700, 'discarded'), ('late', 'developers', 1, 2, 1700, 'discarded')")
			migrate(t, db, table)
			wantLedger(t, table, "late", newer, ledger.Resolve(letterAt(2), event.Discarded))
			db.sql("OPTIMIZE TABLE $db.pinsync_ledger FINAL")
			wantLedger(t, table, "late", newer, ledger.Resolve(letterAt(2), event.Discarded))
		})
	}
}

func TestAHalfCopiedLedgerIsNotMigrated(t *testing.T) {
	for name, lacks := range map[string]string{"all": "true", "the receipt": "NOT Copied", "some entries": "Kind = 'loss'"} {
		t.Run(name, func(t *testing.T) {
			db := withOldLedger(t)
			must(t, clickhouse.NewDevelopers(db.DB).Migrate(t.Context()))
			db.sql("ALTER TABLE $db.pinsync_ledger DELETE WHERE " + lacks + " SETTINGS mutations_sync = 1")

			table := clickhouse.NewDevelopers(db.DB)
			wantNotMigrated(t, table.CheckShape(t.Context()))
			_, err := table.Entries(t.Context(), "a#b", ledger.Letter)
			wantNotMigrated(t, err)
			must(t, clickhouse.NewDevelopers(db.DB).Migrate(t.Context()))
			wantOldEntries(t, table)
		})
	}
}

func TestManyHostsAndDimensionsCopyAtOnce(t *testing.T) {
	db := withOldLedger(t)
	db.sql(insertOld + "SELECT 'many', 'developers', 0, number, 0, 'replayed' FROM numbers(50000)")
	var hosts errgroup.Group
	for i := range 4 {
		table, err := clickhouse.NewDevelopersIn(open(t, db.server.DSN(db.name), clickhouse.Config{}), fmt.Sprint("dim_", i%2))
		must(t, err)
		hosts.Go(func() error { return table.Migrate(t.Context()) })
	}
	must(t, hosts.Wait())
	table, err := clickhouse.NewDevelopersIn(db.DB, "dim_0")
	must(t, err)
	wantOldEntries(t, table)
	db.want("SELECT count() FROM $db.pinsync_ledger FINAL WHERE ConsumerGroup = 'many'", "50000")
}

// clusterWithOldLedger returns one as the last release migrated it, with nothing in its ledger.
func clusterWithOldLedger(t *testing.T) cluster {
	t.Helper()
	c := newCluster(t)
	c.migrate()
	c.sql("DROP TABLE $db.pinsync_ledger ON CLUSTER replicas SYNC")
	c.sql("CREATE TABLE $db.pinsync_resolved_letters ON CLUSTER replicas " + oldLedgerColumns +
		" ENGINE = ReplicatedReplacingMergeTree('/$db/old', '{replica}')" + oldLedgerClauses)
	return c
}

func TestClusterTheCopyWaitsForTheOldLedgersRows(t *testing.T) {
	c := clusterWithOldLedger(t)
	c.other.sql("SYSTEM STOP FETCHES $db.pinsync_resolved_letters")
	c.fillOldLedger()
	wantError(t, c.developers(clickhouse.Config{}).Migrate(t.Context()), "give the cluster's name")

	lagging := c.other.developers(replicas)
	wantError(t, lagging.Migrate(t.Context()), "is behind its replicas")
	var err error
	for statement := range strings.SplitSeq(lagging.MigrationSQL(), ";") {
		_, err = c.other.server.Query(t.Context(), statement)
		if err != nil {
			break
		}
	}
	wantError(t, err, "is behind its replicas")
	wantNotMigrated(t, lagging.CheckShape(t.Context()))

	c.other.sql("SYSTEM START FETCHES $db.pinsync_resolved_letters")
	c.other.sql("SYSTEM SYNC REPLICA $db.pinsync_resolved_letters")
	c.other.script(lagging.MigrationSQL())
	wantOldEntries(t, lagging)
}

func TestClusterAReplicaIsMigratedOnceItHasFetchedTheCopy(t *testing.T) {
	c := clusterWithOldLedger(t)
	c.migrate()
	c.sql("TRUNCATE TABLE $db.pinsync_ledger SETTINGS alter_sync = 2")
	c.fillOldLedger()
	c.other.sql("SYSTEM STOP FETCHES $db.pinsync_ledger")
	c.migrate()
	wantOldEntries(t, c.developers(replicas))

	lagging := c.other.developers(replicas)
	wantNotMigrated(t, lagging.CheckShape(t.Context()))
	c.other.sql("SYSTEM START FETCHES $db.pinsync_ledger")
	stacktest.Eventually(t, "the copy to arrive", func() bool { return lagging.CheckShape(t.Context()) == nil })
	wantOldEntries(t, lagging)
}

func TestClusterTheOldLedgerIsCopiedInAReplicatedDatabase(t *testing.T) {
	c := newCluster(t)
	c.sql("CREATE DATABASE $db ON CLUSTER replicas ENGINE = Replicated('/databases/$db', '{shard}', '{replica}')")
	c.sql("CREATE TABLE $db.pinsync_resolved_letters " + oldLedgerColumns + " ENGINE = ReplicatedReplacingMergeTree" + oldLedgerClauses)
	c.fillOldLedger()
	tables := []*developers{c.developers(clickhouse.Config{}), c.other.developers(clickhouse.Config{})}
	var hosts errgroup.Group
	for _, table := range tables {
		hosts.Go(func() error { return table.Migrate(t.Context()) })
	}
	must(t, hosts.Wait())
	for _, table := range tables {
		wantOldEntries(t, table)
	}
}

func TestClusterAnOldLedgerThatTheUserMayNotSeeIsNotTakenForNone(t *testing.T) {
	c := clusterWithOldLedger(t)
	c.fillOldLedger()
	c.migrate()
	c.sql("TRUNCATE TABLE $db.pinsync_ledger")
	table := c.developersAsUserWith("SELECT ON system.*", "ALL ON $db.dim_developer", "ALL ON $db.dim_developer_latest",
		"ALL ON $db.pinsync_positions", "ALL ON $db.pinsync_ledger", "ALL ON $db.pinsync_definitions")
	wantNotMigrated(t, table.CheckShape(t.Context()))
	wantError(t, table.Migrate(t.Context()), "Not enough privileges")

	c.migrate()
	wantOldEntries(t, table)
}
