package positions

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Table holds the positions of all a database's dimensions. The row that was inserted last wins,
// so a position can also be lowered.
var Table = catalog.SharedTable{
	Name: "pinsync_positions",
	Columns: `(
    DimensionTable String,
    ConsumerGroup String,
    SourceTopic String,
    SourceTopicId UUID,
    SourcePartition Int32,
    NextOffset Int64,
    SavedAt DateTime('UTC') DEFAULT now()
)`,
	Row: reflect.TypeFor[row](),
	Key: "DimensionTable, ConsumerGroup, SourceTopic, SourceTopicId, SourcePartition",
}

type row struct {
	DimensionTable  string
	ConsumerGroup   string
	SourceTopic     string
	SourceTopicID   uuid.UUID `ch:"SourceTopicId"`
	SourcePartition int32
	NextOffset      int64
}

func (r row) partition() event.Partition {
	return event.Partition{Topic: r.SourceTopic, TopicID: r.SourceTopicID, Index: r.SourcePartition}
}

// label names the rows that a position vouches for. It is stored in DimensionTable, as in
// dim_building/UUID/lost-2/at-SERVER/in-SHARD, where all but the name may be missing.
type label struct {
	table string
	// tableID is set for a declared table, which may be dropped and made again at any time.
	tableID uuid.UUID
	// lostParts is how many parts the replicas have given up. Each starts the positions afresh.
	lostParts int64
	// server took the rows. It is empty if every server that has the positions has the rows too.
	server string
	// shard stands for the servers that replicate those rows. It is empty if the table is not replicated.
	shard string
}

const shardPrefix = "/in-"

func shardOf(keeperPath string) string {
	if keeperPath == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(keeperPath))
	return hex.EncodeToString(sum[:8])
}

func (l label) String() string {
	if l.server == "" {
		return l.withoutServer()
	}
	if l.shard == "" {
		return l.withoutShard()
	}
	return l.withoutShard() + shardPrefix + l.shard
}

func (l label) withoutShard() string { return l.withoutServer() + "/at-" + l.server }

// isOwn reports whether r was saved on the server of l.
func (l label) isOwn(r row) bool {
	return r.DimensionTable == l.String() || r.DimensionTable == l.withoutShard()
}

// inShard returns those of saved whose rows can reach the server of l. One that names no shard
// counts until its server has saved one that does.
func (l label) inShard(saved []row) []row {
	type saver struct {
		label     string
		partition event.Partition
	}
	replaced := map[saver]bool{}
	for _, r := range saved {
		if server, _, named := strings.Cut(r.DimensionTable, shardPrefix); named && l.shard != "" {
			replaced[saver{server, r.partition()}] = true
		}
	}
	return slices.DeleteFunc(saved, func(r row) bool {
		_, shard, named := strings.Cut(r.DimensionTable, shardPrefix)
		return named && shard != l.shard || replaced[saver{r.DimensionTable, r.partition()}]
	})
}

func (l label) withoutServer() string {
	text := l.table
	if l.tableID != uuid.Nil {
		text += "/" + l.tableID.String()
	}
	if l.lostParts > 0 {
		text += fmt.Sprint("/lost-", l.lostParts)
	}
	return text
}

// among returns what each server of its shard has saved of a group for the table of l.
func (l label) among(all []row, group string) []row {
	table := l.withoutServer()
	var saved []row
	for _, r := range all {
		if r.ConsumerGroup == group && (r.DimensionTable == table || strings.HasPrefix(r.DimensionTable, table+"/at-")) {
			saved = append(saved, r)
		}
	}
	return l.inShard(saved)
}

// readRows returns the last row of each key that groups have. Once merged, the rows of two servers have no order.
func readRows(ctx context.Context, db *database.DB, groups ...string) ([]row, error) {
	return database.Query[row](ctx, db, fmt.Sprintf("SELECT %[1]s, argMax(NextOffset, _block_number) FROM %[2]s WHERE ConsumerGroup IN (%[3]s) GROUP BY %[1]s",
		Table.Key, db.Qualify(Table.Name), sqltext.Texts(groups)))
}

// HasDropped reports whether there are positions of a table that no longer exists.
func HasDropped(ctx context.Context, db *database.DB, table string) (bool, error) {
	groups, err := database.Values[string](ctx, db, "SELECT ConsumerGroup "+fromDropped(db, table)+" LIMIT 1")
	return len(groups) > 0, err
}

// ResetDroppedSQL returns a statement that sets the positions of a table to 0, unless it exists.
func ResetDroppedSQL(db *database.DB, table string) string {
	return fmt.Sprintf("INSERT INTO %[1]s (%[2]s, NextOffset)\nSELECT DISTINCT %[2]s, 0\n%[3]s",
		db.Qualify(Table.Name), Table.Key, fromDropped(db, table))
}

func fromDropped(db *database.DB, table string) string {
	return fmt.Sprintf("FROM %s\nWHERE splitByChar('/', DimensionTable)[1] = %[2]s AND %[2]s NOT IN (SELECT name FROM system.tables WHERE database = %[3]s)",
		db.Qualify(Table.Name), sqltext.Name(table), sqltext.Name(db.Name))
}
