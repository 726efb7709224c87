package ledger

import (
	"cmp"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// BookmarkAt returns the entry that says how far a partition of the dead-letter topic has been read.
func BookmarkAt(partition event.Partition, next int64) Entry {
	return Entry{Key: offsetKey(Bookmark, partition, 0), End: next}
}

// Straggle returns the entry of a run of unresolved letters. Its end is part of its key, so a
// process with an older view cannot shorten a run that another has recorded.
func Straggle(run event.Span) Entry {
	entry := Entry{Key: offsetKey(Straggler, run.Partition, run.From), End: run.To}
	entry.Version = run.To
	return entry
}

// Marks are the Bookmark and Straggler entries of a dead-letter topic. Every letter before the
// bookmark is resolved, or lies in a straggler.
type Marks []Entry

// Next returns the bookmark in a partition, or false if the copy has never read it.
func (m Marks) Next(partition event.Partition) (int64, bool) {
	i := slices.IndexFunc(m, func(e Entry) bool { return e.Kind == Bookmark && e.Span().Partition == partition })
	if i < 0 {
		return 0, false
	}
	return m[i].End, true
}

// Stragglers returns those of a partition. An earlier release's have no end, and are left out.
func (m Marks) Stragglers(partition event.Partition) []event.Span {
	var runs []event.Span
	for _, entry := range m {
		if run := entry.Span(); entry.Kind == Straggler && run.Partition == partition && run.From < run.To {
			runs = append(runs, run)
		}
	}
	return runs
}

// Open returns, in order, the offsets of a partition that may hold an unresolved letter, or did
// until they were removed.
func (m Marks) Open(bounds event.Span) []event.Span {
	next, known := m.Next(bounds.Partition)
	if !known {
		return []event.Span{bounds}
	}
	rest := bounds
	if next <= bounds.To { // Otherwise the broker has lost the log's tail, and uses its offsets again.
		rest.From = next
	}
	spans := append(m.Stragglers(bounds.Partition), rest)
	slices.SortFunc(spans, func(a, b event.Span) int { return cmp.Compare(a.From, b.From) })
	joined := spans[:1]
	for _, span := range spans[1:] {
		if last := &joined[len(joined)-1]; span.From <= last.To {
			last.To = max(last.To, span.To)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

// Orphans returns the stragglers in partitions that are not among bounds: their topic was deleted.
func (m Marks) Orphans(bounds []event.Span) []event.Span {
	var runs []event.Span
	for _, entry := range m {
		partition := entry.Span().Partition
		exists := slices.ContainsFunc(bounds, func(b event.Span) bool { return b.Partition == partition })
		if entry.Kind == Bookmark && !exists {
			runs = append(runs, m.Stragglers(partition)...)
		}
	}
	return runs
}

// Without returns the entries of m that others lacks.
func (m Marks) Without(others Marks) Marks {
	has := make(map[Entry]bool, len(others))
	for _, entry := range others {
		has[entry] = true
	}
	return slices.DeleteFunc(slices.Clone(m), func(e Entry) bool { return has[e] })
}

// Obsolete returns the keys of m that next does not use.
func (m Marks) Obsolete(next Marks) []Key {
	used := make(map[Key]bool, len(next))
	for _, entry := range next {
		used[entry.Key] = true
	}
	var keys []Key
	for _, entry := range m {
		if !used[entry.Key] {
			keys = append(keys, entry.Key)
		}
	}
	return keys
}
