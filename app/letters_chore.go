package app

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/letters"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

const (
	// restPerLetter keeps the chore to about a twentieth of the time, however many letters wait.
	restPerLetter = 200 * time.Microsecond
	// idleLetterRound is how often the letters are read though nothing seems to have moved: a
	// rebuild moves no position, and a command may be killed before it moves the bookmark.
	idleLetterRound = 5 * time.Minute
	// lettersPerLookup is how many letters have their rows looked up at a time.
	lettersPerLookup = 2000
	// maxSupersededLines is how many letters of a round get a log line of their own.
	maxSupersededLines = 40
)

// checkLetterTopic speaks up before the first defect halts a partition, or a letter is lost.
func (s *Stream[R]) checkLetterTopic(ctx context.Context) {
	log := s.reporter.Log.With("topic", s.names.LetterTopic)
	for missing := false; ; {
		retention, err := s.names.Log.Retention(ctx, s.names.LetterTopic)
		switch {
		case errors.Is(err, ports.ErrSettingsHidden):
			log.InfoContext(ctx, "the dead-letter topic's retention could not be checked", "error", err)
			return
		case err == nil:
			if removal := retention.Removal(); removal != "" {
				log.WarnContext(ctx, "unresolved dead letters can be lost", "warning", "the topic "+removal+"; "+event.KeepForever)
			}
			return
		case errors.Is(err, ports.ErrNoTopic) && !missing:
			missing = true
			log.WarnContext(ctx, "the first dead letter will halt its partition", "error", err)
		}
		if !task.Sleep(ctx, checksPerChore*s.settings.CheckEvery) {
			return
		}
	}
}

// tendLetters resolves the letters that a newer row has superseded, counts the others and moves
// the bookmark, until ctx ends.
func (s *Stream[R]) tendLetters(ctx context.Context) {
	chore := letterChore[R]{Stream: s}
	defer chore.forgetCount()
	var failures task.FailureLog
	for {
		err := chore.round(ctx)
		if errors.Is(err, ports.ErrNoTopic) {
			chore.setCount(0)
		}
		failures.Note(ctx, s.reporter.Log, unlessNoTopic(err), "chore", "dead letters")
		if !task.AwaitRound(ctx, checksPerChore*s.settings.CheckEvery) {
			return
		}
	}
}

// letterChore is what tendLetters remembers between rounds.
type letterChore[R any] struct {
	*Stream[R]
	hasBookmark bool
	// positions and view are those at the start of the last whole round, and done when a reading last ended.
	positions event.Positions
	view      letters.View
	done      time.Time
}

func (c *letterChore[R]) round(ctx context.Context) error {
	leads := c.loop.Leads()
	if !leads {
		c.forgetCount()
	}
	pass := c.gate.Last()
	if pass == nil {
		return nil // The watcher of the store reports why.
	}
	if !c.hasBookmark {
		return c.setBookmark(ctx)
	}
	if !leads {
		return nil
	}
	round := task.InRound(ctx, c.settings.CheckEvery)
	positions, err := c.state.Positions(round)
	if err != nil {
		return err
	}
	view, err := c.letters.View(round)
	if err != nil {
		return err
	}
	if !c.isDue(positions, view) {
		return nil
	}
	defer func() { c.done = time.Now() }()
	if err := c.supersede(ctx, pass.Source); err != nil {
		return err
	}
	if err := c.letters.MoveBookmark(ctx); err != nil {
		return err
	}
	c.positions = positions
	c.view = view
	return nil
}

// isDue reports whether the letters are worth reading again. The rest shrinks with the view, so the
// count follows at once when a command has resolved a million.
func (c *letterChore[R]) isDue(positions event.Positions, view letters.View) bool {
	counted := c.unresolvedLetters.Load()
	if counted == nil {
		return true
	}
	rest := time.Duration(min(*counted, view.Open())) * restPerLetter
	if view.Equal(c.view) && (view.Open() == 0 || maps.Equal(positions, c.positions)) {
		rest = max(rest, idleLetterRound)
	}
	return time.Since(c.done) >= rest
}

func (c *letterChore[R]) setCount(unresolved int64) {
	c.unresolvedLetters.Store(&unresolved)
	c.reporter.Observer.Letters(c.Name(), unresolved, true)
}

// forgetCount leaves the counting to the instance that leads.
func (c *letterChore[R]) forgetCount() {
	if c.unresolvedLetters.Swap(nil) != nil {
		c.reporter.Observer.Letters(c.Name(), 0, false)
	}
}

// setBookmark is every instance's first round: what the topic removes from then on is lost.
func (c *letterChore[R]) setBookmark(ctx context.Context) error {
	view, err := c.letters.View(ctx)
	if err == nil && !view.HasBookmark() {
		err = c.letters.MoveBookmark(ctx)
	}
	c.hasBookmark = err == nil
	return err
}

// supersede resolves the letters whose row has a higher version, and counts the others.
func (c *letterChore[R]) supersede(ctx context.Context, src source.Source[R]) error {
	var unresolved, resolved int64
	buffer := batch.Buffer[event.Letter]{Size: lettersPerLookup, Write: func(some []event.Letter) error {
		superseded, err := c.superseded(ctx, src, some)
		if err != nil {
			return err
		}
		if err := c.resolve(ctx, superseded, event.Superseded); err != nil {
			return err
		}
		unresolved += int64(len(some) - len(superseded))
		for _, letter := range superseded {
			resolved++
			if resolved <= maxSupersededLines {
				c.reporter.Log.InfoContext(ctx, "superseded", "letter", letter.ID().String(), task.DefectAttr(&letter.Defect))
			}
		}
		return nil
	}}
	err := c.letters.Unresolved(ctx, &source.Meter{}, func(letter event.Letter) error { return buffer.Add(letter, letter.Source.Size()) })
	if err == nil {
		err = buffer.Flush()
	}
	if resolved > maxSupersededLines {
		c.reporter.Log.InfoContext(ctx, "more superseded", "letters", resolved-maxSupersededLines)
	}
	if err == nil {
		c.setCount(unresolved)
	}
	return err
}

// superseded returns those of some whose id and version can be read, and whose row has a higher version.
func (c *letterChore[R]) superseded(ctx context.Context, src source.Source[R], some []event.Letter) ([]event.Letter, error) {
	var readable []event.Letter
	var keys []audit.Key
	var versions []int64
	for i, e := range decodeLetters(src, some) {
		// A value that was cut or does not parse may leave a part of its id.
		if e.Message.Value == nil || some[i].Truncated || e.Defect != nil && e.Defect.Code == event.CodeMalformed {
			continue
		}
		if version := c.handler.Version(&e.Row); version > 0 {
			readable = append(readable, some[i])
			keys = append(keys, c.handler.Key(&e.Row))
			versions = append(versions, version)
		}
	}
	if len(keys) == 0 {
		return nil, nil
	}
	stored, err := c.handler.Versions(ctx, keys)
	var superseded []event.Letter
	for i, letter := range readable {
		if stored[keys[i]] > versions[i] {
			superseded = append(superseded, letter)
		}
	}
	return superseded, err
}
