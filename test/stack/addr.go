package stack

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Ports come from below the range that kernels hand out by themselves, so that
// no passing connection takes the port of a server that is being restarted.
const (
	firstPort    = 12000
	portCount    = 20000
	portAttempts = 100
)

var (
	loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

	// claimedPorts remembers ports that may not be listened on yet.
	claimedPorts sync.Map
)

// FreeAddr returns a loopback host:port that nothing listens on. It never
// returns the same one twice.
func FreeAddr() (string, error) {
	addr, err := freeAddr(context.Background())
	if err != nil {
		return "", err
	}
	return addr.String(), nil
}

func freeAddr(ctx context.Context) (netip.AddrPort, error) {
	var lastErr error
	for range portAttempts {
		port := firstPort + rand.N[uint16](portCount)
		if _, claimed := claimedPorts.LoadOrStore(port, struct{}{}); claimed {
			continue
		}
		addr := netip.AddrPortFrom(loopback, port)
		listener, err := listen(ctx, addr)
		if err == nil {
			return addr, listener.Close()
		}
		lastErr = err
	}
	return netip.AddrPort{}, fmt.Errorf("find a free port: %w", lastErr)
}

// assignAddrs gives each of addrs a free address.
func assignAddrs(ctx context.Context, addrs ...*netip.AddrPort) (err error) {
	for _, addr := range addrs {
		if *addr, err = freeAddr(ctx); err != nil {
			return err
		}
	}
	return nil
}

func listen(ctx context.Context, addr netip.AddrPort) (net.Listener, error) {
	var config net.ListenConfig
	return config.Listen(ctx, "tcp", addr.String())
}

// listenSoon is listen for a port that this process has just closed. A child that
// was forked meanwhile holds the socket until it executes its program.
func listenSoon(ctx context.Context, addr netip.AddrPort) (net.Listener, error) {
	return backoff.Retry(ctx, func() (net.Listener, error) { return listen(ctx, addr) },
		backoff.WithBackOff(backoff.NewConstantBackOff(10*time.Millisecond)), backoff.WithMaxElapsedTime(2*time.Second))
}
