package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// CheckMerges makes sure that a merge keeps, whole, the row of each entity that a read would return.
// An empty roles.ID leaves the sorting key unchecked.
func (t Table) CheckMerges(roles dimension.Roles) error {
	fault := t.engineFault(roles.Time, roles.Version)
	if fault == "" && roles.ID != "" && !slices.Contains(t.SortingKey, roles.ID) {
		fault = t.orderedBy() + ", so a merge could replace one entity by another"
	}
	if fault != "" {
		return t.Unfitf("must be a ReplacingMergeTree(%s) or ReplacingMergeTree(%s), ordered by %s or a key that holds it, but %s",
			roles.Time, roles.Version, cmp.Or(roles.ID, "its UUID id"), fault)
	}
	return t.checkTTL()
}

// checkShared makes sure that a merge keeps, for each key, the row with the greatest version or, if
// version is empty, the one inserted last.
func (t Table) checkShared(version string, key []string) error {
	fault := t.engineFault(version)
	if fault == "" && !slices.Equal(t.SortingKey, key) {
		fault = t.orderedBy()
	}
	if fault == "" {
		return t.checkTTL()
	}
	engine := "ReplacingMergeTree(" + version + ")"
	if version == "" {
		engine = "ReplacingMergeTree with no version column,"
	}
	return t.Unfitf("must be a %s ordered by %s, but %s", engine, strings.Join(key, ", "), fault)
}

func (t Table) orderedBy() string {
	return "is ordered by " + cmp.Or(strings.Join(t.SortingKey, ", "), "nothing")
}

// engineFault returns "" for a ReplacingMergeTree that goes by one of versions.
func (t Table) engineFault(versions ...string) string {
	found := t.Engine.Version()
	switch {
	case t.Engine.Name == "":
		return "is a view"
	case !t.Engine.Replacing():
		return "has the engine " + t.Engine.Name
	case len(t.Engine.Arguments) > 1:
		return "has the is_deleted argument " + t.Engine.argument(1) + ", by which an entity's latest row is hidden or dropped: " +
			"leave the argument out, and filter on that column"
	case slices.Contains(versions, found):
		return ""
	case found == "":
		return "has no version column, so a merge would keep the row that was inserted last, even an older one"
	default:
		return "has the version column " + found + ", so a merge could keep another row than the latest"
	}
}

func (t Table) checkTTL() error {
	storage := t.Storage.Database + "." + t.Storage.Table
	for _, rule := range t.Engine.TTL {
		if !keepsRows(rule) {
			return t.Unfitf("has the TTL %s, which deletes rows, so that a current one is lost or an older one comes back: "+
				"run ALTER TABLE %s REMOVE TTL, or keep only the rules that move or recompress", rule, storage)
		}
	}
	if len(t.expiring) > 0 {
		return t.Unfitf("has a TTL on the column %s, which clears values that are still current: run ALTER TABLE %s MODIFY COLUMN %s REMOVE TTL",
			t.expiring[0], storage, sqltext.Quote(t.expiring[0]))
	}
	return nil
}
