package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

var errRecreated = errors.New("the topic was deleted and created again")

type consumer struct {
	client        *kgo.Client
	sub           ports.Subscription
	log           *slog.Logger
	timeout       time.Duration
	maxBatchBytes int
	// abort ends whatever the client is waiting for.
	abort context.CancelFunc
	share *share

	mu     sync.Mutex
	claims map[claimKey]*claim

	// committing keeps a commit from outliving the claims that it is for.
	committing sync.Mutex
	marked     chan struct{}

	background sync.WaitGroup

	// Only the goroutine that polls uses these.
	polled     int64 // records, in all
	meanBytes  int64 // of the last messages
	complained map[claimKey]time.Time
	oversize   map[*claim]oversizeError
}

// Subscribe implements ports.Subscriber.
func (b *Broker) Subscribe(ctx context.Context, sub ports.Subscription) (ports.Consumer, error) {
	// The client must outlive ctx, to commit and leave.
	life, abort := context.WithCancel(context.WithoutCancel(ctx))
	c := &consumer{
		sub: sub, log: b.cfg.Logger.With("group", sub.Group), timeout: b.cfg.Timeout, maxBatchBytes: b.cfg.MaxBatchBytes, abort: abort,
		share:  b.budget.newShare(),
		claims: map[claimKey]*claim{}, marked: make(chan struct{}, 1),
		complained: map[claimKey]time.Time{}, oversize: map[*claim]oversizeError{},
	}
	fetchBytes, partitionBytes := c.share.fetchBytes()
	defaults := []kgo.Opt{
		kgo.SessionTimeout(b.cfg.SessionTimeout),
		kgo.HeartbeatInterval(min(time.Second, b.cfg.SessionTimeout/3)),
		// We never hold up a rebalance, so only a dead member would use more.
		kgo.RebalanceTimeout(b.cfg.SessionTimeout + b.cfg.Timeout),
		// A resumed or new partition waits for the fetch in flight.
		kgo.FetchMaxWait(500 * time.Millisecond),
	}
	inflater := b.newInflater(c.share.size)
	client, err := b.cfg.newClient(defaults,
		kgo.WithDecompressor(inflater), kgo.WithHooks(inflater),
		kgo.FetchMaxBytes(fetchBytes), kgo.FetchMaxPartitionBytes(partitionBytes),
		// Without a session the partitions take turns to come first in a response.
		kgo.DisableFetchSessions(),
		kgo.WithContext(life),
		kgo.ConsumerGroup(sub.Group),
		kgo.Balancers(signedBalancer{kgo.CooperativeStickyBalancer(), signatureOf(sub.Owner)}),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(), // so that the offset passes a final transaction marker
		kgo.ConsumeStartOffset(kgo.NewOffset().AtStart()),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.DisableAutoCommit(),
		kgo.BlockRebalanceOnPoll(), // only while Poll matches records with their claims
		kgo.AdjustFetchOffsetsFn(c.assigned),
		kgo.OnPartitionsRevoked(c.revoked),
		kgo.OnPartitionsLost(c.lost),
	)
	if err != nil {
		abort()
		return nil, err
	}
	c.client = client
	client.AddConsumeTopics(sub.Topics...) // only now, because the callbacks use c.client
	c.background.Go(func() { c.commitInBackground(life) })
	c.background.Go(func() { c.watchStarts(life, b) })
	return c, nil
}

func (c *consumer) Poll(ctx context.Context, limit int) ([]ports.Delivery, error) {
	for {
		deliveries, fetchFailed, err := c.pollOnce(ctx, limit)
		c.resizeShare(deliveries)
		if len(deliveries) > 0 || err != nil {
			return deliveries, err
		}
		if fetchFailed {
			select { // the client repeats a refused fetch at once
			case <-ctx.Done():
			case <-time.After(250 * time.Millisecond):
			}
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
}

func (c *consumer) pollOnce(ctx context.Context, limit int) (deliveries []ports.Delivery, fetchFailed bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, startsEvery/2) // to look for removals
	defer cancel()
	if err := c.remindOfOversize(ctx); err != nil {
		return nil, true, err
	}
	fetches := c.client.PollRecords(ctx, c.fitting(limit))
	c.polled += int64(fetches.NumRecords())
	defer c.client.AllowRebalance()
	for _, fetch := range fetches {
		for _, topic := range fetch.Topics {
			for _, p := range topic.Partitions {
				held := c.claim(claimKey{topic.Topic, p.Partition})
				loss, truncated := errors.AsType[*kgo.ErrDataLoss](p.Err)
				batch, oversize := errors.AsType[*kgo.ErrDecompressTooLarge](p.Err)
				switch {
				case p.Err == nil, isAny(p.Err, ctx.Err(), errLater):
				case oversize && held != nil:
					c.oversize[held] = newOversizeError(batch, c.maxBatchBytes)
				case truncated && held != nil:
					deliveries = append(deliveries, held.truncate(ctx, loss.ResetTo))
				case isAny(p.Err, kerr.UnknownTopicID, kerr.InconsistentTopicID, kgo.ErrClientClosed):
					return nil, true, topicError(topic.Topic, p.Err)
				default:
					fetchFailed = true
					c.complain(ctx, claimKey{topic.Topic, anyPartition}, p.Err)
				}
				if len(p.Records) == 0 {
					continue
				}
				if held == nil || topic.TopicID != [16]byte{} && topic.TopicID != held.partition.TopicID {
					return nil, true, topicError(topic.Topic, errRecreated)
				}
				deliveries = append(deliveries, held.deliver(ctx, p))
			}
		}
	}
	return append(deliveries, c.removals(ctx)...), fetchFailed, nil
}

// fitting lowers limit to as many of the buffered records as make a quarter of the share, on average.
func (c *consumer) fitting(limit int) int {
	pollBytes := int64(c.share.size() / 4)
	if size := c.client.BufferedFetchBytes(); size > pollBytes {
		return min(limit, int(max(1, c.client.BufferedFetchRecords()*pollBytes/size)))
	}
	return limit
}

// resizeShare follows a poll. It takes the last messages for typical of those that are not committed.
func (c *consumer) resizeShare(polled []ports.Delivery) {
	for _, d := range polled {
		if len(d.Messages) > 0 {
			c.meanBytes = int64(d.Messages[0].Size()+d.Messages[len(d.Messages)-1].Size()) / 2
		}
	}
	var uncommitted int64
	c.mu.Lock()
	for _, held := range c.claims {
		uncommitted += max(0, held.next-held.marked)
	}
	c.mu.Unlock()
	if c.share.resize(uncommitted*c.meanBytes + c.client.BufferedFetchBytes()) {
		c.client.UpdateFetchMaxBytes(c.share.fetchBytes())
	}
}

func (c *consumer) Share() int { return c.share.size() }

// anyPartition makes a claimKey stand for its whole topic.
const anyPartition = -1

// complain logs, once a minute for each subject, a failure that Poll outlasts.
func (c *consumer) complain(ctx context.Context, subject claimKey, err error) {
	if time.Since(c.complained[subject]) < time.Minute {
		return
	}
	c.complained[subject] = time.Now()
	if subject.topic != "" {
		err = topicError(subject.topic, err)
	}
	c.log.ErrorContext(ctx, "failed", "error", err)
}

func (c *consumer) Positions() event.Positions {
	c.mu.Lock()
	defer c.mu.Unlock()
	positions := make(event.Positions, len(c.claims))
	for _, held := range c.claims {
		positions[held.partition] = held.marked
	}
	return positions
}

func (c *consumer) Close(ctx context.Context) error {
	defer context.AfterFunc(ctx, c.abort)()
	err := errors.Join(c.commit(ctx), c.client.LeaveGroupContext(ctx))
	c.abort()
	c.client.CloseAllowingRebalance()
	c.background.Wait()
	c.share.setBusy(false)
	if err != nil {
		return fmt.Errorf("kafka group %s: %w", c.sub.Group, err)
	}
	return nil
}
