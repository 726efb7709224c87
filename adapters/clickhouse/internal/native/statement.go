package native

import (
	"context"
	"errors"
	"maps"
)

const defaultMaxQuerySize = 256 << 10

var errGarbled = errors.New("a row's cells are not those of the table's columns")

// Exec runs a statement that has no result and is safe to repeat.
func (p *Pool) Exec(ctx context.Context, statement string) error {
	return p.do(ctx, func(c *conn) error { return c.exec(statement, p.ddlSettings()) })
}

// Insert adds a block to a table, named as in a statement, and returns nil only if the
// server has stored it.
func (p *Pool) Insert(ctx context.Context, table string, block *Block) error {
	return p.insert(ctx, table, block, nil)
}

// InsertOnce is Insert, but the table drops the block if it remembers an insert with that token.
func (p *Pool) InsertOnce(ctx context.Context, table, token string, block *Block) error {
	// Newer servers let this setting overrule insert_deduplicate, and older ones refuse the name.
	overruling, err := p.Query(ctx, "SELECT name FROM system.settings WHERE name = 'deduplicate_insert' AND value = 'disable'")
	if err != nil {
		return err
	}
	once := settings{"insert_deduplicate": 1, "insert_deduplication_token": token}
	for _, name := range overruling {
		once[name] = "enable"
	}
	return p.insert(ctx, table, block, once)
}

func (p *Pool) insert(ctx context.Context, table string, block *Block, overrides settings) error {
	switch {
	case block.rows == 0:
		return nil
	case block.garbled:
		return errGarbled
	}
	statement := block.statement(table)
	return p.do(ctx, func(c *conn) error {
		settings := p.insertSettings()
		maps.Copy(settings, overrides)
		return c.exec(statement, settings)
	})
}

// InsertSelect runs an INSERT ... SELECT that is safe to repeat. It returns nil only if the server
// has read all the rows, and stored them.
func (p *Pool) InsertSelect(ctx context.Context, statement string) error {
	return p.do(ctx, func(c *conn) error {
		settings := readSettings()
		maps.Copy(settings, p.insertSettings())
		return c.exec(statement, settings)
	})
}

// Query returns the result of a statement that selects one String.
func (p *Pool) Query(ctx context.Context, statement string) ([]string, error) {
	return p.queryWith(ctx, statement, nil)
}

// QueryJSON is Query for a statement that must parse JSON as an insert does.
func (p *Pool) QueryJSON(ctx context.Context, statement string) ([]string, error) {
	return p.queryWith(ctx, statement, jsonSettings())
}

func (p *Pool) queryWith(ctx context.Context, statement string, overrides settings) ([]string, error) {
	settings := readSettings()
	maps.Copy(settings, overrides)
	if size := len(statement) + 1<<10; size > defaultMaxQuerySize { // A read-only user may not set it.
		settings["max_query_size"] = size
	}
	return p.query(ctx, statement, settings)
}

// QueryBlock is Query for the statement that selectFrom makes, given a table with the block's rows.
func (p *Pool) QueryBlock(ctx context.Context, block *Block, selectFrom func(table string) string) ([]string, error) {
	if block.garbled {
		return nil, errGarbled
	}
	statement := selectFrom(block.table())
	settings := readSettings()
	settings["max_query_size"] = len(statement) + 1<<10
	return p.query(ctx, statement, settings)
}

func (p *Pool) query(ctx context.Context, statement string, settings settings) ([]string, error) {
	var result texts
	err := p.do(ctx, func(c *conn) error {
		result = nil // An attempt that failed may have left some rows.
		return c.query(statement, settings, &result)
	})
	if err != nil {
		return nil, err // The call may still be writing to result.
	}
	return result, nil
}
