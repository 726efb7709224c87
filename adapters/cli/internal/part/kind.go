package part

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Kind is a sort of record that get can read.
type Kind struct {
	Name   string
	Store  *Store
	Header []any
	// Read returns an entry for each id, in order.
	Read func(ctx context.Context, ids []string) ([]Entry, error)
}

// Entry is one record, for scripts and for people.
type Entry struct {
	ID    string
	JSON  jsontext.Value // nil if the record was not found
	Cells []any
	// Header replaces the Kind's, if the columns are known only once a record is read.
	Header []any
}

// NewEntry returns the entry of a record that marshals as JSON.
func NewEntry(record any, cells ...any) (Entry, error) {
	text, err := json.Marshal(record, jsontext.AllowInvalidUTF8(true))
	return Entry{JSON: text, Cells: cells}, err
}

// Lookup reads records of type R by ids of type ID.
type Lookup[ID comparable, R any] struct {
	Parse func(string) (ID, error)
	Find  func(context.Context, ...ID) ([]R, error)
	ID    func(R) ID
	Entry func(R) (Entry, error)
}

// Kind returns the Kind that reads through l.
func (l Lookup[ID, R]) Kind(name string, store *Store, header ...any) Kind {
	return Kind{Name: name, Store: store, Header: header, Read: func(ctx context.Context, texts []string) ([]Entry, error) {
		ids := make([]ID, len(texts))
		for i, text := range texts {
			id, err := l.Parse(text)
			if err != nil {
				return nil, fmt.Errorf("%q is not the id of a %s", text, name)
			}
			ids[i] = id
		}
		return l.read(ctx, ids)
	}}
}

func (l Lookup[ID, R]) read(ctx context.Context, ids []ID) ([]Entry, error) {
	records, err := l.Find(ctx, ids...)
	if err != nil {
		return nil, err
	}
	found := make(map[ID]Entry, len(records))
	for _, r := range records {
		entry, err := l.Entry(r)
		if err != nil {
			return nil, err
		}
		found[l.ID(r)] = entry
	}
	entries := make([]Entry, len(ids))
	for i, id := range ids {
		entries[i] = found[id]
		entries[i].ID = fmt.Sprint(id)
	}
	return entries, nil
}

// OrDash shows an absent value as a dash.
func OrDash[T any](value *T) string {
	if value == nil {
		return "-"
	}
	return fmt.Sprint(*value)
}
