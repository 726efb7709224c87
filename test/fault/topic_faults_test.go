package fault

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/test/fault/oracle"
)

// recreateTopics deletes a topic of each stream under load, and creates it again.
// Nobody can know what was unread in it, so the producer then resyncs.
func (r *rig) recreateTopics(ctx context.Context, pick int, hold time.Duration) error {
	topics := []string{[]string{oracle.Cities, oracle.Cities, oracle.Regions}[pick%3], oracle.Developers}
	// The resync would hide an event that an earlier fault had lost.
	if err := r.checkStored(ctx); err != nil {
		return err
	}

	time.Sleep(hold / 8)
	return r.feed.paused(ctx, func() error {
		stored, err := r.stored(ctx)
		if err != nil {
			return err
		}
		deleted, err := r.admin.DeleteTopics(ctx, topics...)
		if err := errors.Join(err, deleted.Error(), r.createTopics(ctx, topics...)); err != nil {
			return err
		}
		r.feed.record.Remove(stored, topics...)
		r.feed.mix.forget()

		client, err := r.kafkaClient() // the old one holds on to the topics' ids
		if err != nil {
			return err
		}
		r.feed.client.Close()
		r.feed.client = client
		r.feed.send(ctx, r.feed.mix.resync(topics...)...)
		return nil
	})
}

func (r *rig) retention() fault { return fault{"retention passes the groups", r.passRetention} }

// passRetention keeps the instances from their stores, and empties the sources meanwhile.
func (r *rig) passRetention(ctx context.Context, _ int, hold time.Duration) error {
	if err := r.feed.paused(ctx, func() error { return r.awaitStored(ctx) }); err != nil {
		return err
	}
	return r.cutOff(ctx, []string{"PostgreSQL", "ClickHouse"}, func() error {
		time.Sleep(time.Second + hold/4) // so that more waits than the instances have fetched
		return r.feed.paused(ctx, func() error { return r.emptySources(ctx) })
	})
}

func (r *rig) emptySources(ctx context.Context) error {
	stored, err := r.stored(ctx)
	if err != nil {
		return err
	}
	ends := kadm.Offsets{}
	for p, end := range r.feed.record.Ends() {
		ends.Add(kadm.Offset{Topic: p.Topic, Partition: p.Index, At: end})
		r.unread[oracle.StreamOf(p.Topic)] += int(max(0, end-stored[p]))
	}
	deleted, err := r.admin.DeleteRecords(ctx, ends)
	r.feed.mix.forget()
	r.t.Logf("retention took %d events that were not stored", r.feed.record.Remove(stored, oracle.Sources...))
	return errors.Join(err, deleted.Error())
}

// deleteOffsets stops every instance, since the broker deletes only a group that has no members.
func (r *rig) deleteOffsets(ctx context.Context) error {
	return r.whileStopped(func() error {
		return patiently(ctx, func(ctx context.Context) error {
			listed, err := r.admin.ListGroups(ctx)
			if err != nil {
				return err
			}
			deleted, err := r.admin.DeleteGroups(ctx, listed.Groups()...)
			return errors.Join(err, deleted.Error())
		})
	})
}

// offsetsDeleted checks the copies first, since reading the topics again would hide a lost event.
func (r *rig) offsetsDeleted() fault {
	return fault{"group offsets deleted", func(ctx context.Context, _ int, _ time.Duration) error {
		if err := r.checkStored(ctx); err != nil {
			return err
		}
		return r.deleteOffsets(ctx)
	}}
}

// hangTransaction leaves a transaction open, with the load behind it, until the broker
// aborts it during the next fault. Its snapshots would outrank the real ones for good.
func (r *rig) hangTransaction(ctx context.Context, pick int, hold time.Duration) error {
	client, err := r.kafkaClient(kgo.TransactionalID(fmt.Sprint("hanging-", pick)), kgo.TransactionTimeout(2*time.Second+hold))
	if err != nil {
		return err
	}
	defer client.Close()
	never := &events{random: random(uint64(pick)), made: 9e11}
	var records []*kgo.Record
	for id := 1; id <= 3; id++ {
		for _, topic := range []string{oracle.Cities, oracle.Developers} {
			records = append(records, never.snapshot(recordID{topic, id}, state{name: "Never committed", version: 1e8, at: time.Now()}))
		}
	}
	if err := client.BeginTransaction(); err != nil {
		return err
	}
	return client.ProduceSync(ctx, records...).FirstErr()
}
