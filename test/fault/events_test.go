package fault

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/test/fault/oracle"
)

const (
	// Projects live in the first cities, of which each region has as many.
	projectCities, projectRegions = 20, 5
	busyRecords                   = 500
	refusedName                   = "Refused by a constraint"
)

var epoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func regionOf(city int) int { return 1 + city%projectRegions }

type recordID struct {
	topic string
	id    int
}

// state is the latest snapshot that was made of a record.
type state struct {
	name    string
	version int
	record  *kgo.Record
}

// events makes the mix. Many records are written only once, since a later update
// would hide that an event was lost.
type events struct {
	random *rand.Rand
	states map[recordID]state
	recent []*kgo.Record
	made   int
	// fresh is the last record that was created for a single event.
	fresh recordID
}

func newEvents(random *rand.Rand) *events {
	return &events{random: random, states: map[recordID]state{}, fresh: recordID{oracle.Cities, busyRecords}}
}

// places returns the records that projects need.
func (e *events) places() []*kgo.Record {
	records := []*kgo.Record{e.update(recordID{oracle.Countries, 1}, true)}
	for id := 1; id <= projectCities; id++ {
		records = append(records, e.update(recordID{oracle.Cities, id}, true), e.update(recordID{oracle.Regions, regionOf(id)}, true))
	}
	return records
}

func (e *events) next() *kgo.Record {
	r := e.choose()
	e.recent = append(e.recent[max(0, len(e.recent)-1000):], new(*r))
	return r
}

func (e *events) choose() *kgo.Record {
	topic := []string{oracle.Cities, oracle.Developers}[e.random.IntN(2)]
	switch n := e.random.IntN(1000); {
	case n < 300:
		e.fresh = recordID{topic, e.fresh.id + 1}
		return e.update(e.fresh, true)
	case n < 380 && len(e.recent) > 0:
		return new(*e.recent[e.random.IntN(len(e.recent))]) // a duplicate
	case n < 420:
		return e.stale(e.fresh)
	case n < 460:
		return e.stale(recordID{topic, 1 + e.random.IntN(busyRecords)})
	case n < 470:
		return e.defect(topic)
	case n < 490:
		return e.update(recordID{oracle.Cities, 1 + e.random.IntN(projectCities)}, true)
	case n < 493:
		return e.update(recordID{oracle.Regions, 1 + e.random.IntN(projectRegions)}, true)
	case n < 550:
		topic = []string{oracle.Countries, oracle.Regions, oracle.Currencies}[e.random.IntN(3)]
	}
	return e.update(recordID{topic, 1 + e.random.IntN(busyRecords)}, e.random.IntN(3) == 0)
}

func (e *events) update(r recordID, rename bool) *kgo.Record {
	s := e.states[r]
	if s.version += 2 + e.random.IntN(3); rename || s.name == "" {
		s.name = fmt.Sprintf("Имя %d-%d", r.id, s.version)
	}
	s.record = e.snapshot(r, s)
	e.states[r] = s
	return new(*s.record)
}

// resync returns the latest snapshot of every record of some topics, as new messages.
func (e *events) resync(topics ...string) (records []*kgo.Record) {
	for id, s := range e.states {
		if slices.Contains(topics, id.topic) {
			r := *s.record
			r.Headers = append([]kgo.RecordHeader{{Key: "MessageId", Value: []byte(uuid.NewString())}}, r.Headers[1:]...)
			records = append(records, &r)
		}
	}
	return records
}

func (e *events) stale(r recordID) *kgo.Record {
	if e.states[r].version == 0 {
		return e.update(r, true)
	}
	return e.snapshot(r, state{name: "Stale", version: e.states[r].version - 1})
}

// defect is for a record of its own: a refused snapshot that its batch supersedes
// would rightly be no dead letter.
func (e *events) defect(topic string) *kgo.Record {
	name := []string{"", refusedName, "Cut short"}[e.random.IntN(3)]
	r := e.snapshot(recordID{topic, 1e9 + e.made}, state{name: name, version: 1})
	if name == "Cut short" {
		r.Value = r.Value[:len(r.Value)/2]
	}
	r.Headers = append(r.Headers, kgo.RecordHeader{Key: oracle.DefectHeader, Value: []byte("yes")})
	return r
}

func (e *events) snapshot(r recordID, s state) *kgo.Record {
	e.made++
	key, at := fmt.Sprint(r.id), epoch.Add(time.Duration(s.version)*time.Second).Format(time.RFC3339)
	archived := r.id > projectCities && e.random.IntN(10) == 0
	fields := fmt.Sprintf(`"Id":%d,"IsArchived":%t,"ReplicaVersion":%d,"LastEventAt":%q,"CountryId":1,"RegionId":%d`, r.id, archived, s.version, at, regionOf(r.id))
	if r.topic == oracle.Developers {
		key = guid(r.id)
		fields = fmt.Sprintf(`"Id":%q,"Version":%d,"Status":%q,"LegalName":%s`, key, s.version,
			[]string{"Draft", "Published", "Hidden"}[s.version%3], []string{"null", `"ООО"`}[s.version%2])
	}
	return &kgo.Record{Topic: r.topic, Key: []byte(key), Value: fmt.Appendf(nil, `{"Name":%q,%s}`, s.name, fields), Headers: []kgo.RecordHeader{
		{Key: "MessageId", Value: []byte(guid(e.made))}, {Key: "CreatedAt", Value: []byte(at)},
	}}
}

func guid(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }
