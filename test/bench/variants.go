package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pin-chessboard/pinsync/test/process"
)

// variant returns a lab on the same servers, for another binary or config file.
func (l *lab) variant(binary process.Binary, config string) (*lab, error) {
	other := *l
	if other.Binary = binary; config == "" {
		return &other, nil
	}
	file := filepath.Join(l.dir, l.name("config")+".yaml")
	other.extra = []string{"PINSYNC_CONFIG=" + file}
	return &other, os.WriteFile(file, []byte(config), 0o600)
}

func (l *lab) inLargeInserts() *lab {
	other := *l
	other.extra = largeInserts()
	return &other
}

// capped returns a lab whose pinsync cannot map more than MemoryCap bytes of data, and dies if it tries.
// Unlike a cgroup, such a limit needs no rights. It is stricter: pages that are not resident count too.
func (l *lab) capped() (*lab, error) {
	if l.MemoryCap <= 0 {
		return l, nil
	}
	fmt.Fprintf(l.out, "  under a limit of %d MB (ulimit -d)\n", l.MemoryCap/1e6)
	script := filepath.Join(l.dir, l.name("capped"))
	other := *l
	other.Binary = process.Binary(script)
	// Each thread's stack counts in full, and would be 8 MB.
	text := fmt.Sprintf("#!/bin/sh\nulimit -s 256 && ulimit -d %d && exec '%s' \"$@\"\n", l.MemoryCap>>10, strings.ReplaceAll(string(l.Binary), "'", `'\''`))
	return &other, os.WriteFile(script, []byte(text), 0o700)
}

// against measures one backlog with both binaries.
func (l *lab) against(ctx context.Context, title string, size int, prepare func(*lab, context.Context, int) (*contender, error)) error {
	ours, err := prepare(l, ctx, l.scaled(size))
	if err != nil {
		return err
	}
	other, err := l.variant(l.Against, "")
	if err != nil {
		return err
	}
	theirs, err := prepare(other, ctx, l.scaled(size))
	if err != nil {
		return err
	}
	theirs.name = "the other binary"
	if err := l.compete(ctx, title+", beside another binary", ours, theirs); err != nil {
		return err
	}
	l.ratio("speed, to the other binary", theirs.seconds()/ours.seconds())
	return nil
}

// compare shows whether a change has made pinsync slower.
func (l *lab) compare(ctx context.Context) error {
	if l.Against == "" {
		return nil
	}
	return errors.Join(
		l.against(ctx, "Handbook", handbookCities, (*lab).handbookBacklog),
		l.against(ctx, "Developer", developerEvents, (*lab).developerBacklog),
		l.inLargeInserts().against(ctx, "Developer in large inserts", developerEvents, (*lab).developerBacklog),
		l.against(ctx, "Rename", renamedProjects, (*lab).renameBacklog),
	)
}
