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

	messageIDHeader, timeHeader = "MessageId", "CreatedAt"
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
	at      time.Time
	record  *kgo.Record
	// replaced is the snapshot before, and replacedIn the era in which that one was sent.
	replaced        *kgo.Record
	era, replacedIn int
}

// events makes the mix. Many records are written only once, since a later update
// would hide that an event was lost.
type events struct {
	random *rand.Rand
	states map[recordID]state
	recent []*kgo.Record
	made   int
	// era counts the calls of forget.
	era int
	// fresh is the last record that was created for a single event.
	fresh recordID
}

func newEvents(random *rand.Rand) *events {
	return &events{random: random, states: map[recordID]state{}, fresh: recordID{oracle.Cities, busyRecords}}
}

// forget ends the resends of the events so far. Once an original is gone, nobody can
// tell its resend from a producer that has started its versions again.
func (e *events) forget() {
	e.recent = nil
	e.era++
}

// places returns the records that projects need.
func (e *events) places() []*kgo.Record {
	records := []*kgo.Record{e.update(recordID{oracle.Countries, 1}, true)}
	for id := 1; id <= projectCities; id++ {
		records = append(records, e.update(recordID{oracle.Cities, id}, true), e.update(recordID{oracle.Regions, regionOf(id)}, true))
	}
	return records
}

func (e *events) next() []*kgo.Record {
	records := e.choose()
	for _, r := range records {
		e.recent = append(e.recent[max(0, len(e.recent)-1000):], new(*r))
	}
	return records
}

func (e *events) choose() []*kgo.Record {
	topic := []string{oracle.Cities, oracle.Developers}[e.random.IntN(2)]
	one := func(r *kgo.Record) []*kgo.Record { return []*kgo.Record{r} }
	switch n := e.random.IntN(1000); {
	case n < 300:
		e.fresh = recordID{topic, e.fresh.id + 1}
		return one(e.update(e.fresh, true))
	case n < 380 && len(e.recent) > 0:
		return one(e.resend(e.recent[e.random.IntN(len(e.recent))]))
	case n < 420:
		return e.stale(e.fresh)
	case n < 460:
		return e.stale(recordID{topic, 1 + e.random.IntN(busyRecords)})
	case n < 470:
		return one(e.defect(topic))
	case n < 490:
		return one(e.update(recordID{oracle.Cities, 1 + e.random.IntN(projectCities)}, true))
	case n < 493:
		return one(e.update(recordID{oracle.Regions, 1 + e.random.IntN(projectRegions)}, true))
	case n < 550:
		topic = []string{oracle.Countries, oracle.Regions, oracle.Currencies}[e.random.IntN(3)]
	case n < 580:
		return one(e.update(e.fresh, true))
	}
	return one(e.update(recordID{topic, 1 + e.random.IntN(busyRecords)}, e.random.IntN(3) == 0))
}

func (e *events) update(r recordID, rename bool) *kgo.Record {
	s := e.states[r]
	s.version += 2 + e.random.IntN(3)
	if rename || s.name == "" {
		s.name = fmt.Sprintf("Имя %d-%d", r.id, s.version)
	}
	s.at = e.clock(s.at)
	s.replaced = s.record
	s.replacedIn = s.era
	s.era = e.era
	s.record = e.snapshot(r, s)
	if s.replaced != nil && e.random.IntN(10) == 0 {
		s.record = withHeader(s.record, messageIDHeader, oracle.Header(s.replaced, messageIDHeader))
	}
	e.states[r] = s
	return new(*s.record)
}

// clock returns the time of a record's next version. Most are right, so that the
// consumer's path without a look-up is taken too.
func (e *events) clock(last time.Time) time.Time {
	switch n := e.random.IntN(200); {
	case n == 0:
		return time.Now().Add(time.Duration(1+e.random.IntN(1000)) * time.Millisecond)
	case n <= 10 && !last.IsZero():
		return last
	case n <= 30 && !last.IsZero():
		return last.Add(-time.Duration(1 + e.random.Int64N(int64(time.Hour))))
	}
	return time.Now()
}

// resend returns an event again: unchanged, as a new message, or without its time.
func (e *events) resend(r *kgo.Record) *kgo.Record {
	switch e.random.IntN(4) {
	case 0:
		return withHeader(r, messageIDHeader, uuid.NewString())
	case 1:
		return withHeader(r, timeHeader, "")
	}
	return new(*r)
}

// withHeader returns a copy of r with another value of a header, or without it if value is empty.
func withHeader(r *kgo.Record, name, value string) *kgo.Record {
	r = new(*r)
	r.Headers = slices.DeleteFunc(slices.Clone(r.Headers), func(h kgo.RecordHeader) bool { return h.Key == name })
	if value != "" {
		r.Headers = append(r.Headers, kgo.RecordHeader{Key: name, Value: []byte(value)})
	}
	return r
}

// resync returns the latest snapshot of every record of some topics, as new messages.
func (e *events) resync(topics ...string) (records []*kgo.Record) {
	for id, s := range e.states {
		if slices.Contains(topics, id.topic) {
			records = append(records, withHeader(s.record, messageIDHeader, uuid.NewString()))
		}
	}
	return records
}

// stale resends the snapshot that a record's latest has replaced. It first updates a record that has none.
func (e *events) stale(r recordID) (records []*kgo.Record) {
	for s := e.states[r]; s.replaced == nil || s.replacedIn != e.era; s = e.states[r] {
		records = append(records, e.update(r, true))
	}
	return append(records, e.resend(e.states[r].replaced))
}

// defect is for a record of its own: a refused snapshot that its batch supersedes
// would rightly be no dead letter.
func (e *events) defect(topic string) *kgo.Record {
	name := []string{"", refusedName, "Cut short"}[e.random.IntN(3)]
	r := e.snapshot(recordID{topic, 1e9 + e.made}, state{name: name, version: 1, at: time.Now()})
	if name == "Cut short" {
		r.Value = r.Value[:len(r.Value)/2]
	}
	r.Headers = append(r.Headers, kgo.RecordHeader{Key: oracle.DefectHeader, Value: []byte("yes")})
	return r
}

func (e *events) snapshot(r recordID, s state) *kgo.Record {
	e.made++
	key := fmt.Sprint(r.id)
	regionVersion := epoch.Add(time.Duration(s.version) * time.Second).Format(time.RFC3339)
	archived := r.id > projectCities && e.random.IntN(10) == 0
	fields := fmt.Sprintf(`"Id":%d,"IsArchived":%t,"ReplicaVersion":%d,"LastEventAt":%q,"CountryId":1,"RegionId":%d`, r.id, archived, s.version, regionVersion, regionOf(r.id))
	if r.topic == oracle.Developers {
		key = guid(r.id)
		fields = fmt.Sprintf(`"Id":%q,"Version":%d,"Status":%q,"LegalName":%s`, key, s.version,
			[]string{"Draft", "Published", "Hidden"}[s.version%3], []string{"null", `"ООО"`}[s.version%2])
		for n := 1; n <= oracle.SpareFields; n++ {
			fields += fmt.Sprintf(`,%q:%d`, oracle.SpareField(n), s.version+n)
		}
	}
	return &kgo.Record{Topic: r.topic, Key: []byte(key), Value: fmt.Appendf(nil, `{"Name":%q,%s}`, s.name, fields), Headers: []kgo.RecordHeader{
		{Key: messageIDHeader, Value: []byte(guid(e.made))}, {Key: timeHeader, Value: []byte(s.at.UTC().Format(time.RFC3339Nano))},
	}}
}

func guid(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }
