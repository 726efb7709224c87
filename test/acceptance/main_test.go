package acceptance

import (
	"context"
	"flag"
	"os"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/pin-chessboard/pinsync/test/process"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

var binaryDir string

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "4") // the tests mostly wait; the command line still wins
	stacktest.Main(m, func() error { return os.RemoveAll(binaryDir) }, func() error { return goleak.Find() })
}

var build = sync.OnceValues(func() (binary process.Binary, err error) {
	if binaryDir, err = os.MkdirTemp("", "pinsync-acceptance-"); err != nil {
		return "", err
	}
	return process.Build(context.Background(), binaryDir)
})

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
