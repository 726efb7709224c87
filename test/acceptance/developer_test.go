package acceptance

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

// label is a line of `pinsync get developer --json`.
type label struct {
	Name, Status          string
	LegalName, LogoFileID *string
}

func TestDeveloperHappyPathCreatesTheRow(t *testing.T) {
	s := developerSite(t)
	in := s.start()
	s.consume(record(developers, guid(1), fmt.Sprintf(
		`{"Id":%q,"Name":"Стройтрест","LegalName":"ООО","Status":"Draft","LogoFileId":%q,"Version":7,"FoundedYear":1998,"Highlights":[{}]}`,
		guid(1), guid(2)), "CreatedAt", "2026-01-15T09:00:00.1234567Z", "OccurredAt", "2020-01-01T00:00:00Z"))

	s.wantDimension(developerNames, "Стройтрест")
	s.wantDimension("SELECT * FROM {db}.dim_developer", guid(1)+"|Стройтрест|ООО|Draft|"+guid(2)+"|7|2026-01-15 09:00:00.123456700")
	equal(t, "rows counted", in.metric("dev_stats_dim_developer_upserted_total"), 1)
	equal(t, "consumed", in.logged("consumed", "level", "offsets", "size"), []string{"INFO 0:0-0 1"})
	equal(t, "flushed", in.logged("flushed", "level", "rows"), []string{"INFO 1"})
}

func TestDeveloperUpdateWinsBeforeAndAfterAMerge(t *testing.T) {
	s := developerSite(t)
	s.clickHouse(stopMerges)
	s.start()
	s.consume(developer(1, "Old", 1))
	s.consume(developer(1, "New", 2))
	s.wantDimension(developerNames, "New")

	s.clickHouse(startMerges)
	s.clickHouse(merge)
	s.wantDimension("SELECT Name FROM {db}.dim_developer", "New")
}

func TestDeveloperRedeliveryLeavesNoLogicalDuplicate(t *testing.T) {
	s := developerSite(t)
	s.set("PINSYNC_DEVELOPER_BATCH_SIZE=2", "PINSYNC_DEVELOPER_FLUSH_AFTER=1h")
	in := s.start()
	s.consume(developer(1, "Once", 1), developer(1, "Once", 1))
	equal(t, "rows left by the fold", in.metric("dev_stats_dim_developer_upserted_total"), 1)
	equal(t, "records in the batch", in.metric("dev_stats_dim_ingest_batch_size_sum"), 2)

	s.consume(developer(1, "Once", 1), developer(1, "Once", 1))
	s.clickHouse(merge)
	s.wantDimension("SELECT Name FROM {db}.dim_developer", "Once")
}

func TestDeveloperPoisonIsDeadLetteredAndThePartitionGoesOn(t *testing.T) {
	s := developerSite(t)
	in := s.start()
	s.consume(emptyGUID(), record(developers, "broken", `{"Id":`), developer(1, "After", 1))

	s.wantDimension(developerNames, "After")
	equal(t, "letters", s.letterCodes(developerLetters), []string{"INVALID_FIELD", "MALFORMED_VALUE"})
	equal(t, "log", in.logged("skipped-poison", "level", "id", "reason")[0], "ERROR 00000000-0000-0000-0000-000000000000 Id is the empty GUID")
	equal(t, "counted", in.metric("pinsync_dimension_dlq_total"), 2)
}

func emptyGUID() *kgo.Record {
	return record(developers, "empty", `{"Id":"00000000-0000-0000-0000-000000000000","Name":"Nobody","Status":"Draft","Version":1}`)
}

func TestDeveloperUnknownStatusIsStoredAsSentAndReadAsHidden(t *testing.T) {
	s := developerSite(t)
	in := s.start()
	s.consume(record(developers, guid(1), fmt.Sprintf(`{"Id":%q,"Name":"N","Status":"Suspended","Version":1}`, guid(1))))

	s.wantDimension("SELECT Status FROM {db}.dim_developer", "Suspended")
	equal(t, "label", runJSON[[]label](s, 0, "get", "developer", guid(1)), []label{{Name: "N", Status: "Hidden"}})
	equal(t, "log", in.logged("unknown-enum", "level", "value"), []string{"WARN Suspended"})
	equal(t, "counted", in.metric("chessboard_sync_unknown_enum_total"), 1)
}

func TestDeveloperStoreOutageCommitsNothingAndCatchesUp(t *testing.T) {
	s := developerSite(t)
	link := s.behindLink(clickHouseDSN)
	in := s.start()
	s.awaitMembers(developers, 1)
	link.Cut()
	s.produce(developer(1, "A", 1), developer(2, "B", 1))
	in.awaitRetries()
	in.awaitAbove(0, "dev_stats_dim_ingest_lag_seconds")
	in.awaitAbove(in.metric("dev_stats_dim_ingest_lag_seconds"), "dev_stats_dim_ingest_lag_seconds")
	equal(t, "offset in the outage", s.committed(developers), 0)

	s.heal(link)
	s.awaitCommitted(developers)
	s.wantDimension("SELECT Name FROM {db}.dim_developer ORDER BY Name", "A", "B")
	equal(t, "letters", s.end(developerLetters), 0)
	equal(t, "rows counted", in.metric("dev_stats_dim_developer_upserted_total"), 2)
	in.awaitMetric(0, "dev_stats_dim_ingest_lag_seconds")
}

func TestDeveloperOfAnotherContractVersionIsWarnedOfAndStored(t *testing.T) {
	s := developerSite(t)
	in := s.start()
	s.consume(developer(1, "Next", 1, "ContractVersion", "2"))

	s.wantDimension(developerNames, "Next")
	equal(t, "log", in.logged("contract-mismatch", "level", "contract_version"), []string{"WARN 2"})
	equal(t, "counted", in.metric("pinsync_dimension_contract_mismatch_total"), 1)
}

func TestDeveloperCrashBetweenInsertAndCommitChangesNothing(t *testing.T) {
	s := developerSite(t)
	in := s.start()
	s.consume(developer(1, "Old", 1))
	s.consume(developer(1, "New", 2))
	in.stop()

	s.commit(developers, 0) // as if the commits had never been sent
	s.set("PINSYNC_DEVELOPER_BATCH_SIZE=1")
	s.start()
	s.awaitCommitted(developers)
	s.clickHouse(merge)
	s.wantDimension("SELECT Name, SourceVersion FROM {db}.dim_developer", "New|2")
}

func TestClearedDeveloperFieldsStayClearedBeforeAndAfterAMerge(t *testing.T) {
	s := developerSite(t)
	s.clickHouse(stopMerges)
	s.start()
	s.consume(record(developers, guid(1), fmt.Sprintf(`{"Id":%q,"Name":"N","Status":"Draft","Version":1,"LegalName":"L","LogoFileId":%q}`,
		guid(1), guid(2)), "CreatedAt", "2026-01-01T00:00:01Z"))
	s.consume(developer(1, "N", 2))
	s.wantDimension("SELECT count() FROM {db}.dim_developer", "2")

	want := []label{{Name: "N", Status: "Published"}}
	equal(t, "before", runJSON[[]label](s, 0, "get", "developer", guid(1)), want)
	s.clickHouse(startMerges)
	s.clickHouse(merge)
	equal(t, "after", runJSON[[]label](s, 0, "get", "developer", guid(1)), want)
}

func TestTooManyPartsIsWaitedOutWithNoSplitAndNoDeadLetter(t *testing.T) {
	s := developerSite(t)
	s.clickHouse("ALTER TABLE {db}.dim_developer MODIFY SETTING parts_to_throw_insert = 3")
	s.clickHouse(stopMerges)
	s.set("PINSYNC_DEVELOPER_BATCH_SIZE=10", "PINSYNC_DEVELOPER_FLUSH_AFTER=1h")
	s.produce(series(50, func(i int) *kgo.Record { return developer(i, "N", 1) })...)
	in := s.start()
	in.awaitLog("Too many parts")
	in.awaitRetries()
	s.wantDimension(countDevelopers, "30")

	s.clickHouse(startMerges)
	s.clickHouse(merge)
	s.awaitCommitted(developers)
	s.wantDimension(countDevelopers, "50")
	equal(t, "inserts", in.logged("flushed", "rows"), []string{"10", "10", "10", "10", "10"})
	equal(t, "letters", s.end(developerLetters), 0)
}

func TestColumnAddedToDevelopersIsFilledUnderARunningInstance(t *testing.T) {
	s := developerSite(t)
	s.set(repairs)
	s.start()
	founded := func(n, year int) *kgo.Record {
		return record(developers, guid(n), fmt.Sprintf(`{"Id":%q,"Name":"N","Status":"Suspended","Version":1,"FoundedYear":%d}`, guid(n), year))
	}
	s.consume(founded(1, 1998))
	s.clickHouse("ALTER TABLE {db}.dim_developer ADD COLUMN FoundedYear UInt16")
	s.consume(founded(2, 2005), developer(3, "Undated", 1))
	s.eventually("every row to have its year", func() bool {
		return s.clickHouse("SELECT sum(FoundedYear) FROM {db}.dim_developer FINAL") == "4003"
	})
	equal(t, "letters", s.end(developerLetters), 0)

	s.run(0, "verify", "developer", "--strict")
	s.run(0, "migrate")
	s.wantDimension("SELECT Status, FoundedYear FROM {db}.dim_developer_latest ORDER BY FoundedYear", "Published|0", "Hidden|1998", "Hidden|2005")
	s.contains(s.run(0, "get", "developer", guid(1), "--json").Stdout, `"Hidden"`, `"FoundedYear"`, "1998")
	s.contains(s.run(0, "get", "developer", guid(1)).Stdout, "FOUNDEDYEAR", "1998")
	s.contains(s.run(0, "topics").Stdout, `"FoundedYear"`)
}
