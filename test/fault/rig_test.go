package fault

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/test/fault/oracle"
	"github.com/pin-chessboard/pinsync/test/process"
	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

const (
	sessionTimeout = 2 * time.Second
	partitions     = 3
)

// impatient shortens the waits, so that a run holds many faults.
var impatient = []string{
	"PINSYNC_KAFKA_SESSION_TIMEOUT=" + sessionTimeout.String(), "PINSYNC_KAFKA_TIMEOUT=2s",
	"PINSYNC_POSTGRES_TIMEOUT=4s", "PINSYNC_CLICKHOUSE_TIMEOUT=2s",
	"PINSYNC_RETRY_MIN=100ms", "PINSYNC_RETRY_MAX=500ms", "PINSYNC_DEVELOPER_FLUSH_AFTER=300ms",
}

// rig is the servers and the instances. The load and the oracle reach the servers
// directly, and the instances through links.
type rig struct {
	servers
	t         *testing.T
	binary    process.Binary
	admin     *kadm.Client
	feed      *feed
	db        *pgxpool.Pool
	instances []*instance
	routes    map[string][]route
	// misconfigured has another definition, and runs only during its fault.
	misconfigured *instance
	// instancesMu is held by a fault that starts or stops an instance.
	instancesMu sync.Mutex

	// healing says that the audits repair. phaseSettings go with it, and change only between faults.
	healing       bool
	phaseSettings []string
	// repairs is how many lines of the logs told of one when the healing phase ended.
	repairs int
	// clickHouseTables keeps a restore and damage apart.
	clickHouseTables sync.Mutex
	addedColumns     int

	countsMu sync.Mutex
	// counts has how many faults of each name were inflicted.
	counts map[string]int

	topicIDs map[string]uuid.UUID
	// abandoned is what each restore or failover of PostgreSQL threw away.
	abandoned []oracle.Timeline
	// unread counts the offsets that retention took from each stream before they were stored.
	unread map[string]int
}

type instance struct {
	*process.Service
	addr     string
	settings []string
	log      *os.File
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, routes: map[string][]route{}, counts: map[string]int{}, topicIDs: map[string]uuid.UUID{}, unread: map[string]int{}}
	var err error
	r.binary, err = process.Build(t.Context(), t.TempDir())
	must(t, err)
	if *onCluster {
		r.startCluster()
	} else {
		r.startSingleServers()
	}
	r.prepareServers()
	r.prepareHealing()
	if t.Failed() {
		t.FailNow()
	}

	brokers := r.linkBrokers()
	for n := range 3 {
		in := &instance{addr: r.freeAddr()}
		in.settings = slices.Concat(r.linked(brokers), impatient, []string{"PINSYNC_HTTP_ADDR=" + in.addr})
		in.log, err = os.Create(filepath.Join(t.ArtifactDir(), fmt.Sprintf("instance-%d.log", n)))
		must(t, err)
		must(t, r.start(in))
		t.Cleanup(func() {
			in.Stop(syscall.SIGKILL)
			must(t, in.log.Close())
		})
		r.instances = append(r.instances, in)
	}
	r.prepareMisconfigured()
	return r
}

func (r *rig) prepareServers() {
	t := r.t
	client, err := r.kafkaClient()
	must(t, err)
	r.admin = kadm.NewClient(client)
	t.Cleanup(r.admin.Close)
	must(t, r.createTopics(t.Context(), slices.Concat(oracle.Sources, []string{oracle.Projects, oracle.HandbookLetters, oracle.DeveloperLetters})...))
	r.feed = &feed{mix: newEvents(random(1))}
	r.feed.client, err = r.kafkaClient()
	must(t, err)
	t.Cleanup(func() { r.feed.client.Close() })

	r.command("migrate")
	r.db, err = pgxpool.New(t.Context(), r.postgresDSN("pin"))
	must(t, err)
	t.Cleanup(r.db.Close)
	_, err = r.db.Exec(t.Context(), oracle.Witnesses+"ALTER TABLE chessboard.handbook_cities ADD CHECK (name <> '"+refusedName+"')")
	must(t, err)
	_, err = r.clickHouse[0].Query(t.Context(), "ALTER TABLE pin_dev_stats.dim_developer ADD CONSTRAINT named CHECK Name != '"+refusedName+"' SETTINGS alter_sync = 2")
	must(t, err)
}

func (r *rig) kafkaClient(opts ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append(opts, kgo.SeedBrokers(r.brokers...), kgo.MetadataMinAge(250*time.Millisecond), kgo.UnknownTopicRetries(-1),
		kgo.AlwaysRetryEOF())...) // or a broker that dies during a handshake passes for a wrong TLS setting
}

func (r *rig) createTopics(ctx context.Context, topics ...string) error {
	created, err := r.admin.CreateTopics(ctx, partitions, -1, nil, topics...)
	for name, topic := range created {
		r.topicIDs[name] = uuid.UUID(topic.ID)
	}
	return errors.Join(err, created.Error())
}

func (r *rig) freeAddr() string {
	addr, err := stack.FreeAddr()
	must(r.t, err)
	return addr
}

// start returns once the instance has set up its handling of signals.
func (r *rig) start(in *instance) (err error) {
	if in.Service, err = r.binary.Start(context.WithoutCancel(r.t.Context()), in.log, slices.Concat(r.phaseSettings, in.settings), "run"); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.t.Context(), stacktest.Patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if status, _, _ := process.Get(ctx, in.addr, "/healthz"); status == http.StatusOK {
			return nil
		}
	}
	return fmt.Errorf("an instance did not start: %w", ctx.Err())
}

// command runs pinsync on direct connections, wants exit 0, and returns the output.
func (r *rig) command(args ...string) string {
	r.t.Helper()
	result, err := r.binary.Run(r.t.Context(), r.direct, args...)
	if err != nil || result.ExitCode != 0 {
		r.t.Errorf("pinsync %s: exit %d (%v):\n%s%s", strings.Join(args, " "), result.ExitCode, err, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
