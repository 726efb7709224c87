package stack

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"syscall"
)

// chDBServer launches the chDB engine in a helper process, with a relay on the
// native address.
type chDBServer struct {
	engine chDBEngine
	addrs  clickHouseAddrs
	client *ClickHouse
}

// A chDBEngine returns the command line that serves the data under dir.
type chDBEngine func(dir string, addrs clickHouseAddrs) ([]string, error)

func chDBLibraryEngine(library string) chDBEngine {
	return func(dir string, addrs clickHouseAddrs) ([]string, error) {
		self, err := helperExecutable()
		return []string{
			"env", roleEnv + "=" + roleChDB, self, library,
			"--path=" + filepath.Join(dir, "data"),
			"--listen_host=" + loopback.String(),
			fmt.Sprintf("--tcp_port=%d", addrs.native.Port()),
			fmt.Sprintf("--http_port=%d", addrs.http.Port()),
			"--logger.console=1", "--logger.level=error", // Otherwise it aborts without a word.
		}, err
	}
}

func (s chDBServer) launch(ctx context.Context, dir string) (instance, error) {
	engineAddr, err := freeAddr(ctx)
	if err != nil {
		return nil, err
	}
	args, err := s.engine(dir, clickHouseAddrs{native: engineAddr, http: s.addrs.http})
	if err != nil {
		return nil, err
	}
	engine, err := command{dir: dir, args: args}.serve(ctx, s.client.ping)
	if err != nil {
		return nil, err
	}
	relay, err := startRelay(ctx, s.addrs.native, engineAddr, s.admit)
	if err != nil {
		return nil, errors.Join(err, engine.kill())
	}
	return chDBInstance{engine: engine, relay: relay}, nil
}

// admit returns what a full server would answer to a hello that chDB cannot
// accept, or nil.
func (s chDBServer) admit(ctx context.Context, h hello) *exception {
	if h.user != "default" || h.password != "" {
		return &exception{codeAuthenticationFailed, h.user + ": Authentication failed: use the user default, without a password"}
	}
	if h.database == "" || h.database == "default" {
		return nil
	}
	found, err := s.client.Query(ctx, fmt.Sprintf("SELECT 1 FROM system.databases WHERE name = unhex('%x')", h.database))
	if err != nil {
		return &exception{codeNetworkError, err.Error()}
	}
	if found == "" {
		return &exception{codeUnknownDatabase, "Database " + h.database + " does not exist"}
	}
	return nil
}

type chDBInstance struct {
	engine *process
	relay  *relay
}

// stop sends the clients away first, so that the engine need not wait for them.
func (c chDBInstance) stop() error {
	defer c.relay.wait()
	return errors.Join(c.relay.close(), c.engine.stop())
}

func (c chDBInstance) kill() error {
	defer c.relay.wait()
	return errors.Join(c.engine.kill(), c.relay.close())
}

func (c chDBInstance) signal(signal syscall.Signal) error { return c.engine.signal(signal) }
