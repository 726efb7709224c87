package fault

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// otherDefinition finds every event valid, so the oracle sees each row and project event that it writes.
const otherDefinition = `
handbook: {fields: {city: {Name: $.LastEventAt}, region: {Name: $.LastEventAt}}}
dimensions: {developer: {fields: {Name: $.Status}}}
outbox: {format: {payload: $.wrong}}`

// prepareMisconfigured waits until the instances have recorded their definition. It then makes an
// instance with another, which shares the first one's links so that a restore cuts it off too.
func (r *rig) prepareMisconfigured() {
	t := r.t
	config := filepath.Join(t.TempDir(), "other.yaml")
	must(t, os.WriteFile(config, []byte(otherDefinition), 0o600))
	log, err := os.Create(filepath.Join(t.ArtifactDir(), "misconfigured.log"))
	must(t, err)
	t.Cleanup(func() { must(t, log.Close()) })
	addr := r.freeAddr()
	settings := slices.Concat(r.instances[0].settings, []string{"PINSYNC_CONFIG=" + config, "PINSYNC_HTTP_ADDR=" + addr})
	r.misconfigured = &instance{addr: addr, settings: settings, log: log}

	for _, stream := range streams {
		stacktest.Eventually(t, "the definition of "+stream, func() bool {
			result, err := r.binary.Run(t.Context(), settings, "dlq", "list", stream)
			must(t, err)
			return strings.Contains(result.Stderr, "another definition")
		})
	}
}

// useOtherDefinition starts the misconfigured instance, and has a shell like it try to rebuild each stream.
func (r *rig) useOtherDefinition(ctx context.Context, _ int, hold time.Duration) error {
	in := r.misconfigured
	if err := r.start(in); err != nil {
		return err
	}
	var failures []error
	for _, stream := range streams {
		result, err := r.binary.Run(ctx, in.settings, "rebuild", stream, "--trust-log")
		if err == nil && result.ExitCode != 2 {
			err = fmt.Errorf("rebuild %s with another definition: exit %d:\n%s%s", stream, result.ExitCode, result.Stdout, result.Stderr)
		}
		failures = append(failures, err)
	}
	time.Sleep(hold)
	return errors.Join(append(failures, in.end(syscall.SIGTERM))...)
}
