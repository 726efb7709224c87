package ledgerstore

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/replica"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/ports"
)

// OldTable held the ledger before Table did. The migration copies it, and leaves it as it is.
//
// The copy needs no lock, since it may be repeated and never outranks an entry that was recorded
// since. Its last step is a receipt.
const OldTable = "pinsync_resolved_letters"

// receipt is a row of Table that ends a copy. Replicas fetch parts in any order, so a server has
// the whole copy only when it has the receipt and as many entries as that counts.
type receipt struct {
	Entries int64
	// Checksum is that of the old table before the copy, or empty from a script.
	Checksum string
}

// A receipt is stored under no group, with this kind, in these columns. They are outside the
// sorting key, so that each receipt replaces the one before.
const (
	receiptKind    = "'copied'"
	receiptColumns = "EndOffset, Resolution"
)

// translateSQL selects keyColumns, valueColumns, ResolvedAt and Copied from the old table, which
// follows it. That table has each kind but the letters under the group's name and a suffix. A
// group's own name may end in such a suffix, so the rest of the row must be of that kind too.
const translateSQL = `WITH
    multiIf(
        endsWith(ConsumerGroup, '#overruled') AND Resolution = 'overruled', 'overruled',
        endsWith(ConsumerGroup, '#skipped') AND Resolution = 'skipped', 'skip',
        endsWith(ConsumerGroup, '#starts') AND Resolution = 'started', 'start',
        endsWith(ConsumerGroup, '#losses') AND match(Resolution, '^(lost|accepted) before [0-9]+$'), 'loss',
        endsWith(ConsumerGroup, '#waiting') AND Resolution IN ('waiting', 'resolved'), 'straggler',
        endsWith(ConsumerGroup, '#corrections') AND Resolution = 'corrected'
            AND toUUIDOrNull(SourceTopic) IS NOT NULL AND SourcePartition = 0 AND SourceUnixMilli = 0, 'correction',
        'letter') AS sort,
    splitByChar(' ', SourceTopic) AS topic_and_id
SELECT
    if(sort = 'letter', ConsumerGroup, arrayStringConcat(arrayPopBack(splitByChar('#', ConsumerGroup)), '#')),
    sort,
    multiIf(sort IN ('start', 'loss'), topic_and_id[1], sort = 'correction', '', SourceTopic),
    SourcePartition,
    if(sort = 'correction', 0, SourceOffset),
    SourceUnixMilli,
    toUUIDOrZero(if(sort IN ('start', 'loss'), topic_and_id[2], '')),
    toUUIDOrZero(if(sort = 'correction', SourceTopic, '')),
    if(sort = 'correction', SourceOffset, 0),
    if(sort = 'letter', Resolution, ''),
    if(sort = 'loss', toInt64OrZero(splitByChar(' ', Resolution)[3]), 0),
    toBool(sort = 'loss' AND startsWith(Resolution, 'accepted') OR sort = 'straggler' AND Resolution = 'resolved'),
    ResolvedAt,
    true
FROM `

func fromCopied(db *database.DB) string {
	return "FROM " + db.Qualify(Table.Name) + " FINAL WHERE Copied"
}

// copySQL returns the statement that copies source, a FROM clause, and the one for its receipt.
func copySQL(db *database.DB, source, checksum string) []string {
	table := db.Qualify(Table.Name)
	return []string{
		fmt.Sprintf("INSERT INTO %s (%s, %s, ResolvedAt, Copied)\n%s%s", table, keyColumns, valueColumns, translateSQL, source),
		fmt.Sprintf("INSERT INTO %s (Kind, %s)\nSELECT %s, count(), %s %s\nHAVING %s IN (SELECT name FROM system.tables WHERE database = %s)",
			table, receiptColumns, receiptKind, sqltext.Text(checksum), fromCopied(db), sqltext.Name(OldTable), sqltext.Name(db.Name)),
	}
}

// CopyScript returns statements that do what Copy does. In place of waiting for a replica that
// lags, they fail.
func CopyScript(db *database.DB) []string {
	var statements []string
	if db.Cluster != "" {
		statements = replica.AssertCurrentSQL(catalog.FullName{Database: db.Name, Table: OldTable})
	}
	// The old table may not exist, and merge fails unless it finds some table. Older servers take
	// its columns from the first, which is why Table has all those of the old one.
	source := fmt.Sprintf("merge(%s, '^(%s|%s)$') FINAL WHERE _table = '%[3]s'", sqltext.Name(db.Name), Table.Name, OldTable)
	for _, statement := range copySQL(db, source, "") {
		statements = append(statements, statement+"\nSETTINGS insert_deduplicate = 0")
	}
	return statements
}

// NeedsCopy reports whether there is an old table with entries that Table may lack. It only reads.
func NeedsCopy(ctx context.Context, db *database.DB) (bool, error) {
	session, err := db.Session(ctx)
	if err != nil {
		return false, err
	}
	defer session.End()
	hasOld, err := catalog.Exists(ctx, session.DB, OldTable)
	if err != nil || !hasOld {
		return false, err
	}
	checksum, err := oldChecksum(ctx, session)
	if err != nil {
		return false, err
	}
	last, whole, err := readReceipt(ctx, session.DB)
	if err != nil && !errors.Is(err, ports.ErrNotMigrated) {
		return false, err
	}
	return !whole || last.Checksum != checksum, nil
}

// Copy gives Table all that the old table holds.
func Copy(ctx context.Context, db *database.DB) error {
	session, err := db.Session(ctx)
	if err != nil {
		return err
	}
	defer session.End()
	checksum, err := oldChecksum(ctx, session)
	if err != nil {
		return err
	}
	for _, statement := range copySQL(db, db.Qualify(OldTable)+" FINAL", checksum) {
		if err := session.DB.Pool.InsertSelect(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// oldChecksum waits until the session's server has all of the old table, and sums it up.
func oldChecksum(ctx context.Context, session database.Session) (string, error) {
	old, err := catalog.DescribeEngine(ctx, session.DB, OldTable)
	if err != nil {
		return "", err
	}
	if err := replica.Of(old).CatchUp(ctx, session, session.Timeout); err != nil {
		return "", err
	}
	return database.Value[string](ctx, session.DB,
		"SELECT toString(sum(cityHash64(ConsumerGroup, SourceTopic, SourcePartition, SourceOffset, SourceUnixMilli, Resolution))) FROM "+
			session.Qualify(OldTable)+" FINAL")
}

// readReceipt returns the last receipt. It reports whether the server has one, and all that it counts.
func readReceipt(ctx context.Context, db *database.DB) (last receipt, whole bool, err error) {
	receipts, err := database.Query[receipt](ctx, db, fmt.Sprintf(
		"SELECT %s FROM %s FINAL WHERE ConsumerGroup = '' AND Kind = %s", receiptColumns, db.Qualify(Table.Name), receiptKind))
	if err != nil || len(receipts) == 0 {
		return receipt{}, false, err
	}
	copied, err := database.Value[int64](ctx, db, "SELECT count() "+fromCopied(db))
	if err != nil {
		return receipt{}, false, err
	}
	return receipts[0], copied >= receipts[0].Entries, nil
}

// CopyCheck tells whether the ledger is migrated. It counts the copied entries only until it has
// found them all, and again for another server or table. The zero value is ready for concurrent use.
type CopyCheck struct{ passed atomic.Pointer[location] }

type location struct {
	server string
	table  uuid.UUID
}

// Run takes Table as it is stored, and returns ports.ErrNotMigrated while it lacks old entries.
func (c *CopyCheck) Run(ctx context.Context, db *database.DB, stored catalog.Table) error {
	if passed := c.passed.Load(); passed != nil && *passed == (location{stored.Server, stored.ID}) {
		return nil
	}
	session, err := db.Session(ctx)
	if err != nil {
		return err
	}
	defer session.End()
	hasOld, err := catalog.Exists(ctx, session.DB, OldTable)
	if err != nil {
		return err
	}
	if hasOld {
		_, whole, err := readReceipt(ctx, session.DB)
		if err != nil {
			return err
		}
		if !whole {
			return fmt.Errorf("table %s on %s does not yet have all the entries of %s: %w", Table.Name, session.Addr(), OldTable, ports.ErrNotMigrated)
		}
	}
	c.passed.Store(&location{session.Server(), stored.ID})
	return nil
}
