//go:build buildah

package install

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/pin-chessboard/pinsync/test/process"
	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// TestImage builds the image, and runs in it the commands of the compose file.
func TestImage(t *testing.T) {
	// A store of its own, and neither an overlay nor a runtime, so that it works inside a container too.
	store := t.TempDir()
	buildah := []string{"buildah", "--storage-driver=vfs", "--root=" + filepath.Join(store, "root"), "--runroot=" + filepath.Join(store, "run")}
	t.Setenv("BUILDAH_ISOLATION", "chroot")
	do := func(args ...string) string {
		t.Helper()
		output, err := tool(t.Context(), nil, args[0], args[1:]...)
		must(t, err)
		noPassword(t, args[0], output)
		return strings.TrimSpace(output)
	}
	version := do("../../deploy/version.sh")
	do("make", "-C", "../..", "image", "IMAGE=pinsync", "VERSION=", "BUILDER="+strings.Join(buildah, " "))
	name := do(append(buildah, "from", "--pull-never", "pinsync:"+version)...)
	var image struct {
		OCIv1 struct {
			Config struct {
				Entrypoint []string `yaml:"Entrypoint"`
				Cmd        []string `yaml:"Cmd"`
			}
		} `yaml:"OCIv1"`
	}
	must(t, yaml.Unmarshal([]byte(do(append(buildah, "inspect", name)...)), &image))
	entrypoint := image.OCIv1.Config.Entrypoint

	p := newPlatform(t)
	inImage := func(args ...string) []string {
		return slices.Concat(buildah, []string{
			"run", "--env=PINSYNC_KAFKA_BROKERS=" + p.brokers, "--env=PINSYNC_POSTGRES_DSN=" + p.postgresDSN,
			"--env=PINSYNC_CLICKHOUSE_DSN=" + p.clickHouseDSN, name, "--",
		}, entrypoint, args)
	}
	equal(t, "--version", do(inImage("--version")...), "pinsync "+version)
	do(inImage("migrate")...)
	do(inImage("topics", "--create")...)

	addr, err := stack.FreeAddr()
	must(t, err)
	command := inImage(append(image.OCIv1.Config.Cmd, "--http-addr="+addr)...)
	var log strings.Builder
	run := exec.CommandContext(context.WithoutCancel(t.Context()), command[0], command[1:]...)
	run.Stdout, run.Stderr = &log, &log
	must(t, run.Start())
	stop := sync.OnceValue(func() error {
		return errors.Join(syscall.Kill(innermost(t, run.Process.Pid), syscall.SIGTERM), run.Wait())
	})
	t.Cleanup(func() { _ = stop() })
	stacktest.Eventually(t, "readiness", func() bool {
		status, _, _ := process.Get(t.Context(), addr, "/readyz")
		return status == 200
	})
	p.wantBothStreamsAtWork()
	do(inImage("verify", "handbook", "--strict")...)
	metrics, err := process.Scrape(t.Context(), addr)
	must(t, err)
	equal(t, "pinsync_build_info", metrics.Sum("pinsync_build_info", `version="`+version+`"`), 1)

	pid := innermost(t, run.Process.Pid)
	contains(t, do("cat", "/proc/"+strconv.Itoa(pid)+"/status"), "pinsync", "Uid:\t65532\t65532", "Gid:\t65532\t65532")
	if err := stop(); err != nil {
		t.Errorf("run: %v\n%s", err, &log)
	}
	noPassword(t, "the log", log.String())
}

// innermost returns the last of a chain of processes, each of which started the next.
func innermost(t *testing.T, pid int) int {
	// pgrep fails, and prints nothing, for a process without children.
	children, _ := tool(context.WithoutCancel(t.Context()), nil, "pgrep", "--parent", strconv.Itoa(pid))
	child, err := strconv.Atoi(strings.TrimSpace(children))
	if err != nil {
		return pid
	}
	return innermost(t, child)
}
