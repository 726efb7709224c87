// Package proxy puts a TCP link that can be broken, toxiproxy's, before a server.
package proxy

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/cenkalti/backoff/v5"
	"github.com/rs/zerolog"
)

// Link forwards connections until it is broken, and again once it is healed.
type Link struct{ proxy *toxiproxy.Proxy }

// Start forwards from addr to upstream.
func Start(addr, upstream string) (*Link, error) {
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	l := &Link{toxiproxy.NewProxy(server, upstream, addr, upstream)}
	return l, l.proxy.Start()
}

// Cut closes every connection and refuses new ones. It also ends a Link for good.
func (l *Link) Cut() { l.proxy.Stop() }

// Reset answers each connection's next bytes with a TCP reset.
func (l *Link) Reset() error { return l.add("reset_peer", "upstream") }

// Stall swallows what clients send, and tells nobody.
func (l *Link) Stall() error { return l.add("timeout", "upstream") }

// Mute swallows the server's answers, so that it does work which no client hears of.
func (l *Link) Mute() error { return l.add("timeout", "downstream") }

func (l *Link) add(toxic, direction string) error {
	_, err := l.proxy.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type":%q,"stream":%q}`, toxic, direction)))
	return err
}

// Heal undoes any break. A connection that has lost bytes is closed.
func (l *Link) Heal(ctx context.Context) error {
	l.proxy.Stop()
	l.proxy.Toxics.ResetToxics(ctx)
	// A child that was forked a moment ago holds the port until it executes its program.
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, l.proxy.Start() },
		backoff.WithBackOff(backoff.NewConstantBackOff(10*time.Millisecond)), backoff.WithMaxElapsedTime(5*time.Second))
	return err
}
