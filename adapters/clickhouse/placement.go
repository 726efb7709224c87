package clickhouse

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

// placement says on which servers a migration makes its tables. The zero value is this one alone.
type placement struct {
	cluster string
	// replicatedDatabase hands each statement to its replicas by itself.
	replicatedDatabase bool
}

// place returns where the database's tables belong. Unless all of them exist here, it creates
// the database wherever that is missing.
func (db *DB) place(ctx context.Context, complete bool) (placement, error) {
	p := placement{cluster: db.config.Cluster}
	switch engine, err := db.engine(ctx); {
	case err != nil:
		return p, err
	case engine == "Replicated":
		return placement{replicatedDatabase: true}, nil
	case engine == "" || p.cluster != "" && !complete:
		return p, db.pool.Exec(ctx, db.createDatabaseSQL(p))
	}
	return p, nil
}

// engine returns that of the database, or "" if there is none.
func (db *DB) engine(ctx context.Context) (string, error) {
	engines, err := values[string](ctx, db, "SELECT engine FROM system.databases WHERE name = "+textLiteral(db.name))
	return strings.Join(engines, ""), err
}

// onCluster follows a name in a statement.
func (p placement) onCluster() string {
	if p.cluster == "" {
		return ""
	}
	return " ON CLUSTER '" + p.cluster + "'"
}

var plainEngine = regexp.MustCompile(`(?i:\bENGINE)\s*=?\s*ReplacingMergeTree(?:\s*\(([^)]*)\))?`)

// replicate gives a table's DDL a replicated engine, unless it is for one server. ON CLUSTER the
// path has no shard, so every server holds the whole table, and no UUID, so a new one can join.
func (p placement) replicate(ddl string) string {
	if p == (placement{}) {
		return ddl
	}
	return plainEngine.ReplaceAllStringFunc(ddl, func(engine string) string {
		var arguments []string
		if p.cluster != "" {
			arguments = []string{"'/clickhouse/pinsync/" + p.cluster + "/{database}/{table}'", "'{shard}-{replica}'"}
		}
		if own := strings.TrimSpace(plainEngine.FindStringSubmatch(engine)[1]); own != "" {
			arguments = append(arguments, own)
		}
		return "ENGINE = ReplicatedReplacingMergeTree(" + strings.Join(arguments, ", ") + ")"
	})
}

func (db *DB) createDatabaseSQL(p placement) string {
	return "CREATE DATABASE IF NOT EXISTS " + quote(db.name) + p.onCluster()
}

func (db *DB) createTableSQL(p placement, name, ddl string) string {
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s%s\n%s\nCOMMENT '%s'",
		db.qualify(name), p.onCluster(), p.replicate(strings.Trim(ddl, "; \t\r\n")), marker)
}
