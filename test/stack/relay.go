package stack

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/netip"
	"sync"
)

// A relay stands in front of chDB's native port. The engine aborts when a
// connection is reset, so however a client leaves, the relay shows the engine
// an orderly half-close and reads its replies to the end. The engine also aborts
// on a handshake that it rejects, so the relay rejects those in its place.
type relay struct {
	listener    net.Listener
	engine      netip.AddrPort
	admit       func(context.Context, hello) *exception
	dropClients context.CancelFunc
	goroutines  sync.WaitGroup
}

func startRelay(ctx context.Context, addr, engine netip.AddrPort, admit func(context.Context, hello) *exception) (*relay, error) {
	listener, err := listenSoon(ctx, addr)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	r := &relay{listener: listener, engine: engine, admit: admit, dropClients: cancel}
	r.goroutines.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			r.goroutines.Go(func() { r.serve(ctx, client) })
		}
	})
	return r, nil
}

// serve has nobody to report to: any error means that one side has gone, and
// the other learns of it when its connection ends.
func (r *relay) serve(ctx context.Context, client net.Conn) {
	dropClient := func() { _ = client.Close() }
	defer dropClient()
	defer context.AfterFunc(ctx, dropClient)()

	var consumed bytes.Buffer
	greeting, err := readHello(io.TeeReader(client, &consumed))
	if err != nil {
		return
	}
	if refusal := r.admit(ctx, greeting); refusal != nil {
		_, _ = client.Write(refusal.packet())
		return
	}

	// Not cancellable, since an abandoned dial can reach the engine as a reset.
	var dialer net.Dialer
	engine, err := dialer.DialTCP(context.WithoutCancel(ctx), "tcp", netip.AddrPort{}, r.engine)
	if err != nil {
		return
	}
	defer func() { _ = engine.Close() }()

	r.goroutines.Go(func() {
		_, _ = io.Copy(engine, io.MultiReader(&consumed, client))
		_ = engine.CloseWrite()
	})
	_, _ = io.Copy(client, engine)
	dropClient()
	_, _ = io.Copy(io.Discard, engine)
}

// close refuses new clients and drops the present ones.
func (r *relay) close() error {
	r.dropClients()
	return r.listener.Close()
}

// wait returns once the relay is closed and the engine has hung up.
func (r *relay) wait() { r.goroutines.Wait() }
