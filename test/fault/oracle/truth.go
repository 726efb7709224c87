package oracle

// truth is what the events say of one record.
type truth struct {
	// latest is the first snapshot of the highest version.
	latest snapshot
	// owed is the same among the events that no fault excuses, or zero.
	owed snapshot
	// excused are the snapshots that the copy may have, or lack.
	excused []snapshot
}

// truths holds them by topic and key.
type truths map[string]map[string]truth

func truthsOf(events []event) truths {
	all := truths{}
	for _, topic := range Sources {
		all[topic] = map[string]truth{}
	}
	for _, e := range events {
		if e.defect {
			continue
		}
		t := all[e.Topic][e.key]
		if e.version > t.latest.version {
			t.latest = e.snapshot
		}
		if e.excused {
			t.excused = append(t.excused, e.snapshot)
		} else if e.version > t.owed.version {
			t.owed = e.snapshot
		}
		all[e.Topic][e.key] = t
	}
	return all
}

// explain returns the snapshot that row is, if the copy may hold it. No row is "".
func (t truth) explain(row string) (snapshot, bool) {
	for _, s := range t.excused {
		if s.row == row && s.version >= t.owed.version {
			return s, true
		}
	}
	return t.owed, row == t.owed.row
}
