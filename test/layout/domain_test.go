package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// pure lists the parts of the standard library that only compute.
var pure = []string{
	"bytes", "cmp", "crypto/sha256", "encoding/base64", "encoding/binary", "encoding/hex", "encoding/json", "errors", "fmt", "hash/maphash",
	"iter", "maps", "math", "math/big", "math/bits", "net/netip", "regexp", "slices", "sort", "strconv", "strings", "time", "unicode", "unicode/utf8",
}

// impure matches what, in the packages that the domain may import, reaches the
// clock, the time zone, the terminal or a source of randomness.
var impure = regexp.MustCompile(`^(` +
	`time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker|Local|LoadLocation)|` +
	`fmt\.(Print|Fprint|Scan|Fscan)\w*|` +
	`uuid\.New(String|Random|UUID|V6|V7)?)$`)

func TestDomainImportsNoIOContextOrLogging(t *testing.T) {
	for _, p := range list(t, "./domain/...") {
		for _, imported := range p.Imports {
			if standard(imported) && !slices.Contains(pure, imported) {
				t.Errorf("%s imports %s, which is not known to be pure", p.ImportPath, imported)
			}
		}
	}
}

func TestDomainHasNoClockPrintingOrStructTags(t *testing.T) {
	positions := token.NewFileSet()
	for _, p := range list(t, "./domain/...") {
		for _, name := range p.GoFiles {
			file, err := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			for node := range ast.Preorder(file) {
				switch node := node.(type) {
				case *ast.Field:
					if node.Tag != nil {
						t.Errorf("%s: struct tag %s", positions.Position(node.Pos()), node.Tag.Value)
					}
				case *ast.SelectorExpr:
					if used := types.ExprString(node); impure.MatchString(used) {
						t.Errorf("%s: uses %s", positions.Position(node.Pos()), used)
					}
				}
			}
		}
	}
}
