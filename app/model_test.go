package app_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// mergingTable is a table of any precision that also keeps what a merge would leave: the latest
// time, or else the highest version, and of equal ones the last insert.
type mergingTable struct {
	ports.DimensionStore[dimension.Developer]
	schema *dimension.Schema

	mu      sync.Mutex
	merged  names
	stamps  map[int64]dimension.Stamp
	lookUps int
	// crashes is how many checkpoints are to fail, as if the process had been killed before each.
	crashes int
}

func (w *world) mergingTable(digits int) *mergingTable {
	return &mergingTable{
		DimensionStore: faultyTable{w.table, &w.faults},
		schema:         &dimension.Schema{Key: "Id", Version: column.Parse("Int64"), Time: column.Parse(fmt.Sprintf("DateTime64(%d)", digits))},
		merged:         names{}, stamps: map[int64]dimension.Stamp{},
	}
}

// goByVersion makes the version the engine's version column.
func (t *mergingTable) goByVersion(w *world) {
	t.schema.ByVersion = true
	w.table.Alter(t.schema)
}

func (t *mergingTable) stream(w *world, cfg app.DimensionConfig) *app.Stream[dimension.Developer] {
	cfg.Observer = w.observer
	cfg.Logger = quiet
	return app.NewDimensionIngest("developer", w.broker, t, jsoncodec.DecodeDeveloper, cfg)
}

func (t *mergingTable) Schema(context.Context) (*dimension.Schema, error) { return t.schema, nil }

func (t *mergingTable) Stamps(ctx context.Context, keys []dimension.Key) (dimension.Stamps, error) {
	t.mu.Lock()
	t.lookUps++
	t.mu.Unlock()
	return t.DimensionStore.Stamps(ctx, keys)
}

func (t *mergingTable) Insert(ctx context.Context, rows []dimension.Developer) error {
	if err := t.DimensionStore.Insert(ctx, rows); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, row := range rows {
		id := int64(row.ID[15])
		loses := row.UpsertedAt.Before(t.stamps[id].UpsertedAt)
		if t.schema.ByVersion {
			loses = row.SourceVersion < t.stamps[id].SourceVersion
		}
		if !loses {
			t.stamps[id] = row.Stamp()
			t.merged[id] = row.Name
		}
	}
	return nil
}

func (t *mergingTable) crash() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.crashes--
	return when(t.crashes >= 0, errDown)
}

func (t *mergingTable) Record(ctx context.Context, group string, entries []ledger.Entry) error {
	if entries[0].Kind == ledger.Frontier {
		if err := t.crash(); err != nil {
			return err
		}
	}
	return t.DimensionStore.Record(ctx, group, entries)
}

// producer makes events, and follows the table in docs/dimensions.md to know what each row should be.
type producer struct {
	*rand.Rand
	tick time.Duration
	// skews and restarts say whether its clocks differ, and whether its versions start again.
	skews, restarts bool
	byVersion       bool
	now             time.Time
	versions        map[int]int64
	sent            []modelEvent
	rows            map[int]modelEvent
	outranked       map[int]int64
}

type modelEvent struct {
	id      int
	version int64
	name    string
	at      time.Time
	ownTime bool
}

func (p *producer) next() event.Message {
	p.now = p.now.Add(time.Duration(p.IntN(3)) * p.tick)
	e := modelEvent{id: 1 + p.IntN(6), name: fmt.Sprint("n", len(p.sent)), at: p.now, ownTime: true}
	switch roll := p.IntN(10); {
	case roll < 2 && len(p.sent) > 0 && !p.restarts:
		e = p.sent[p.IntN(len(p.sent))]
		e.ownTime = e.ownTime && roll == 0
	case roll == 2 && p.restarts:
		p.now = p.now.Add(time.Hour)
		e.at = p.now
		e.version = 1
		p.versions[e.id] = 1
	default:
		p.versions[e.id]++
		e.version = p.versions[e.id]
		if p.skews {
			e.at = e.at.Add(time.Duration(p.IntN(41)-20) * p.tick)
			e.ownTime = p.IntN(5) > 0
		}
	}

	m := developer(e.id, e.name, e.version)
	m.Key = []byte(guid(e.id).String())
	m.Timestamp = p.now
	m.Headers = nil
	if e.ownTime {
		m.Headers = []event.Header{{Name: "CreatedAt", Value: []byte(e.at.Format(time.RFC3339Nano))}}
	} else {
		e.at = p.now.Truncate(time.Millisecond)
	}
	p.sent = append(p.sent, e)
	p.apply(e)
	return m
}

func (p *producer) apply(e modelEvent) {
	row, exists := p.rows[e.id]
	later := e.at.After(row.at)
	switch {
	case p.byVersion && e.version < row.version:
		return
	case !exists, p.byVersion, e.version > row.version && later:
	case e.version > row.version:
		e.at = row.at.Add(p.tick)
	case e.version == row.version && !e.at.Before(row.at):
	case e.version < row.version && later && e.ownTime:
		p.outranked[e.id] = max(p.outranked[e.id], row.version)
	default:
		return
	}
	if e.version >= p.outranked[e.id] {
		delete(p.outranked, e.id)
	}
	p.rows[e.id] = e
}

func (p *producer) names() names {
	want := names{}
	for id, row := range p.rows {
		want[int64(id)] = row.name
	}
	return want
}

func TestTheConsumerVerifyAndRebuildAgreeWithAModel(t *testing.T) {
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { inWorld(t, func(w *world) { followModel(w, seed, false) }) })
	}
	for seed := range uint64(100) {
		t.Run(fmt.Sprint("by version ", seed), func(t *testing.T) { inWorld(t, func(w *world) { followModel(w, seed, true) }) })
	}
}

func followModel(w *world, seed uint64, byVersion bool) {
	random := rand.New(rand.NewPCG(seed, 22))
	newTable := func() *mergingTable {
		w.table = memory.NewDimension[dimension.Developer]()
		table := w.mergingTable(int(seed % 10))
		if byVersion {
			table.goByVersion(w)
		}
		return table
	}
	table := newTable()
	p := &producer{
		Rand: random, tick: table.schema.Time.Tick(), skews: seed%3 > 0 || byVersion, restarts: seed%3 == 0, byVersion: byVersion, now: time.Unix(1e8, 0),
		versions: map[int]int64{}, rows: map[int]modelEvent{}, outranked: map[int]int64{},
	}
	w.broker.CreateTopic(developers, 1+random.IntN(3))
	start := func() func() {
		return w.run(table.stream(w, app.DimensionConfig{BatchSize: 1 + random.IntN(8), FlushAfter: time.Second, VerifyEvery: -1}))
	}
	stop := start()
	for range 12 {
		restart := random.IntN(3) == 0
		if restart {
			stop()
		}
		table.mu.Lock()
		table.crashes = random.IntN(2)
		table.mu.Unlock()
		for range random.IntN(12) {
			w.send(p.next())
		}
		if restart {
			stop = start()
		}
		w.pass(time.Duration(random.IntN(3)) * time.Second)
	}
	w.pass(5 * time.Minute)
	stop()
	w.equal("rows", w.developerNames(), p.names())
	w.equal("rows after a merge", table.merged, p.names())
	if byVersion {
		w.equal("look-ups", table.lookUps, 0)
		for id, row := range p.rows {
			w.equal("a row's time", table.stamps[int64(id)].UpsertedAt, row.at.Truncate(p.tick))
		}
	}

	stream := table.stream(w, app.DimensionConfig{})
	stream.LimitAudits(9 + random.IntN(30))
	report, _ := w.audit(stream.Verify)
	w.equal("outranked and all drift", []int{int(report.Findings[audit.Outranked].Count), int(report.Drift())}, []int{len(p.outranked), len(p.outranked)})

	table = newTable()
	w.audit(table.stream(w, app.DimensionConfig{}).Rebuild)
	w.equal("rows of a rebuild", table.merged, p.names())
}

func TestRisingTimesCostNoLookUpAndOthersOneForABatch(t *testing.T) {
	inWorld(t, func(w *world) {
		table := w.mergingTable(0)
		cfg := app.DimensionConfig{BatchSize: 2, VerifyEvery: -1}
		stop := w.run(table.stream(w, cfg))
		for id := 1; id <= 4; id++ { // They share a tick.
			w.send(developer(id, "A", 1))
		}
		w.pass(time.Minute)
		stop()
		w.send(developer(1, "B", 2), developer(2, "B", 3))
		w.run(table.stream(w, cfg))
		w.equal("look-ups", table.lookUps, 0)

		w.send(sentAt(developer(1, "C", 3), 1), sentAt(developer(2, "C", 4), 1))
		w.equal("look-ups", table.lookUps, 1)
		w.equal("rows", table.merged, names{1: "C", 2: "C", 3: "A", 4: "A"})
	})
}

func TestARepairThatIsInsertedAfterANewerEventDoesNotComeBackInAMerge(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(developer(1, "Old", 1))
		table := w.mergingTable(0)
		w.onInsert.set(func([]dimension.Developer) error {
			w.onInsert.heal()
			w.send(sentAt(developer(1, "New", 2), 1))
			return table.Insert(w.Context(), []dimension.Developer{{ID: guid(1), Name: "New", SourceVersion: 2, UpsertedAt: time.Unix(1, 0)}})
		})
		w.audit(table.stream(w, app.DimensionConfig{}).Rebuild)
		w.equal("rows after a merge", table.merged, names{1: "New"})
	})
}

func TestAHigherVersionOnARecreatedTopicWinsWithAnEarlierTime(t *testing.T) {
	inWorld(t, func(w *world) {
		table := w.mergingTable(0)
		cfg := app.DimensionConfig{VerifyEvery: -1}
		stop := w.run(table.stream(w, cfg))
		w.send(sentAt(developer(1, "Old", 1), 50))
		w.pass(time.Minute)
		stop()

		w.broker.DeleteTopic(developers)
		w.broker.CreateTopic(developers, 1)
		w.send(sentAt(developer(1, "New", 2), 10))
		w.run(table.stream(w, cfg))
		w.pass(time.Minute)
		w.equal("rows after a merge", table.merged, names{1: "New"})
	})
}
