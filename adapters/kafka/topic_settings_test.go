package kafka_test

import (
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestRetentionIsThatOfTheTopicsSettings(t *testing.T) {
	broker := newBroker(t, kafka.Config{})
	for _, c := range []struct {
		policy, millis, bytes string
		want                  event.Retention
	}{
		{"delete", "-1", "-1", event.Retention{}},
		{"delete", "9223372036854775807", "-1", event.Retention{}},
		{"delete", "60000", "4096", event.Retention{Age: time.Minute, Bytes: 4096}},
		{"compact", "60000", "-1", event.Retention{Compacted: true}},
		{"compact,delete", "60000", "-1", event.Retention{Compacted: true, Age: time.Minute}},
	} {
		configs := map[string]string{"cleanup.policy": c.policy, "retention.ms": c.millis, "retention.bytes": c.bytes}
		got, err := broker.Retention(t.Context(), newTopic(t, broker, kafka.TopicSpec{Configs: configs}))
		must(t, err)
		if got != c.want {
			t.Errorf("with %v got %+v, want %+v", configs, got, c.want)
		}
	}
}
