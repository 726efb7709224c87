package porttest

import (
	"context"
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/pin-chessboard/pinsync/domain/event"
)

const (
	// timeout bounds a subtest's waits. Only a failing one uses it up.
	timeout = time.Minute
	// grace is the time that something forbidden gets to happen. A slow machine
	// may miss a fault, but cannot fail a sound implementation.
	grace = 150 * time.Millisecond
	// glance is the time between two checks of a condition.
	glance = 10 * time.Millisecond

	// refusedName is the one that a fixture's constraint refuses.
	refusedName = "Bad"
	// awkwardText breaks careless quoting in SQL, arrays, COPY and JSON.
	awkwardText = `O'Brien "q" \ \\ \N \n {a,b} ? $1 %s NULL` + "\t\r\nОрёл 🏠 "
)

var errAbort = errors.New("porttest: aborted on purpose")

// rule is one clause of a contract.
type rule[F any] struct {
	name  string
	check func(context.Context, *testing.T, F)
}

func run[F any](t *testing.T, open func(*testing.T) F, rules []rule[F]) {
	t.Helper()
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			fixture := open(t)
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			defer cancel()
			r.check(ctx, t, fixture)
		})
	}
}

func must(t *testing.T, call string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", call, err)
	}
}

func wantError(t *testing.T, call string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s returned the error %v, want %q", call, err, want)
	}
}

func wantDefect(t *testing.T, call string, err error) {
	t.Helper()
	if defect, ok := errors.AsType[*event.Defect](err); !ok || defect.Code != event.CodeStoreRefused {
		t.Errorf("%s returned the error %v, want a %s defect", call, err, event.CodeStoreRefused)
	}
}

// equal takes a nil slice or map for an empty one.
func equal[T any](t *testing.T, what string, want, got T, options ...cmp.Option) {
	t.Helper()
	if reflect.DeepEqual(want, got) { // A diff of thousands of rows takes seconds.
		return
	}
	if diff := cmp.Diff(want, got, append(options, cmpopts.EquateEmpty())...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// wantRecent allows for a server with a clock of its own.
func wantRecent(t *testing.T, what string, got time.Time) {
	t.Helper()
	if time.Since(got).Abs() > 2*timeout {
		t.Errorf("%s is %s, want about now", what, got)
	}
}

func eventually(ctx context.Context, t *testing.T, what string, holds func() bool) {
	t.Helper()
	for !holds() {
		select {
		case <-ctx.Done():
			t.Fatalf("gave up waiting until %s", what)
		case <-time.After(glance):
		}
	}
}

// meanwhile starts fn, which may have to wait for the caller's transaction, and
// gives it a head start. The result waits for fn.
func meanwhile(fn func() error) (wait func() error) {
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = fn()
	}()
	select {
	case <-done:
	case <-time.After(grace):
	}
	return func() error {
		<-done
		return err
	}
}
