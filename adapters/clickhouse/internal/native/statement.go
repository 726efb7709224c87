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
// server has stored it. The block must not change afterwards, as the call may go on.
func (p *Pool) Insert(ctx context.Context, table string, block *Block) error {
	switch {
	case block.rows == 0:
		return nil // An empty block would end the insert early and derail the connection.
	case block.garbled:
		return errors.New("a row's cells are not those of the table's columns")
	}
	return p.do(ctx, func(c *conn) error { return c.insert(table, block.encoded()) })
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
