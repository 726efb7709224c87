// Package jsonpath matches the names of fields as producers spell them, and parses the
// paths that lead to a field.
package jsonpath

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Path is the names that lead to a value. That of the root is empty, but not nil.
type Path []string

// Parse reads $ and names joined by dots.
func Parse(text string) (Path, error) {
	names := Path(strings.Split(text, "."))
	if names[0] != "$" || !names.Writable() {
		return nil, fmt.Errorf("%q is not a path: write $ and names joined by dots, as in $.message.id; there are no filters or indexes", text)
	}
	return names[1:], nil
}

// ParseField is Parse for a path that cannot be the root.
func ParseField(text string) (Path, error) {
	p, err := Parse(text)
	if err != nil {
		return nil, err
	}
	if len(p) == 0 {
		return nil, errors.New("it needs a name after $")
	}
	return p, nil
}

func (p Path) String() string { return strings.Join(slices.Concat([]string{"$"}, p), ".") }

// Writable reports whether Parse would read p back from its String.
func (p Path) Writable() bool {
	for _, name := range p {
		if Fold(name) == "" || name != strings.TrimSpace(name) || strings.ContainsAny(name, ".[]*") {
			return false
		}
	}
	return true
}

// Child returns the path of a member of the object at p.
func (p Path) Child(name string) Path { return append(slices.Clone(p), name) }

// Within reports whether p is parent or lies beneath it.
func (p Path) Within(parent Path) bool {
	return len(p) >= len(parent) && slices.EqualFunc(p[:len(parent)], parent, Equal)
}

var withoutSeparators = strings.NewReplacer("_", "", "-", "")

// Fold returns the form that all spellings of a name share: lower case, without _ and -.
func Fold(name string) string { return strings.ToLower(withoutSeparators.Replace(name)) }

// Canonical is Fold, but keeps the mark of a name that begins with a separator, since _id finds
// another member than id does in an event that has both.
func Canonical(name string) string {
	if name != "" && IsSeparator(name[0]) {
		return "_" + Fold(name)
	}
	return Fold(name)
}

// Canonical returns the one spelling of all paths that find the same value.
func (p Path) Canonical() Path {
	canonical := make(Path, len(p))
	for i, name := range p {
		canonical[i] = Canonical(name)
	}
	return canonical
}

// Equal reports whether a and b are spellings of one name.
func Equal(a, b string) bool { return Fold(a) == Fold(b) }

// IsSeparator reports whether Fold drops c.
func IsSeparator(c byte) bool { return c == '_' || c == '-' }

// Matches is Equal for the name of an event's member. It allocates nothing for ASCII, and
// an empty name matches none.
func Matches(member []byte, name string) bool {
	if len(member) == 0 || name == "" {
		return false
	}
	if string(member) == name {
		return true
	}
	i, j := 0, 0
	for {
		for i < len(member) && IsSeparator(member[i]) {
			i++
		}
		for j < len(name) && IsSeparator(name[j]) {
			j++
		}
		switch {
		case i == len(member) || j == len(name):
			return i == len(member) && j == len(name)
		case member[i] >= utf8.RuneSelf:
			return Equal(string(member[i:]), name[j:])
		case member[i] != name[j] && unicode.ToLower(rune(member[i])) != unicode.ToLower(rune(name[j])):
			return false
		}
		i++
		j++
	}
}

// Hash is the same for all spellings of a name. It allocates nothing for ASCII.
func Hash[T string | []byte](name T) uint32 {
	var hash uint32
	for i := range len(name) {
		switch c := name[i]; {
		case c >= utf8.RuneSelf:
			for _, c := range []byte(Fold(string(name[i:]))) {
				hash = hash*33 + uint32(c|lowerCase)
			}
			return hash
		case !IsSeparator(c):
			hash = hash*33 + uint32(c|lowerCase)
		}
	}
	return hash
}

// lowerCase is the bit that makes an ASCII letter small.
const lowerCase = 'a' - 'A'
