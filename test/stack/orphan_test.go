package stack_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// doomedEnv marks the copy of the test that starts the servers and is killed.
const doomedEnv = "STACK_TEST_DOOMED"

func TestNothingOutlivesAKilledParent(t *testing.T) {
	if os.Getenv(doomedEnv) != "" {
		serveUntilKilled(t)
		return
	}
	if testing.Short() {
		t.Skip("needs servers")
	}
	// The killed parent cannot clean up, and t.TempDir is closed to the account
	// that runs PostgreSQL for root.
	dir, err := os.MkdirTemp("", "pinsync-orphans-") //nolint:usetesting // See above.
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	check(t, os.Chmod(dir, 0o711))

	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), doomedEnv+"=1", "TMPDIR="+dir)
	parent.Stderr = os.Stderr
	_, err = parent.StdinPipe()
	check(t, err)
	stdout, err := parent.StdoutPipe()
	check(t, err)
	check(t, parent.Start())
	if output := bufio.NewReader(stdout); !isReady(output) {
		rest, _ := io.ReadAll(output)
		t.Fatalf("the parent did not start its servers: %s", rest)
	}
	if len(processesUsing(t, dir)) == 0 {
		t.Fatal("found no servers while they were running")
	}

	check(t, parent.Process.Kill())
	_ = parent.Wait() // Reports the kill.

	stacktest.Eventually(t, "the servers and their supervisors to exit", func() bool {
		return len(processesUsing(t, dir)) == 0
	})
}

func serveUntilKilled(t *testing.T) {
	t.Helper()
	startOwn(t, stack.Start, stack.Options{})
	fmt.Println("ready")
	_, err := io.Copy(io.Discard, os.Stdin)
	check(t, err)
}

func isReady(output *bufio.Reader) bool {
	line, _ := output.ReadString('\n')
	return line == "ready\n"
}

// processesUsing returns the command lines that mention dir, as those of all
// servers and supervisors do.
func processesUsing(t *testing.T, dir string) []string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "ps", "-Aww", "-o", "args=").Output()
	check(t, err)
	var found []string
	for line := range strings.Lines(string(output)) {
		if strings.Contains(line, dir) {
			found = append(found, line)
		}
	}
	return found
}
