package catalog

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
)

// CheckSharding makes sure that all the rows with one value of the UUID column key go to one shard.
func (t Table) CheckSharding(ctx context.Context, db *database.DB, key string) error {
	if !t.Distributed() {
		return nil
	}
	unfit := t.Unfitf("is sharded by %s, so an entity's rows could lie on several shards, where no merge replaces the older: "+
		"shard it by its key alone, as in cityHash64(%s)", cmp.Or(t.shardingKey, "nothing"), key)
	if !strings.Contains(t.shardingKey, key) {
		return unfit
	}
	// Given one key many times, and no other column, the expression must have one value.
	shards, err := database.Values[int64](ctx, db, fmt.Sprintf(
		"SELECT uniqExact(%s) FROM (SELECT materialize(toUUID(%s)) AS %s FROM numbers(100))",
		t.shardingKey, sqltext.UUID(uuid.Max), sqltext.Quote(key)))
	switch {
	case database.HasCode(err, database.CodeUnknownIdentifier):
		return unfit
	case err != nil:
		return err
	case !slices.Equal(shards, []int64{1}):
		return unfit
	}
	return nil
}

// CheckShardReplicas refuses a Distributed table whose shards have replicas that do not replicate:
// a read would go to any of them, and nothing would give one the rows that it lacks.
func (t Table) CheckShardReplicas(ctx context.Context, db *database.DB) error {
	if !t.Distributed() || t.Engine.family() != t.Engine.Name {
		return nil
	}
	cluster := sqltext.Unquote(t.Cluster)
	replicas, err := database.Value[int64](ctx, db, "SELECT max(replica_num) FROM system.clusters WHERE cluster = "+expandSQL(cluster))
	switch {
	case database.HasCode(err, database.CodeAccessDenied):
		return t.Unfitf("is Distributed over tables that are not replicated, so this user must see whether a shard has replicas: " +
			"grant it SELECT ON system.clusters and SELECT ON system.macros")
	case err != nil:
		return err
	case replicas > 1:
		return t.Unfitf("is Distributed over %s.%s, which is not replicated, though a shard of the cluster %s has %d replicas, "+
			"so a read could reach one that lacks rows: make it a ReplicatedReplacingMergeTree", t.Storage.Database, t.Storage.Table, cluster, replicas)
	}
	return nil
}

var macro = regexp.MustCompile(`\{(\w+)\}`)

// expandSQL returns an expression for name with the server's values in place of its macros.
func expandSQL(name string) string {
	expression := sqltext.Text(name)
	for _, match := range macro.FindAllStringSubmatch(name, -1) {
		expression = fmt.Sprintf("replaceAll(%s, %s, getMacro(%s))", expression, sqltext.Literal(match[0]), sqltext.Literal(match[1]))
	}
	return expression
}
