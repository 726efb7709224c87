//go:build helm

package install

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestRenderedPodsWorkAndShowNoSecret(t *testing.T) {
	binary := build(t)
	p := newPlatform(t)
	m := render(t, fmt.Sprintf(`
config: "handbook: {group: sales}"
settings: {PINSYNC_KAFKA_BROKERS: %q, PINSYNC_LOG_LEVEL: debug, PINSYNC_DEVELOPER_FLUSH_AFTER: 50ms}
secrets:
  PINSYNC_CLICKHOUSE_DSN: {name: pinsync, key: clickhouse-dsn}
`, p.brokers))
	secret := map[string]string{"postgres-dsn": p.postgresDSN + "\n", "clickhouse-dsn": p.clickHouseDSN}
	m.objects["Secret/pinsync"] = object{Data: secret}
	data := func(name string) map[string]string { return m.objects[name].Data }

	job := newPod(t, m.job(), data)
	job.run(t, binary, 0, job.Args...)
	in := newPod(t, m.deployment(), data)
	in.start(t, binary)
	stacktest.Eventually(t, "the probes", func() bool { return in.passes(t, in.LivenessProbe) && in.passes(t, in.ReadinessProbe) })
	p.wantBothStreamsAtWork()
	contains(t, in.run(t, binary, 0, "config"), "group: sales")
	equal(t, "exit code", in.service.Stop(syscall.SIGTERM).ExitCode(), 0)
	noPassword(t, "the log", in.log(t))

	// Errors are where a connection string is most often quoted.
	secret["postgres-dsn"] = withPassword(t, p.postgresDSN, "nobody", password)
	secret["clickhouse-dsn"] = withPassword(t, p.clickHouseDSN, "nobody", password)
	in = newPod(t, m.deployment(), data)
	in.run(t, binary, 2, job.Args...)
	in.run(t, binary, 2, "config")
	in.start(t, binary)
	stacktest.Eventually(t, "both stores' refusals", func() bool {
		return strings.Contains(in.log(t), "password authentication failed") && strings.Contains(in.log(t), "Authentication failed")
	})
	equal(t, "ready", in.passes(t, in.ReadinessProbe), false)
	equal(t, "alive", in.passes(t, in.LivenessProbe), true)
	in.service.Stop(syscall.SIGTERM)
	noPassword(t, "the log", in.log(t))
}
