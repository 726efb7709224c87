package fault

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/test/fault/oracle"
)

// feed is the producer of the source topics.
type feed struct {
	record  oracle.Record
	failure atomic.Pointer[error]

	mu     sync.Mutex
	client *kgo.Client
	mix    *events
	// builders has each sound event of a developer go to their topic too.
	builders bool
	// idle is the time spent paused, which no burst makes up for.
	idle time.Duration
}

// run keeps a steady pace until calm closes and it has made enough.
func (f *feed) run(ctx context.Context, calm <-chan struct{}) error {
	tick := 20 * time.Millisecond
	if *onCluster { // where each request to a broker costs three
		tick = 200 * time.Millisecond
	}
	perSecond := float64(*eventCount) / (time.Duration(*faultCount) * faultTime).Seconds()
	f.mu.Lock()
	f.send(ctx, f.mix.places()...)
	f.mu.Unlock()

	produced := 0
	produceUpTo := func(total func() int) {
		f.mu.Lock()
		defer f.mu.Unlock()
		for n := total(); produced < n; {
			records := f.mix.next()
			f.send(ctx, records...)
			produced += len(records)
		}
	}
	for began := time.Now(); ; {
		select {
		case <-calm:
			produceUpTo(func() int { return *eventCount })
			return f.flush(ctx)
		case <-time.After(tick):
			produceUpTo(func() int { return int(perSecond * (time.Since(began) - f.idle).Seconds()) })
		}
	}
}

func (f *feed) send(ctx context.Context, records ...*kgo.Record) {
	for _, record := range records {
		if f.builders && record.Topic == oracle.Developers && oracle.Header(record, oracle.DefectHeader) == "" {
			twin := *record
			twin.Topic = builderTopic
			f.client.Produce(ctx, &twin, f.acknowledged)
		}
		f.client.Produce(ctx, record, f.acknowledged)
	}
}

func (f *feed) acknowledged(r *kgo.Record, err error) {
	if err != nil {
		f.failure.CompareAndSwap(nil, &err)
	} else if r.Topic != builderTopic {
		f.record.Add(r)
	}
}

// flush fails if any event so far was not acknowledged.
func (f *feed) flush(ctx context.Context) error {
	err := f.client.Flush(ctx)
	if failure := f.failure.Load(); failure != nil {
		return *failure
	}
	return err
}

// paused calls do while the record holds exactly what was sent, and only do may send more.
func (f *feed) paused(ctx context.Context, do func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer func(began time.Time) { f.idle += time.Since(began) }(time.Now())
	if err := f.flush(ctx); err != nil {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	return f.flush(ctx)
}
