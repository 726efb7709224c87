package native_test

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"sync"
	"testing"
	"time"
)

// front is a proxy before a test's table.
type front struct {
	// tls, if set, is spoken to clients.
	tls *tls.Config
	// reply, if set, passes on a piece of the server's answer, or does otherwise.
	reply func(client io.Writer, piece []byte)
}

// start returns the table as reached through f.
func (f front) start(t *testing.T, tb table, timeout time.Duration) table {
	t.Helper()
	listener := listen(t)
	if f.tls != nil {
		listener = tls.NewListener(listener, f.tls)
	}
	addr := tb.server.Addrs[0]
	var running sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { f.serve(t.Context(), client, addr) })
		}
	})

	tb.server.Addrs = []string{listener.Addr().String()}
	return tb.open(t, timeout)
}

func (f front) serve(ctx context.Context, client net.Conn, addr string) {
	hangUp := func() { _ = client.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	if secure, ok := client.(*tls.Conn); ok && secure.HandshakeContext(ctx) != nil {
		return
	}
	server, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return
	}
	var forwarding sync.WaitGroup
	forwarding.Go(func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	})
	for piece := make([]byte, 64<<10); ; {
		n, err := server.Read(piece)
		switch {
		case err != nil:
			hangUp()
			forwarding.Wait()
			return
		case f.reply != nil:
			f.reply(client, piece[:n])
		default:
			send(client, piece[:n])
		}
	}
}

// send ignores a client that has gone, which serve finds out for itself.
func send(client io.Writer, piece []byte) { _, _ = client.Write(piece) }

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}
