package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/domain/handbook"
)

const timedSaves = 12_000

func (l *lab) saves(ctx context.Context) error {
	checked := l.saving("through the write path", func(ctx context.Context, h host) error {
		return h.save(ctx, 1, func(tx pgx.Tx, names handbook.Names) error { return insertProject(ctx, tx, 1, names) })
	})
	bare := l.saving("the same insert with no check", func(ctx context.Context, h host) error {
		names := handbook.Names{Region: "Татарстан", City: city{1, 1}.name()}
		return pgx.BeginFunc(ctx, h.pool, func(tx pgx.Tx) error { return insertProject(ctx, tx, 1, names) })
	})
	if err := l.compete(ctx, fmt.Sprintf("Saves: %d users in one city", busyUsers), checked, bare); err != nil {
		return err
	}
	l.ratio("rate, to the bare insert", checked.rate()/bare.rate())
	return nil
}

// saving makes a contender whose users share a number of saves.
func (l *lab) saving(name string, save func(context.Context, host) error) *contender {
	each := l.scaled(timedSaves / busyUsers)
	return l.withHost(name, busyUsers, func(ctx context.Context, c *chessboard, h host) (sample, error) {
		run := func(saves int) error {
			var users errgroup.Group
			for range busyUsers {
				users.Go(func() (err error) {
					for i := 0; i < saves && err == nil; i++ {
						err = save(ctx, h)
					}
					return err
				})
			}
			return users.Wait()
		}
		const warmUp = 10 // to connect and to plan
		warmUpErr := run(warmUp)
		began := time.Now()
		err := run(each)
		return sample{took: time.Since(began), events: each * busyUsers},
			errors.Join(warmUpErr, err, c.want(ctx, (1+warmUp+each)*busyUsers, "chessboard.projects"))
	})
}
