package bench

import (
	"context"
	"errors"
	"os"
	"path/filepath"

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
	l.ratio("speed, to the other binary", theirs.seconds()/ours.seconds(), "at least 1")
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
		l.against(ctx, "Rename", renamedProjects, (*lab).renameBacklog),
	)
}
