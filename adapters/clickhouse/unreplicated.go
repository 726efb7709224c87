package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

const howToReplicate = `see "From one server to replicas" in docs/clusters.md`

// checkReplicated refuses a table of one server where the configuration promises more: the
// server would ignore a quorum. Its error follows the table's name. A shard may have no replica.
func (db *DB) checkReplicated(t storedTable) error {
	switch {
	case t.replicated():
	case db.config.Quorum > 1:
		return fmt.Errorf("is not replicated, so no insert can have the quorum of %d: %s", db.config.Quorum, howToReplicate)
	case db.config.Cluster != "" && !t.distributed():
		return fmt.Errorf("is not replicated, so the rest of the cluster %s would not get its rows: %s", db.config.Cluster, howToReplicate)
	}
	return nil
}

// ReplicationWarning names the tables that only this server holds, if it has replicas. It is
// empty if all is well.
func (t *Table[R]) ReplicationWarning(ctx context.Context) (string, error) {
	warning, err := t.replicationWarning(ctx)
	return warning, t.wrap("check", err)
}

func (t *Table[R]) replicationWarning(ctx context.Context) (string, error) {
	names := []string{t.spec.Name, positionsTable, ledgerTable}
	tables, err := t.db.describe(ctx, names...)
	if err != nil {
		return "", err
	}
	plain := slices.DeleteFunc(names, func(name string) bool { return tables[name].replicated() || tables[name].sameOnEveryServer() })
	if len(plain) == 0 {
		return "", nil
	}
	// A Replicated database is listed as a cluster too.
	clusters, err := values[string](ctx, t.db, "SELECT cluster FROM system.clusters GROUP BY cluster, shard_num HAVING count() > 1 AND max(is_local)")
	if err != nil && !hasCode(err, codeAccessDenied) {
		return "", err
	}
	if len(clusters) == 0 && t.db.hosts == 1 {
		return "", nil
	}
	return fmt.Sprintf("this server has replicas, but they will not get the rows of %s, whose engine is not replicated: %s",
		strings.Join(plain, ", "), howToReplicate), nil
}
