package stack

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"
)

// Cluster is a [Stack] in which every server has a replica. It always starts
// servers of its own, whichever the environment names.
type Cluster struct {
	Postgres   *PostgresPair
	ClickHouse *ClickHouseCluster
	Kafka      *KafkaCluster
}

// StartCluster starts all eight servers side by side. If one fails, it closes
// the others.
func StartCluster(ctx context.Context, opts Options) (*Cluster, error) {
	var c Cluster
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		c.Postgres, err = StartPostgresPair(ctx, opts)
		return err
	})
	group.Go(func() (err error) {
		c.ClickHouse, err = StartClickHouseCluster(ctx, opts)
		return err
	})
	group.Go(func() (err error) {
		c.Kafka, err = StartKafkaCluster(ctx, opts)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return &c, nil
}

// Close ends the servers and removes their data. It skips nil fields.
func (c *Cluster) Close() error {
	return errors.Join(closeAll(c.Kafka), closeAll(c.ClickHouse), closeAll(c.Postgres))
}
