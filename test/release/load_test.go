package release

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"
)

// load returns the library as it is in the tree, and the packages of others at paths.
func load(t *testing.T, paths []string) (current api, foreign map[string]*types.Package) {
	t.Helper()
	loaded, err := packages.Load(
		&packages.Config{Context: t.Context(), Dir: root, Mode: packages.NeedName | packages.NeedFiles | packages.NeedTypes},
		append(paths, "./domain/...", "./ports/...", "./app/...", "./adapters/...")...)
	must(t, err)
	foreign = map[string]*types.Package{}
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			t.Fatal(p.Errors)
		}
		if !ours(p.PkgPath) {
			foreign[p.PkgPath] = p.Types
			continue
		}
		current = append(current, p.Types)
		// The test cache notices only the files that this process looks at.
		for _, name := range append(p.GoFiles, p.Dir) {
			_, err := os.Stat(name)
			must(t, err)
		}
	}
	return current, foreign
}

// source is an archive's packages, each of which is one file.
type source struct {
	positions *token.FileSet
	files     map[string]*ast.File // by import path
}

func parse(t *testing.T, archive *txtar.Archive) source {
	t.Helper()
	s := source{token.NewFileSet(), map[string]*ast.File{}}
	for _, file := range archive.Files {
		parsed, err := parser.ParseFile(s.positions, file.Name, file.Data, parser.SkipObjectResolution)
		must(t, err)
		s.files[module+"/"+file.Name] = parsed
	}
	return s
}

func (s source) foreignImports() (paths []string) {
	for _, file := range s.files {
		for _, spec := range file.Imports {
			if path := strings.Trim(spec.Path.Value, `"`); !ours(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

type importer func(path string) (*types.Package, error)

func (i importer) Import(path string) (*types.Package, error) { return i(path) }

// check type-checks the source.
func (s source) check(t *testing.T, foreign map[string]*types.Package) (checked api) {
	t.Helper()
	known := map[string]*types.Package{}
	maps.Copy(known, foreign)
	config := types.Config{IgnoreFuncBodies: true}
	config.Importer = importer(func(path string) (_ *types.Package, err error) {
		switch {
		case known[path] != nil:
		case s.files[path] == nil:
			err = fmt.Errorf("%s is not declared", path)
		default:
			known[path], err = config.Check(path, s.positions, []*ast.File{s.files[path]}, nil)
		}
		return known[path], err
	})
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		p, err := config.Importer.Import(path)
		must(t, err)
		checked = append(checked, p)
	}
	return checked
}
