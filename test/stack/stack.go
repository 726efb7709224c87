package stack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Options configure the servers. The zero value works.
type Options struct {
	// Progress receives a line for each step of a download. Nil discards them.
	Progress io.Writer

	// Kafka chooses the broker. The zero value follows PINSYNC_STACK_KAFKA, and
	// is [Kfake] without it.
	Kafka KafkaKind

	// KafkaProxyAddr gives [ApacheKafka] a second listener that advertises this
	// address, so that a client that bootstraps from a proxy there stays behind
	// it. The proxy should forward to [Kafka.ProxiedAddr].
	KafkaProxyAddr string

	// KafkaClusterProxyAddrs is the same for each node of a [KafkaCluster].
	KafkaClusterProxyAddrs [3]string
}

// progressMu lets servers that start side by side share any writer.
var progressMu sync.Mutex

func (o Options) report(line string) {
	if o.Progress == nil {
		return
	}
	progressMu.Lock()
	defer progressMu.Unlock()
	_, _ = fmt.Fprintln(o.Progress, line) // A lost progress line must not fail a start.
}

// Stack is one running server of each kind.
type Stack struct {
	Postgres   *Postgres
	ClickHouse *ClickHouse
	Kafka      *Kafka
}

// Start starts all three servers side by side. If one fails, it closes the
// others. Here and throughout the package, ctx bounds the start, not the life
// of the server.
func Start(ctx context.Context, opts Options) (*Stack, error) {
	var s Stack
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		s.Postgres, err = StartPostgres(ctx, opts)
		return err
	})
	group.Go(func() (err error) {
		s.ClickHouse, err = StartClickHouse(ctx, opts)
		return err
	})
	group.Go(func() (err error) {
		s.Kafka, err = StartKafka(ctx, opts)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return &s, nil
}

// Close ends the servers and removes their data. It skips nil fields.
func (s *Stack) Close() error {
	return errors.Join(closeAll(s.Kafka), closeAll(s.ClickHouse), closeAll(s.Postgres))
}

// closeAll closes those of servers that are not nil.
func closeAll[S interface {
	comparable
	io.Closer
}](servers ...S) (err error) {
	var none S
	for _, server := range servers {
		if server != none {
			err = errors.Join(err, server.Close())
		}
	}
	return err
}
