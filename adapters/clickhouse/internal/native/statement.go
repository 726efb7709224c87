package native

import "context"

// Exec runs a statement that has no result and is safe to repeat.
func (p *Pool) Exec(ctx context.Context, statement string) error {
	return p.do(ctx, func(c *conn) error { return c.exec(statement) })
}

// Insert adds rows to a table, named as in a statement, and returns nil only if
// the server has stored them. A value that its column cannot hold is an *event.Defect.
func (p *Pool) Insert(ctx context.Context, table string, columns []Column, rows Rows) error {
	if rows.Len() == 0 {
		return nil // An empty block would end the insert early and derail the connection.
	}
	// Encoded here, because the caller may take rows back while the call goes on.
	block, err := encode(columns, rows)
	if err != nil {
		return err
	}
	return p.do(ctx, func(c *conn) error { return c.insert(table, block) })
}

// Query fills result from a statement that selects the given columns. After an
// error the caller must leave result alone, as the call may still be writing to it.
func (p *Pool) Query(ctx context.Context, statement string, columns []Column, result Result) error {
	return p.do(ctx, func(c *conn) error {
		result.Resize(0) // An attempt that failed may have left some rows.
		return c.query(statement, &decoder{columns: columns, result: result})
	})
}
