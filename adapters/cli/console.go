package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"
)

// console writes results to out, and logs and progress to err.
type console struct {
	in       io.Reader
	out, err io.Writer
	adviser
}

func newConsole(p Program) console {
	return console{
		in: cmp.Or[io.Reader](p.Stdin, os.Stdin), out: cmp.Or[io.Writer](p.Stdout, os.Stdout), err: cmp.Or[io.Writer](p.Stderr, os.Stderr),
		adviser: adviser{p.Name},
	}
}

// say writes a line of results.
func (c console) say(format string, args ...any) {
	fmt.Fprintln(c.out, printable(fmt.Sprintf(format, args...)))
}

// format chooses between output for people and for scripts.
type format struct {
	JSON bool `name:"json" help:"Print JSON."`
}

// print writes result as JSON, or else the table that fill makes of it.
func (f format) print(con console, result any, fill func(*table)) error {
	if f.JSON {
		text, err := json.Marshal(result, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(safeJSON{con.out}, "%s\n", text)
		return err
	}
	t := newTable(con.out)
	fill(t)
	return t.Flush()
}

// table aligns rows. A row with a single cell ends the alignment, so one table can hold several.
type table struct{ *tabwriter.Writer }

func newTable(w io.Writer) *table { return &table{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)} }

func (t *table) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = printable(fmt.Sprint(cell))
	}
	fmt.Fprintln(t, strings.Join(texts, "\t"))
}

func (t *table) line(format string, args ...any) { t.row(fmt.Sprintf(format, args...)) }

// printable escapes the characters that a terminal would interpret rather than show.
func printable(text string) string {
	var b strings.Builder
	for _, r := range strings.ToValidUTF8(text, "\uFFFD") {
		if strconv.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// age is the time since t, in whole milliseconds, or 0 if t is zero.
func age(t time.Time) time.Duration {
	if t.IsZero() {
		return 0
	}
	return max(0, time.Since(t).Round(time.Millisecond))
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// safeJSON escapes the characters that JSON allows in a string but a terminal would
// interpret. The JSON's meaning stays the same. No Write may end within a character.
type safeJSON struct{ w io.Writer }

func (s safeJSON) Write(text []byte) (int, error) {
	safe := make([]byte, 0, len(text))
	for _, r := range string(text) {
		if r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			safe = fmt.Appendf(safe, `\u%04x`, r)
		} else {
			safe = utf8.AppendRune(safe, r)
		}
	}
	if _, err := s.w.Write(safe); err != nil {
		return 0, err
	}
	return len(text), nil
}
