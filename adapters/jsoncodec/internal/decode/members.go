package decode

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Member is a name and a value of an object, as they were sent.
type Member struct {
	Name  []byte
	Value jsontext.Value

	hash uint32
	// next is the place of the next member in its bucket, or 0.
	next int32
	// inner is the value as an Object, once a path has led through it.
	inner *Object
}

// members are those of an object, in a hash table by the spelling that all forms of a name share.
// So a field costs the same however many there are.
type members struct {
	list []Member
	// buckets hold the place of their first member, counting from 1, or 0.
	buckets []int32
}

// index fills the buckets, once the list is whole.
func (ms *members) index() {
	size := 2 * len(ms.list)
	ms.buckets = slices.Grow(ms.buckets[:0], size)[:size]
	clear(ms.buckets)
	for i := len(ms.list) - 1; i >= 0; i-- {
		m := &ms.list[i]
		m.hash = jsonpath.Hash(m.Name)
		first := ms.bucket(m.hash)
		m.next = *first
		*first = int32(i + 1) //nolint:gosec // A message is far smaller.
	}
}

func (ms *members) bucket(hash uint32) *int32 {
	const goldenRatio = 0x9e3779b9 // It spreads names that differ only in a number.
	return &ms.buckets[uint64(hash*goldenRatio)*uint64(len(ms.buckets))>>32]
}

// emptied returns the memory of ms for another object.
func (ms *members) emptied() members {
	clear(ms.list)
	return members{list: ms.list[:0], buckets: ms.buckets[:0]}
}

// Members returns the members in the order in which they were sent.
func (o *Object) Members() []Member { return slices.Clone(o.members.list) }

// Lookup returns the value of the member of this name, whatever the Mapping says. One that begins
// with a separator, such as a database's own _id, counts only if there is no other.
func (o *Object) Lookup(name string) jsontext.Value {
	if m := o.find(name); m != nil {
		return m.Value
	}
	return nil
}

func (o *Object) find(name string) *Member {
	if len(o.members.buckets) == 0 {
		return nil
	}
	var found, prefixed *Member
	hash := jsonpath.Hash(name)
	for place := *o.members.bucket(hash); place != 0; {
		m := &o.members.list[place-1]
		place = m.next
		switch {
		case m.hash != hash || !jsonpath.Matches(m.Name, name):
		case jsonpath.IsSeparator(m.Name[0]) != jsonpath.IsSeparator(name[0]):
			prefixed = m
		case found != nil && !bytes.Equal(found.Value, m.Value):
			o.Failf(event.CodeInvalidField, name, "is given twice, with different values")
			return nil
		default:
			found = m
		}
	}
	if found == nil {
		return prefixed
	}
	return found
}

// open returns m's value, which is an object or an array. It is scanned once, however many paths
// lead through it. An array's members are its elements, and have no names.
func (m *Member) open(name string) *Object {
	if m.inner != nil {
		return m.inner
	}
	m.inner = new(Object)
	if m.Value.Kind() == '{' {
		m.inner.parse(name, m.Value)
		return m.inner
	}
	for _, element := range scanElements(m.Value) {
		m.inner.members.list = append(m.inner.members.list, Member{Value: element})
	}
	return m.inner
}
