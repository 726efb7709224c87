package kafka

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// dials remembers why the last connection failed. The client retries by itself, so a
// wrong password would otherwise show only as a missed deadline.
type dials struct{ failure atomic.Pointer[error] }

func (d *dials) OnBrokerConnect(broker kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	if err == nil {
		d.failure.Store(nil)
	} else if !isAny(err, context.Canceled, context.DeadlineExceeded) {
		d.failure.Store(new(fmt.Errorf("%s:%d could not be reached, or refused the TLS or SASL settings: %w", broker.Host, broker.Port, err)))
	}
}

func (d *dials) explain(err error) error {
	if failure := d.failure.Load(); failure != nil && errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w: %w", err, *failure)
	}
	return err
}
