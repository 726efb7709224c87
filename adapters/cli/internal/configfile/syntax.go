package configfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxBrackets limits nesting, since the parser's time grows with the square of the depth.
const maxBrackets = 1000

var (
	tabIndent = regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`)
	// pastedSpaces are the no-break spaces that come with YAML copied from a web page or a chat.
	pastedSpaces = regexp.MustCompile(`(?m)(^|:) *\x{A0}[ \x{A0}]*`)
)

// parseTree returns the keys of a file's one document.
func parseTree(content []byte) (*node, error) {
	tokens, err := tokenize(content)
	if err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey()) // the builder names the key in full
	if bad, ok := errors.AsType[yaml.Error](err); ok && bad.GetToken() != nil {
		return nil, &mistake{bad.GetToken().Position.Line, "this is not YAML: " + bad.GetMessage()}
	} else if err != nil {
		return nil, err
	}

	root := &node{line: 1}
	for _, doc := range file.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		root.line = doc.Body.GetToken().Position.Line
		if err := (&builder{anchors: map[string]*node{}}).fill(root, doc.Body); err != nil {
			return nil, err
		}
	}
	return root, nil
}

func tokenize(content []byte) (token.Tokens, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(content, 0) >= 0 {
		return nil, errors.New("this is not text: save it as UTF-8")
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))
	text = pastedSpaces.ReplaceAllStringFunc(text, strings.NewReplacer("\u00A0", " ").Replace)
	if at := tabIndent.FindStringIndex(text); at != nil {
		return nil, &mistake{1 + strings.Count(text[:at[0]], "\n"), "YAML is indented with spaces, and this line has a tab"}
	}
	tokens := lexer.Tokenize(text)
	return tokens, checkTokens(tokens)
}

func checkTokens(tokens token.Tokens) error {
	var brackets int
	var begun, ended bool
	for _, t := range tokens {
		switch t.Type {
		case token.CommentType:
			continue
		case token.DocumentHeaderType, token.DocumentEndType:
			ended = begun
			continue
		case token.MappingStartType, token.SequenceStartType, token.SequenceEntryType, token.MappingKeyType:
			brackets++
		default:
		}
		begun = begun || t.Type == token.MappingValueType
		if ended {
			return &mistake{t.Position.Line, "a second document starts here; remove the --- or ... before it"}
		}
		if brackets > maxBrackets {
			return &mistake{t.Position.Line, fmt.Sprintf("the file has more than %d brackets and list items", maxBrackets)}
		}
	}
	return nil
}
