package replica

import (
	"context"
	"fmt"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
)

// Warning names those of tables that only this server holds, if it has replicas. It is empty if
// all is well.
func Warning(ctx context.Context, db *database.DB, tables ...string) (string, error) {
	found, err := catalog.Describe(ctx, db, tables...)
	if err != nil {
		return "", err
	}
	var local []string
	for _, name := range tables {
		if !found[name].Replicated() && !found[name].SameOnEveryServer() {
			local = append(local, name)
		}
	}
	if len(local) == 0 {
		return "", nil
	}
	// A Replicated database is listed as a cluster too. The user of one server need not see clusters.
	clusters, err := database.Values[string](ctx, db, "SELECT cluster FROM system.clusters GROUP BY cluster, shard_num HAVING count() > 1 AND max(is_local)")
	if err != nil && !database.HasCode(err, database.CodeAccessDenied) {
		return "", err
	}
	if len(clusters) == 0 && db.Hosts == 1 {
		return "", nil
	}
	return fmt.Sprintf("this server has replicas, but they will not get the rows of %s, whose engine is not replicated: %s",
		strings.Join(local, ", "), catalog.HowToReplicate), nil
}
