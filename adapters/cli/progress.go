package cli

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/pin-chessboard/pinsync/app"
)

// withProgress shows a bar while do runs, if a person is watching.
func withProgress[T any](con console, label string, do func(app.Progress) (T, error)) (T, error) {
	bar := newBar(con, label)
	defer bar.stop()
	return do(bar.set)
}

// bar shows a command's progress on standard error, if that is a terminal.
type bar struct {
	// shown is nil if it is not, and once the bar has stopped.
	shown *progressbar.ProgressBar
}

func newBar(con console, label string) *bar {
	if !isTerminal(con.err) {
		return &bar{}
	}
	// The total grows as a command goes on, so no time is predicted.
	return &bar{progressbar.NewOptions64(1,
		progressbar.OptionSetWriter(con.err), progressbar.OptionSetDescription(label), progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(false), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(100*time.Millisecond))}
}

// set is an app.Progress. Only the display is at stake, so its errors do not count.
func (b *bar) set(done, total int64) {
	if b.shown != nil {
		b.shown.ChangeMax64(total + 1) // A full bar would stop.
		_ = b.shown.Set64(done)
	}
}

func (b *bar) stop() {
	if b.shown != nil {
		_ = b.shown.Clear()
		b.shown = nil
	}
}

// yieldTo returns out for results that come while the bar runs. On a terminal, the first of them take its place.
func (b *bar) yieldTo(out io.Writer) io.Writer {
	if !isTerminal(out) {
		return out
	}
	return afterBar{b, out}
}

type afterBar struct {
	bar *bar
	out io.Writer
}

func (w afterBar) Write(text []byte) (int, error) {
	w.bar.stop()
	return w.out.Write(text)
}
