// Package registry keeps the definitions of a database's dimensions.
//
// ClickHouse has no transactions, but a table stores only the first of the inserts that carry one
// deduplication token, also across replicas. Those who race for a revision use the same token.
package registry

import (
	"context"
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/replica"
	"github.com/pin-chessboard/pinsync/adapters/internal/recordjson"
	"github.com/pin-chessboard/pinsync/domain/definition"
)

const (
	// visibleWithin is ample for a server to show a row whose token it has already taken.
	visibleWithin = 2 * time.Second
	pollInterval  = 50 * time.Millisecond

	// maxTokens is how often one revision can be stored and deleted while the table remembers it.
	maxTokens = 16
)

// Table keeps the last revision of each section. It sets how long tokens are remembered, since
// a plain table remembers none by default, and a server's configuration may say so of any.
var Table = catalog.SharedTable{
	Name: "pinsync_definitions",
	Columns: `(
    Section String,
    Revision Int64,
    Record String,
    DefinedAt DateTime('UTC') DEFAULT now()
)`,
	Row:      reflect.TypeFor[row](),
	Key:      "Section",
	Version:  "Revision",
	Settings: "non_replicated_deduplication_window = 1000, replicated_deduplication_window = 1000, replicated_deduplication_window_seconds = 604800",
}

type row struct {
	Section  string
	Revision int64
	// Record is a definition.Record as JSON.
	Record string
}

// Read returns the last revision of each section. On a replica it first waits for those that
// other replicas have stored.
func Read(ctx context.Context, db *database.DB) (definition.Records, error) {
	session := db.LazySession()
	defer session.End()
	return read(ctx, session)
}

func read(ctx context.Context, session database.Session) (definition.Records, error) {
	if err := catchUp(ctx, session); err != nil {
		return nil, err
	}
	texts, err := session.DB.Pool.Query(ctx, "SELECT argMax(Record, Revision) FROM "+session.Qualify(Table.Name)+" GROUP BY Section")
	if err != nil {
		return nil, err
	}
	var records definition.Records
	for _, text := range texts {
		record, err := recordjson.Unmarshal([]byte(text))
		if err != nil {
			return nil, fmt.Errorf("table %s has a Record that pinsync did not write: %w", Table.Name, err)
		}
		records = append(records, record)
	}
	slices.SortFunc(records, func(a, b definition.Record) int { return strings.Compare(a.Section, b.Section) })
	return records, nil
}

func catchUp(ctx context.Context, session database.Session) error {
	stored, err := catalog.DescribeEngine(ctx, session.DB, Table.Name)
	if err != nil {
		return err
	}
	replicas := replica.Of(stored)
	if _, err := replicas.Check(ctx, session); err != nil { // One without its Keeper is left, not waited for.
		return err
	}
	return replicas.CatchUp(ctx, session, session.Timeout)
}

// Define stores next if it follows its section's last revision, and no other does so first.
func Define(ctx context.Context, db *database.DB, next definition.Record) error {
	session, err := db.Session(ctx)
	if err != nil {
		return err
	}
	defer session.End()
	records, err := read(ctx, session)
	if err != nil {
		return err
	}
	last := records.Of(next.Section)
	if next.Revision != last.Revision+1 {
		return nil
	}
	text, err := recordjson.Marshal(next)
	if err != nil {
		return err
	}
	// A token outlives a row that is deleted or lost. All who find it so go on to the same next one.
	for attempt := range maxTokens {
		err := database.InsertOnce(ctx, session.DB, Table.Name, token(last, attempt), row{next.Section, next.Revision, string(text)})
		if err != nil {
			return err
		}
		stored, err := awaitRevision(ctx, session, next)
		if stored || err != nil {
			return err
		}
	}
	return fmt.Errorf("table %s does not show the rows that it is given: drop any row policy on it, or TRUNCATE it if it is empty", Table.Name)
}

// token is that of the revision after last. A section that starts again is a new copy, so only
// its first revision meets a used token.
func token(last definition.Record, attempt int) string {
	return fmt.Sprintf("%x-%s-%d-%d", sha256.Sum256([]byte(last.Section)), last.Copy, last.Revision, attempt)
}

// awaitRevision reports whether next's revision is stored, by whichever process.
func awaitRevision(ctx context.Context, session database.Session, next definition.Record) (bool, error) {
	deadline := time.Now().Add(visibleWithin)
	for {
		overdue := time.Now().After(deadline)
		records, err := read(ctx, session)
		if err != nil {
			return false, err
		}
		if records.Of(next.Section).Revision >= next.Revision {
			return true, nil
		}
		if overdue {
			return false, nil
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}
