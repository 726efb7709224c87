package cli

import (
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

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
