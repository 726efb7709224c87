package kafka

import (
	"context"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
)

// throttle is when the brokers' quotas will let this client fetch again.
type throttle struct {
	mu    sync.Mutex
	until time.Time
}

func (t *throttle) note(millis int32) {
	if millis <= 0 {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if until := time.Now().Add(time.Duration(millis) * time.Millisecond); until.After(t.until) {
		t.until = until
	}
}

func (t *throttle) heldSince(since time.Time) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.until.After(since)
}

// askPastQuota is ask for a question that fetches. A broker that throttles is not out, so the
// timeout starts anew. It answers with empty fetches until the client's average rate is down, and
// the client holds back every fetch on that connection for as long as it is told.
func askPastQuota[T any](ctx context.Context, b *Broker, topic string, question func(context.Context) (T, error)) (T, error) {
	for warned := false; ; warned = true {
		began := time.Now()
		answer, err := ask(ctx, b, topic, question)
		throttled := isAny(err, kerr.ThrottlingQuotaExceeded, context.DeadlineExceeded) && b.throttle.heldSince(began)
		if !throttled || ctx.Err() != nil {
			return answer, err
		}
		if !warned {
			b.cfg.Logger.WarnContext(ctx, "a Kafka quota holds reading back", "topic", topic)
		}
	}
}
