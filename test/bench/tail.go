package bench

import (
	"bytes"
	"sync"
)

const (
	tailBytes  = 1 << 20
	shownBytes = 2000
)

// tail keeps the end of a process's output, and counts its lines. It is safe for concurrent use.
type tail struct {
	mu    sync.Mutex
	text  []byte
	lines int
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text[max(0, len(t.text)-tailBytes):], p...)
	t.lines += bytes.Count(p, []byte("\n"))
	return len(p), nil
}

func (t *tail) lineCount() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lines
}

// end returns enough for an error message. Of a crash that is its cause, and not the last of its stacks.
func (t *tail) end() string {
	if cause := t.lineWith("fatal error:"); cause != "" {
		return cause
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text[max(0, len(t.text)-shownBytes):])
}

// lineWith returns the first whole line that has part in it, or "".
func (t *tail) lineWith(part string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	for line := range bytes.Lines(t.text) {
		if bytes.Contains(line, []byte(part)) && bytes.HasSuffix(line, []byte("\n")) {
			return string(line)
		}
	}
	return ""
}
