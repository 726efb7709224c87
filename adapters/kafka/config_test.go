package kafka_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/kafka"
)

func TestANegativeSettingIsNamed(t *testing.T) {
	for want, cfg := range map[string]kafka.Config{
		"Config.Timeout is -1s":        {Timeout: -time.Second},
		"Config.SessionTimeout is -1s": {SessionTimeout: -time.Second},
		"Config.MaxBatchBytes is -1":   {MaxBatchBytes: -1},
	} {
		cfg.Brokers = []string{"127.0.0.1:0"}
		if _, err := kafka.NewBroker(cfg); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
