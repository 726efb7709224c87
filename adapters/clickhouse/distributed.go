package clickhouse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// distribution is the arguments of a Distributed engine. The cluster and the key are SQL, as
// the server wrote them.
type distribution struct{ cluster, shardingKey string }

func (t storedTable) distributed() bool { return t.distribution.cluster != "" }

func (t storedTable) replicated() bool { return strings.HasPrefix(t.Engine, "Replicated") }

// sameOnEveryServer is true of a Distributed table, and of one in ClickHouse Cloud's shared storage.
func (t storedTable) sameOnEveryServer() bool {
	return t.distributed() || strings.HasPrefix(t.Engine, "Shared")
}

// everyReplica returns a system table with the rows of each server that a read of t may reach.
func (t storedTable) everyReplica(system string) string {
	if !t.distributed() {
		return system
	}
	return "clusterAllReplicas(" + t.distribution.cluster + ", " + system + ")"
}

// followDistribution gives a Distributed table the engine and the key of the table behind it,
// which must be on this server too. Its error follows the table's name.
func (db *DB) followDistribution(ctx context.Context, t storedTable) (storedTable, error) {
	arguments, distributed := strings.CutPrefix(t.Engine, "Distributed(")
	if !distributed {
		return t, nil
	}
	list := append(splitList(arguments), "", "", "")
	t.distribution = distribution{cluster: list[0], shardingKey: list[3]}
	t.storage = tableName{cmp.Or(strings.Trim(list[1], "'"), db.name), strings.Trim(list[2], "'")}
	behind, err := query[struct{ Engine, SortingKey string }](ctx, db, "SELECT engine_full, sorting_key FROM system.tables WHERE "+t.storage.condition())
	switch {
	case err != nil:
		return t, fmt.Errorf("is Distributed, and the table behind it could not be read: %w", err)
	case len(behind) == 0:
		return t, fmt.Errorf("is Distributed over %s.%s, which this server lacks or hides: connect to a server of a shard, and grant SELECT on it",
			t.storage.Database, t.storage.Name)
	}
	t.Engine, t.SortingKey = behind[0].Engine, behind[0].SortingKey
	return t, nil
}

// checkSharding makes sure that all the rows of an entity go to one shard. It returns the
// reason why not, which follows the table's name, or else an error of the server.
func (db *DB) checkSharding(ctx context.Context, t storedTable, key string) (unfit, err error) {
	if !t.distributed() {
		return nil, nil
	}
	expression := t.distribution.shardingKey
	unfit = fmt.Errorf("is sharded by %s, so an entity's rows could lie on several shards, where no merge replaces the older: "+
		"shard it by its key alone, as in cityHash64(%s)", cmp.Or(expression, "nothing"), key)
	if !strings.Contains(expression, key) {
		return unfit, nil
	}
	// Given one key many times, and no other column, the expression must have one value.
	shards, err := values[int64](ctx, db, fmt.Sprintf(
		"SELECT uniqExact(%s) FROM (SELECT materialize(toUUID(%s)) AS %s FROM numbers(100))",
		expression, keyLiteral(uuid.Max), quote(key)))
	if hasCode(err, codeUnknownIdentifier) || err == nil && !slices.Equal(shards, []int64{1}) {
		return unfit, nil
	}
	return nil, err
}
