package native

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/uptrace/go-clickhouse/ch/chschema"
)

var errBrokeOff = errors.New("the connection broke in the middle of a result")

// Stream is Query for a result of any size. It yields each block as it comes, and last any error.
// The timeout bounds each wait for the server, and not the time that the caller takes.
func (p *Pool) Stream(ctx context.Context, statement string) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		blocks := make(chan texts)
		result := make(chan error, 1)
		go func() { result <- p.send(ctx, statement, blocks) }()
		for {
			select {
			case block := <-blocks:
				if !yield(block, nil) {
					return
				}
			case err := <-result:
				if err != nil {
					yield(nil, err)
				}
				return
			}
		}
	}
}

func (p *Pool) send(ctx context.Context, statement string, blocks chan<- texts) error {
	var begun bool
	return p.doTimed(ctx, func(c *conn, timer *time.Timer) error {
		if begun { // Another attempt would repeat rows.
			return errBrokeOff
		}
		return c.query(statement, readSettings(), eachBlock(func(block texts) error {
			begun = true
			timer.Stop()
			select {
			case blocks <- block:
				timer.Reset(p.timeout)
				return nil
			case <-ctx.Done():
				return ctx.Err()
			case <-p.open.Done():
				return errClosed
			}
		}))
	})
}

// eachBlock is a ch.Model that is called with each block that has rows.
type eachBlock func(texts) error

func (each eachBlock) ScanBlock(block *chschema.Block) error {
	var rows texts
	if err := rows.ScanBlock(block); err != nil || len(rows) == 0 {
		return err
	}
	return each(rows)
}
