package connect

import (
	"context"
	"crypto/tls"
	"database/sql/driver"
	"errors"
	"net"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
)

// link is a connection, and where it leads.
type link struct {
	driver.Conn
	socket *socket
	host   int
	// startedAt tells servers apart, since two hosts may be poolers in front of one.
	startedAt string
}

func (l link) closed() bool {
	select {
	case <-native(l.Conn).CleanupDone():
		return true
	default:
		return false
	}
}

// close also ends the wait with which pgx gives up on a silent server.
func (l link) close() {
	if l.Conn != nil {
		_ = l.Close()
		l.socket.cut()
	}
}

var errTakenOver = errors.New("another PostgreSQL server has taken over")

// socket is a connection that may be cut while a statement uses it. Only reads then
// fail, so that whoever holds it learns why and can still close it cleanly.
type socket struct {
	net.Conn
	wasCut atomic.Bool
}

func dialSockets(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &socket{Conn: conn}, nil
	}
}

func socketOf(pg *pgconn.PgConn) *socket {
	conn := pg.Conn()
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	return conn.(*socket) //nolint:forcetypeassert // dialSockets made it.
}

func (s *socket) cut() {
	s.wasCut.Store(true)
	_ = s.Conn.Close()
}

func (s *socket) Read(p []byte) (int, error) {
	n, err := s.Conn.Read(p)
	if err != nil && s.wasCut.Load() {
		err = errTakenOver
	}
	return n, err
}

func (s *socket) Write(p []byte) (int, error) {
	n, err := s.Conn.Write(p)
	if s.wasCut.Load() {
		return len(p), nil
	}
	return n, err
}

func (s *socket) Close() error {
	err := s.Conn.Close()
	if s.wasCut.Load() {
		return nil
	}
	return err
}
