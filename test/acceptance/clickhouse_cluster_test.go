package acceptance

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

const onReplicas = "PINSYNC_CLICKHOUSE_CLUSTER=" + stack.ClusterOfReplicas

// statementsUnder returns the SQL blocks of a section of the docs, split into statements.
func (s *site) statementsUnder(file, heading string) (blocks [][]string) {
	_, section, _ := strings.Cut(s.repositoryFile(file), "# "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n#")
	names := strings.NewReplacer("pin_dev_stats", s.name, "pinsync_migrate", s.name+"_migrate", "pinsync_run", s.name+"_run", "pinsync_read", s.name+"_read")
	for _, match := range regexp.MustCompile("(?s)```sql\n(.*?);\n```").FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, strings.Split(names.Replace(match[1]), ";\n"))
	}
	return blocks
}

func (s *site) on(server *stack.ClickHouse, statements ...string) (result string) {
	s.Helper()
	other := *s
	other.stats = server
	for _, statement := range statements {
		result = other.clickHouse(statement)
	}
	return result
}

func TestClusterRunGoesOnWithAReplicaThatLacksRows(t *testing.T) {
	stacktest.NeedCluster(t)
	cluster, err := stack.StartClickHouseCluster(t.Context(), stack.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, cluster.Close()) })
	first, second := cluster.Replicas[0], cluster.Replicas[1]
	s := newSite(t, layout{noPostgres: true, notMigrated: true, stats: first})
	s.set(clickHouseDSN+"="+cluster.DSN(s.name), onReplicas)
	equal(t, "warnings", s.run(0, "migrate").Stderr, "")
	in := s.start()

	s.on(second, "SYSTEM STOP FETCHES {db}.dim_developer")
	s.consume(series(20, func(n int) *kgo.Record { return developer(n, "Developer", 1) })...)
	s.eventually("the positions to replicate", func() bool { return s.on(second, "SELECT max(NextOffset) FROM {db}.pinsync_positions") == "20" })
	lagging := *s
	lagging.settings = append(slices.Clone(s.settings), clickHouseDSN+"="+second.DSN(s.name), "PINSYNC_CLICKHOUSE_TIMEOUT=3s")
	s.contains(lagging.run(2, "verify", "developer").Stderr, "is behind its replicas, which is no drift")

	s.deleteBefore(developers, 0, 5) // These five are not lost: their rows come back with the first replica.
	must(t, first.Kill())
	in.awaitLog("rewinding")
	s.eventually("the rows to be stored again", func() bool { return s.on(second, countDevelopers) == "15" })
	s.contains(lagging.run(2, "verify", "developer").Stderr, "is behind its replicas")

	must(t, first.Start(t.Context()))
	s.on(second, "SYSTEM START FETCHES {db}.dim_developer")
	s.consume(developer(21, "Later", 1))
	s.eventually("the replicas to catch up", func() bool { return s.on(first, countDevelopers) == "21" && s.on(second, countDevelopers) == "21" })
	s.run(0, "verify", "developer", "--strict")
}

func TestClusterStepsFromAReleasedSingleServer(t *testing.T) {
	cluster := stacktest.ClickHouseCluster(t)
	s, answers := siteFrom(t, readSnapshot(t, snapshotFile("fc02d22", "work")), cluster.Replicas[0])
	s.contains(s.run(0, "migrate").Stderr, "warning: this server has replicas")
	in := s.start("developer")
	in.awaitReady()
	s.awaitCommitted(developers)
	in.stop()
	rows, letters := s.clickHouse(developerNames), s.answer("dlq list developer")
	steps := s.statementsUnder("docs/clusters.md", "From one server to replicas")

	s.set(onReplicas)
	s.contains(s.run(2, "migrate").Stderr, "is not replicated")
	s.on(s.stats, steps[0]...)
	equal(t, "warnings", s.run(0, "migrate").Stderr, "")
	s.on(s.stats, steps[1]...)

	s.stats = cluster.Replicas[1]
	s.clickHouse("SYSTEM SYNC REPLICA {db}.pinsync_positions") // or the run below may rightly start without them
	s.set(clickHouseDSN + "=" + s.stats.DSN(s.name))
	s.run(0, "verify", "developer")
	s.wantDimension(developerNames, rows)
	s.wantAnswers(map[string]string{"get developer " + guid(1): answers["get developer "+guid(1)], "dlq list developer": letters})
	in = s.start("developer")
	s.consume(developer(9, "Later", 1))
	equal(t, "rewinds", in.logged("rewinding"), nil)
}

func TestClusterTheDocumentedGrantsAreEnough(t *testing.T) {
	cluster := stacktest.ClickHouseCluster(t)
	for _, setUp := range []string{"one server", "replicas", "distributed"} {
		t.Run(setUp, func(t *testing.T) {
			s := newSite(t, layout{noPostgres: true, notMigrated: true, stats: cluster.Replicas[0]})
			s.clickHouse("DROP DATABASE {db}")
			grants, onCluster := s.statementsUnder("docs/deploy.md", "Rights")[0], ""
			if setUp != "one server" {
				more := s.statementsUnder("docs/clusters.md", "ClickHouse rights on a cluster")[0]
				more = slices.DeleteFunc(more, func(grant string) bool { // Some are only for one kind of Distributed table.
					forPlainShards := strings.Contains(grant, "system.macros") || strings.Contains(grant, "system.clusters") && strings.Contains(grant, "_run")
					return forPlainShards || setUp == "replicas" && strings.Contains(grant, "REMOTE")
				})
				grants, onCluster = append(grants, more...), " ON CLUSTER replicas"
				s.set(onReplicas, "PINSYNC_CLICKHOUSE_QUORUM=2")
			}
			for _, server := range cluster.Replicas {
				s.on(server, "CREATE USER {db}_migrate, {db}_run", "CREATE USER {db}_read SETTINGS readonly = 1")
				s.on(server, grants...)
			}
			as := func(user string) {
				s.set(clickHouseDSN + "=" + strings.Replace(s.stats.DSN(s.name), "//default@", "//"+s.name+"_"+user+"@", 1))
			}

			as("migrate")
			s.run(0, "migrate")
			s.clickHouse("DROP TABLE {db}.dim_developer" + onCluster + " SYNC")
			s.run(0, "migrate")
			table := "{db}.dim_developer"
			s.clickHouse("ALTER TABLE " + table + onCluster + " ADD COLUMN Note String")
			if setUp == "distributed" {
				s.clickHouse("RENAME TABLE " + table + " TO {db}.local" + onCluster)
				s.clickHouse("CREATE TABLE " + table + onCluster + " AS {db}.local ENGINE = Distributed(replicas, {db}, local, cityHash64(DeveloperId))")
				table = "{db}.local"
			}
			s.clickHouse("ALTER TABLE " + table + onCluster + " ADD CONSTRAINT named CHECK Name != 'Refused'")
			s.clickHouse("ALTER TABLE {db}.dim_developer MODIFY COMMENT ''")
			s.run(0, "migrate", "--adopt")

			as("run")
			s.produce(developer(1, "Stored", 1), developer(2, "Refused", 1), developer(3, "Refused", 1))
			in := s.start()
			s.awaitCommitted(developers)
			if log := in.log(); strings.Contains(log, "code 497") {
				t.Errorf("a right is missing:\n%s", log)
			}
			s.clickHouse("ALTER TABLE " + table + onCluster + " DROP CONSTRAINT named")
			s.run(0, "dlq", "replay", "developer")
			s.clickHouse("TRUNCATE TABLE " + table + " SETTINGS alter_sync = 2")
			s.run(0, "rebuild", "developer")

			as("read")
			s.run(0, "status")
			s.run(0, "dlq", "list", "developer")
			s.run(0, "verify", "developer", "--strict")
			s.contains(s.run(0, "get", "developer", guid(1)).Stdout, "Stored")
		})
	}
}
