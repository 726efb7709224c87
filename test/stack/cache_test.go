package stack

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func TestConcurrentFetchesFillTheCacheOnce(t *testing.T) {
	useEmptyCache(t)
	var fills atomic.Int32
	thing := artifact{name: "thing", fill: func(_ context.Context, dir string) error {
		fills.Add(1)
		return os.WriteFile(filepath.Join(dir, "content"), nil, 0o600)
	}}

	var fetches sync.WaitGroup
	for range 8 {
		fetches.Go(func() {
			dir, err := thing.fetch(t.Context(), Options{})
			if err != nil || !exists(filepath.Join(dir, "content")) {
				t.Errorf("fetch = %q, %v; want a complete directory", dir, err)
			}
		})
	}
	fetches.Wait()
	if n := fills.Load(); n != 1 {
		t.Errorf("filled %d times, want once", n)
	}
}

func TestAFailedFetchIsNotCached(t *testing.T) {
	useEmptyCache(t)
	errOffline := errors.New("offline")
	thing := artifact{name: "thing", fill: func(context.Context, string) error { return errOffline }}

	for range 2 {
		if _, err := thing.fetch(t.Context(), Options{}); !errors.Is(err, errOffline) {
			t.Errorf("error = %v, want %v", err, errOffline)
		}
	}
}

func useEmptyCache(t *testing.T) {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
}
