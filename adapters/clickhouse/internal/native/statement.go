package native

import (
	"context"
	"errors"
)

// Exec runs a statement that has no result and is safe to repeat.
func (p *Pool) Exec(ctx context.Context, statement string) error {
	return p.do(ctx, func(c *conn) error { return c.exec(statement) })
}

// Insert adds a block to a table, named as in a statement, and returns nil only if the
// server has stored it.
func (p *Pool) Insert(ctx context.Context, table string, block *Block) error {
	switch {
	case block.rows == 0:
		return nil
	case block.garbled:
		return errors.New("a row's cells are not those of the table's columns")
	}
	statement := block.statement(table)
	return p.do(ctx, func(c *conn) error { return c.insert(statement) })
}

// Query returns the result of a statement that selects one String.
func (p *Pool) Query(ctx context.Context, statement string) ([]string, error) {
	var result texts
	err := p.do(ctx, func(c *conn) error {
		result = nil // An attempt that failed may have left some rows.
		return c.query(statement, &result)
	})
	if err != nil {
		return nil, err // The call may still be writing to result.
	}
	return result, nil
}
