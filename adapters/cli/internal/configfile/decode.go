package configfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxBrackets limits nesting, since the parser's time grows with the square of the depth.
	maxBrackets = 1000
	// maxKeys limits what aliases expand to, which the decoder does not.
	maxKeys = 10_000
)

var (
	tabIndent = regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`)
	// pastedSpaces are the no-break spaces that come with YAML copied from a web page or a chat.
	pastedSpaces = regexp.MustCompile(`(?m)(^|:) *\x{A0}[ \x{A0}]*`)
)

// decode fills in f.Document, and f.entries for the places of mistakes.
func (f *File) decode(content []byte) error {
	tokens, err := f.tokenize(content)
	if err != nil {
		return err
	}
	// Duplicates are refused by the survey. The decoder would also count a key that overrides a merged one.
	parsed, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if bad, ok := errors.AsType[yaml.Error](err); ok && bad.GetToken() != nil {
		return f.errorAt(bad.GetToken().Position.Line, nil, "this is not YAML: %s", bad.GetMessage())
	}
	if err != nil {
		return f.explain(err)
	}
	for _, doc := range parsed.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType || doc.Body.Type() == ast.NullType {
			continue
		}
		s := survey{file: f, anchors: map[string]int{}}
		body, err := s.value(nil, doc.Body)
		if err != nil {
			return err
		}
		if body.Type() != ast.MappingType && body.Type() != ast.AnchorType {
			return f.errorAt(body.GetToken().Position.Line, nil, "%s", takes(nil))
		}
		if err := yaml.NodeToValue(body, &f.Document, yaml.Strict(), yaml.AllowDuplicateMapKey()); err != nil {
			return f.explain(err)
		}
	}
	return f.checkValues()
}

// tokenize returns the tokens of a file's one document.
func (f *File) tokenize(content []byte) (token.Tokens, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || slices.Contains(content, 0) {
		return nil, fmt.Errorf("%s: this is not text: save it as UTF-8", f.Name)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))
	text = pastedSpaces.ReplaceAllStringFunc(text, strings.NewReplacer("\u00A0", " ").Replace)
	if at := tabIndent.FindStringIndex(text); at != nil {
		return nil, f.errorAt(1+strings.Count(text[:at[0]], "\n"), nil, "YAML is indented with spaces, and this line has a tab")
	}

	tokens := lexer.Tokenize(text)
	var brackets int
	var begun, ended bool
	for _, t := range tokens {
		switch t.Type {
		case token.CommentType:
			continue
		case token.DocumentHeaderType, token.DocumentEndType:
			ended = begun
			continue
		case token.MappingValueType:
			begun = true
		case token.MappingStartType, token.SequenceStartType, token.SequenceEntryType, token.MappingKeyType:
			brackets++
		case token.BoolType, token.IntegerType, token.BinaryIntegerType, token.OctetIntegerType, token.HexIntegerType,
			token.FloatType, token.InfinityType, token.NanType:
			t.Type = token.StringType // or the decoder would make 1.1 of 1.10, and 7 of 007
		default:
		}
		line := t.Position.Line
		switch {
		case ended:
			return nil, f.errorAt(line, nil, "a second document starts here; remove the --- or ... before it")
		case brackets > maxBrackets:
			return nil, f.errorAt(line, nil, "the file has more than %d brackets and list items", maxBrackets)
		case strings.ContainsRune(t.Value, utf8.RuneError):
			return nil, f.errorAt(line, nil, "this is not UTF-8; save the file as UTF-8")
		}
	}
	return tokens, nil
}

// survey walks the syntax ahead of the decoder. It notes where each key is, and leaves
// nothing that the decoder would read otherwise than YAML says.
type survey struct {
	file    *File
	keys    int            // so far, with the aliases expanded
	anchors map[string]int // the keys in each
}

// value returns node as the decoder should see it.
func (s *survey) value(key Key, node ast.Node) (ast.Node, error) {
	switch n := node.(type) {
	case *ast.MappingNode:
		return n, s.mapping(key, n)
	case *ast.SequenceNode:
		return n, s.list(key, n)
	case *ast.AnchorNode:
		return n, s.anchor(key, n)
	case *ast.AliasNode:
		return n, s.alias(key, n)
	case *ast.LiteralNode:
		n.Value.Value = strings.TrimSpace(n.Value.Value)
	case *ast.MappingKeyNode:
		return s.value(key, n.Value)
	case *ast.TagNode:
		if !slices.Contains([]string{"!!str", "!!int", "!!map"}, n.Start.Value) {
			return nil, s.errorf(key, n, "the tag %.40s means nothing here", n.Start.Value)
		}
		return s.value(key, n.Value)
	}
	return node, nil
}

func (s *survey) errorf(key Key, at ast.Node, format string, args ...any) error {
	return s.file.errorAt(at.GetToken().Position.Line, key, format, args...)
}

// entry notes a key or a list item, and returns its value as the decoder should see it.
func (s *survey) entry(key Key, name *token.Token, value ast.Node) (ast.Node, error) {
	s.keys++
	i := len(s.file.entries)
	s.file.entries = append(s.file.entries, entry{key: key, name: name})
	value, err := s.value(key, value)
	if err != nil {
		return nil, err
	}
	bare := value
	if anchor, ok := value.(*ast.AnchorNode); ok {
		bare = anchor.Value
	}
	s.file.entries[i].value = bare.GetToken()
	s.file.entries[i].empty = bare.Type() == ast.NullType
	return value, nil
}

// mapping also puts the merges first and in reverse, since the decoder lets the last key win.
func (s *survey) mapping(parent Key, n *ast.MappingNode) error {
	var merges, own []*ast.MappingValueNode
	lines := map[string]int{}
	for _, pair := range n.Values {
		if pair.Key.IsMergeKey() {
			sources := []ast.Node{pair.Value}
			if list, ok := pair.Value.(*ast.SequenceNode); ok {
				sources = list.Values
			}
			for _, source := range sources {
				source, err := s.value(parent, source)
				if err != nil {
					return err
				}
				merges = append(merges, ast.MappingValue(pair.Start, pair.Key, source))
			}
			continue
		}

		written, err := s.value(parent, pair.Key)
		if err != nil {
			return err
		}
		name, ok := written.(*ast.StringNode)
		if !ok {
			return s.errorf(parent, pair.Key, "a key must be text; put it in quotes")
		}
		key := parent.child(name.Value)
		if line, twice := lines[name.Value]; twice {
			return s.errorf(key, name, "this key is on line %d already", line)
		}
		lines[name.Value] = name.Token.Position.Line
		value, err := s.entry(key, name.Token, pair.Value)
		if err != nil {
			return err
		}
		own = append(own, ast.MappingValue(pair.Start, name, value))
	}
	slices.Reverse(merges)
	n.Values = slices.Concat(merges, own)
	return nil
}

func (s *survey) list(parent Key, n *ast.SequenceNode) error {
	for i, item := range n.Values {
		item, err := s.entry(parent.child(strconv.Itoa(i+1)), item.GetToken(), item)
		if err != nil {
			return err
		}
		n.Values[i] = item
	}
	return nil
}

func (s *survey) anchor(key Key, n *ast.AnchorNode) error {
	before := s.keys
	value, err := s.value(key, n.Value)
	if err != nil {
		return err
	}
	name := n.Name.GetToken().Value
	if _, twice := s.anchors[name]; twice {
		return s.errorf(key, n, "there is another anchor &%.40s; give each its own name", name)
	}
	if value.Type() == ast.NullType {
		return s.errorf(key, n, "the anchor &%.40s has no value", name)
	}
	n.Value = value
	s.anchors[name] = s.keys - before
	return nil
}

func (s *survey) alias(key Key, n *ast.AliasNode) error {
	name := n.Value.GetToken().Value
	keys, defined := s.anchors[name]
	if !defined {
		return s.errorf(key, n, "no anchor &%.40s comes before this alias", name)
	}
	s.keys += 1 + keys
	if s.keys > maxKeys {
		return s.errorf(key, n, "the file's aliases expand to more than %d keys", maxKeys)
	}
	return nil
}
