package part

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Kind is a sort of record that get can read.
type Kind struct {
	Name string
	// Stream is the one that writes them.
	Stream string
	Read   func(ctx context.Context, ids []string) (Listing, error)
}

// Listing has an entry for each id that was asked for, in order.
type Listing struct {
	Header  []any
	Entries []Entry
}

// Entry is one record, for scripts and for people.
type Entry struct {
	ID    string
	JSON  jsontext.Value // nil if the record was not found
	Cells []any
}

// NewEntry returns the entry of a record that marshals as JSON.
func NewEntry(record any, cells ...any) (Entry, error) {
	text, err := json.Marshal(record, jsontext.AllowInvalidUTF8(true))
	return Entry{JSON: text, Cells: cells}, err
}

// Lookup reads records of type R by ids of type ID.
type Lookup[ID comparable, R any] struct {
	Name   string // of the kind
	Header []any
	Parse  func(string) (ID, error)
	Find   func(context.Context, ...ID) ([]R, error)
	ID     func(R) ID
	Entry  func(R) (Entry, error)
}

// Kind returns the Kind that reads through l.
func (l Lookup[ID, R]) Kind(stream string) Kind {
	return Kind{Name: l.Name, Stream: stream, Read: l.Read}
}

// Read parses the ids and finds their records.
func (l Lookup[ID, R]) Read(ctx context.Context, texts []string) (Listing, error) {
	ids := make([]ID, len(texts))
	for i, text := range texts {
		id, err := l.Parse(text)
		if err != nil {
			return Listing{}, fmt.Errorf("%q is not the id of a %s", text, l.Name)
		}
		ids[i] = id
	}
	records, err := l.Find(ctx, ids...)
	if err != nil {
		return Listing{}, err
	}
	found := make(map[ID]Entry, len(records))
	for _, r := range records {
		entry, err := l.Entry(r)
		if err != nil {
			return Listing{}, err
		}
		found[l.ID(r)] = entry
	}
	entries := make([]Entry, len(ids))
	for i, id := range ids {
		entries[i] = found[id]
		entries[i].ID = fmt.Sprint(id)
	}
	return Listing{Header: l.Header, Entries: entries}, nil
}

// OrDash shows an absent value as a dash.
func OrDash[T any](value *T) string {
	if value == nil {
		return "-"
	}
	return fmt.Sprint(*value)
}
