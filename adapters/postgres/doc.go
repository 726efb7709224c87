// Package postgres keeps the handbook replica, the outbox and the built-in
// project table in PostgreSQL, through bun. It also refreshes the names in a project
// table that someone else owns, which a [ProjectSpec] describes.
//
// The host owns the pool: a *bun.DB of its own, or one from [Open], [FromSQL] or
// [FromPool]. Its driver must be pgx, because batches travel as bound arrays. The
// host's transactions and project store may be written on bun.Tx, *sql.Tx or pgx.Tx.
//
// Only transaction-scoped locks and settings are used, so with [Open] everything
// works through PgBouncer in transaction mode.
//
// Each job is an internal package, which imports only those named before it: sqlstate,
// session, connect, schema, and then replica, projects and outbox.
package postgres
