// Package postgres keeps the handbook replica, the outbox and the built-in
// project table in PostgreSQL, through bun.
//
// The host owns the *bun.DB. Its driver must be pgx, as that of [Open] is, because
// batches travel as bound arrays. Only transaction-scoped locks and settings are
// used, so with [Open] everything works through PgBouncer in transaction mode.
package postgres
