package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/pin-chessboard/pinsync/test/process"
	"github.com/pin-chessboard/pinsync/test/stack"
)

type demoCmd struct {
	Broker brokerFlag `embed:""`
}

func (c *demoCmd) Run(ctx context.Context, con console) error {
	dir, err := os.MkdirTemp("", "pinsync-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	fmt.Fprintln(con.err, "Starting PostgreSQL, ClickHouse, Kafka and `pinsync run`…")
	binary, err := findOrBuild(ctx, dir)
	if err != nil {
		return err
	}
	addr, err := stack.FreeAddr()
	if err != nil {
		return err
	}
	return withLocal(ctx, c.Broker.Kafka, con.err, func(l *local) error {
		ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
		defer cancel()
		t := &tour{local: l, binary: binary, httpAddr: addr, configFile: filepath.Join(dir, "pinsync.yaml"), out: con.out}
		if err := t.declareProjects(ctx); err != nil {
			return err
		}
		var log bytes.Buffer
		settings := append(t.settings(), "PINSYNC_HTTP_ADDR="+addr, "PINSYNC_DEVELOPER_FLUSH_AFTER=200ms", "PINSYNC_PROJECT_FLUSH_AFTER=200ms")
		service, err := binary.Start(ctx, &log, settings, "run")
		if err != nil {
			return err
		}
		t.play(ctx)
		if service.Stop(syscall.SIGTERM); t.err != nil {
			return fmt.Errorf("%w; the log of pinsync run:\n%s", t.err, &log)
		}
		return nil
	})
}

// findOrBuild prefers a pinsync that was installed beside this program.
func findOrBuild(ctx context.Context, dir string) (process.Binary, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	sibling := filepath.Join(filepath.Dir(self), "pinsync")
	if _, err := os.Stat(sibling); err == nil {
		return process.Binary(sibling), nil
	}
	return process.Build(ctx, dir)
}
