package stack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// chDBWheels maps a version of ClickHouse to the release of the wheel chdb-core
// that holds its engine. These are newer than the library on npm.
var chDBWheels = map[string]string{
	"26.9":  "26.9.0",
	"26.11": "26.11.1",
}

// chDBWheelLoader is serveChDB for a wheel, which exports its engine only to Python.
// The query blocks the thread that runs it, so a signal must close the pipe in another.
const chDBWheelLoader = `
import os, signal, sys, threading
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
sys.path.insert(0, sys.argv[1])
from chdb import _chdb
_chdb.set_signal_handlers_enabled(False)
read, write = os.pipe()
threading.Thread(target=lambda: (signal.sigwait([signal.SIGTERM]), os.close(write)), daemon=True).start()
_chdb.query(sys.argv[2] % read, path="data")
`

// The engine takes no flags from Python, but reads this from its working directory.
const chDBWheelConfig = `<clickhouse>
	<logger><level>error</level><console>true</console></logger>
	<listen_host>%s</listen_host>
	<tcp_port>%d</tcp_port>
	<http_port>%d</http_port>
</clickhouse>
`

func chDBWheelEngine(ctx context.Context, opts Options, version string) (chDBEngine, error) {
	python, wheel, err := fetchWheel(ctx, opts, version, "chdb-core", chDBWheels[version])
	return func(dir string, addrs clickHouseAddrs) ([]string, error) {
		config := fmt.Appendf(nil, chDBWheelConfig, loopback, addrs.native.Port(), addrs.http.Port())
		return []string{python, "-c", chDBWheelLoader, wheel, chDBServeQuery}, os.WriteFile(filepath.Join(dir, "config.xml"), config, 0o600)
	}, err
}
