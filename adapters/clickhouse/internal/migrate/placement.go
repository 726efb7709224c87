package migrate

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
)

// placement says on which servers a migration makes its tables. The zero value is this one alone.
type placement struct {
	cluster string
	// replicatedDatabase hands each statement to its replicas by itself.
	replicatedDatabase bool
}

// place returns where the database's tables belong, and whether this server has the database.
func place(ctx context.Context, db *database.DB) (p placement, exists bool, err error) {
	engines, err := database.Values[string](ctx, db, "SELECT engine FROM system.databases WHERE name = "+sqltext.Name(db.Name))
	if err != nil {
		return placement{}, false, err
	}
	if slices.Contains(engines, "Replicated") {
		return placement{replicatedDatabase: true}, true, nil
	}
	return placement{cluster: db.Cluster}, len(engines) > 0, nil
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

func (p placement) createDatabaseSQL(db *database.DB) string {
	return "CREATE DATABASE IF NOT EXISTS " + sqltext.Quote(db.Name) + p.onCluster()
}

func (p placement) createTableSQL(db *database.DB, name, ddl string) string {
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s%s\n%s\nCOMMENT '%s'",
		db.Qualify(name), p.onCluster(), p.replicate(strings.Trim(ddl, "; \t\r\n")), marker)
}
