package oracle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Partition is one partition of a source topic, as the topic is now.
type Partition struct {
	Topic string
	Index int32
}

// Offsets holds a next offset for each partition.
type Offsets map[Partition]int64

// Record is every event that the broker acknowledged. The topics cannot stand in for
// it, since faults delete from them. Its zero value is empty, and safe for concurrent use.
type Record struct {
	mu     sync.Mutex
	events []event
	ends   Offsets
	err    error
}

type event struct {
	snapshot
	Partition
	offset         int64
	key, messageID string
	defect         bool
	// removed says that the broker no longer has it, and excused that it was not
	// stored by then.
	removed, excused bool
}

// snapshot is a record as the queries of the copies print it, and its version.
type snapshot struct {
	name, row string
	version   int64
}

// Add notes an acknowledged event.
func (rec *Record) Add(r *kgo.Record) {
	e := event{
		Partition: Partition{r.Topic, r.Partition}, offset: r.Offset,
		key: string(r.Key), messageID: Header(r, "MessageId"), defect: Header(r, DefectHeader) != "",
	}
	var err error
	if !e.defect {
		e.snapshot, err = parseSnapshot(r)
	}
	rec.mu.Lock()
	defer rec.mu.Unlock()
	if rec.ends == nil {
		rec.ends = Offsets{}
	}
	rec.events, rec.ends[e.Partition], rec.err = append(rec.events, e), e.offset+1, cmp.Or(rec.err, err)
}

// Ends returns the offset after the last event of each partition that holds any.
func (rec *Record) Ends() Offsets {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return maps.Clone(rec.ends)
}

// Remove notes that topics have lost every event so far. The copies stood at stored
// just before, and need not have the events from there on. It returns how many those are.
func (rec *Record) Remove(stored Offsets, topics ...string) (excused int) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	for i := range rec.events {
		if e := &rec.events[i]; !e.removed && slices.Contains(topics, e.Topic) {
			if e.removed, e.excused = true, e.offset >= stored[e.Partition]; e.excused {
				excused++
			}
		}
	}
	maps.DeleteFunc(rec.ends, func(p Partition, _ int64) bool { return slices.Contains(topics, p.Topic) })
	return excused
}

func (rec *Record) all() ([]event, error) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return slices.Clone(rec.events), rec.err
}

func parseSnapshot(r *kgo.Record) (snapshot, error) {
	var v struct {
		Name, LegalName, Status string
		IsArchived              bool
		ReplicaVersion, Version int64
		LastEventAt             time.Time
	}
	err := json.Unmarshal(r.Value, &v)
	switch r.Topic {
	case Developers: // the load gives a lower version no time that would win
		return snapshot{v.Name, fmt.Sprint(v.Name, "|", v.LegalName, "|", v.Status, "|", v.Version), v.Version}, err
	case Regions:
		v.ReplicaVersion = v.LastEventAt.Unix()
	}
	return snapshot{v.Name, fmt.Sprint(v.Name, "|", v.IsArchived, "|", v.ReplicaVersion), v.ReplicaVersion}, err
}
