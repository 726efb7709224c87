package stack

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const (
	lockInterval     = 100 * time.Millisecond
	progressInterval = 10 * time.Second

	partialSuffix = ".partial"

	// publicCache takes the place of root's own folder, which no other account may enter.
	publicCache = "/var/cache"
)

// An artifact is a directory that is made once and kept in the user's cache.
type artifact struct {
	name   string // Holds the version, so that a new pin is a new directory.
	title  string
	public bool // An account other than root must be able to run it.
	fill   func(ctx context.Context, dir string) error
}

// fetch returns the artifact's directory, making it if need be. Processes take
// turns through a lock, and the directory appears only when it is complete.
func (a artifact) fetch(ctx context.Context, opts Options) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("fetch %s: %w", a.title, err)
	}
	if a.public && os.Geteuid() == 0 {
		cache = publicCache
	}
	dir := filepath.Join(cache, "pinsync", a.name)
	if exists(dir) {
		return dir, nil
	}

	opts.report(fmt.Sprintf("Fetching %s, once, into %s", a.title, dir))
	done := make(chan error, 1)
	go func() { done <- a.install(ctx, dir) }()
	for began := time.Now(); ; {
		select {
		case <-time.After(progressInterval):
			opts.report(fmt.Sprintf("Still fetching %s (%.0f s)", a.title, time.Since(began).Seconds()))
		case err := <-done:
			if err != nil {
				return "", fmt.Errorf("fetch %s: %w", a.title, err)
			}
			opts.report("Fetched " + a.title)
			return dir, nil
		}
	}
}

func (a artifact) install(ctx context.Context, dir string) (err error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	lock, err := lockFile(ctx, dir+".lock")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	if exists(dir) {
		return nil // Another process made it while this one waited.
	}

	partial := dir + partialSuffix
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	if err := os.Mkdir(partial, 0o750); err != nil {
		return err
	}
	if err := a.fill(ctx, partial); err != nil {
		return errors.Join(err, os.RemoveAll(partial))
	}
	return os.Rename(partial, dir)
}

// lockFile takes a lock that lasts until the file is closed or its holder dies.
// It polls, because a blocking flock cannot be cancelled.
func lockFile(ctx context.Context, path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return file, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errors.Join(err, file.Close())
		}
		select {
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), file.Close())
		case <-time.After(lockInterval):
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
