package kafka

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Retention implements ports.Log.
func (b *Broker) Retention(ctx context.Context, topic string) (event.Retention, error) {
	configs, err := ask(ctx, b, topic, func(ctx context.Context) ([]kadm.Config, error) {
		if _, err := describe(ctx, b.client, topic); err != nil {
			return nil, err
		}
		described, err := b.admin.DescribeTopicConfigs(ctx, topic)
		if err != nil {
			return nil, err
		}
		resource, err := described.On(topic, nil)
		return resource.Configs, errors.Join(err, resource.Err)
	})
	if errors.Is(err, kerr.TopicAuthorizationFailed) {
		return event.Retention{}, fmt.Errorf("%s: %w", topic, ports.ErrSettingsHidden)
	}
	return retentionOf(configs), err
}

func retentionOf(configs []kadm.Config) event.Retention {
	settings := map[string]string{}
	for _, config := range configs {
		settings[config.Key] = config.MaybeValue()
	}
	policy := settings["cleanup.policy"]
	retention := event.Retention{Compacted: strings.Contains(policy, "compact")}
	if !strings.Contains(policy, "delete") {
		return retention
	}
	retention.Bytes = limitOf(settings["retention.bytes"])
	// An age of centuries, such as Long.MAX_VALUE, is another way to say never.
	if millis := limitOf(settings["retention.ms"]); millis < int64(math.MaxInt64/time.Millisecond) {
		retention.Age = time.Duration(millis) * time.Millisecond
	}
	return retention
}

// limitOf returns 0 for Kafka's -1, which is no limit, and so 1 for Kafka's 0.
func limitOf(setting string) int64 {
	limit, err := strconv.ParseInt(setting, 10, 64)
	if err != nil || limit < 0 {
		return 0
	}
	return max(limit, 1)
}
