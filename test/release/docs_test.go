package release

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	tree          = os.DirFS("../..")
	qualifiedName = regexp.MustCompile(`\b([a-z]+)\.[A-Z]\w*`)
	// forContributors are the pages whose names are not promised.
	forContributors = []string{"docs/architecture.md", "docs/development.md"}
)

func TestProgramUsesEveryNameThatTheDocsShow(t *testing.T) {
	packages := publicPackages(t)
	var used []string
	for _, file := range glob(t, "test/release/*.go") {
		used = append(used, namesIn(t, file, packages)...)
	}

	var shown int
	for _, page := range glob(t, "README.md", "deploy/example/README.md", "docs/*.md") {
		if slices.Contains(forContributors, page) {
			continue
		}
		for _, name := range namesIn(t, page, packages) {
			shown++
			if !slices.Contains(used, name) {
				t.Errorf("%s shows %s, which no file of test/release uses", page, name)
			}
		}
	}
	if shown == 0 {
		t.Error("found no Go name in the docs")
	}
}

// namesIn returns each package.Name of those packages that a file has.
func namesIn(t *testing.T, file string, packages []string) []string {
	text, err := fs.ReadFile(tree, file)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, match := range qualifiedName.FindAllStringSubmatch(string(text), -1) {
		if slices.Contains(packages, match[1]) {
			names = append(names, match[0])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// publicPackages returns the names of the packages that a host can import.
func publicPackages(t *testing.T) []string {
	var names []string
	for _, layer := range []string{"domain", "ports", "app", "adapters"} {
		for _, file := range glob(t, layer+"/*.go", layer+"/*/*.go", layer+"/*/*/*.go") {
			if !strings.Contains(file, "/internal/") {
				names = append(names, path.Base(path.Dir(file)))
			}
		}
	}
	return slices.Compact(names)
}

func glob(t *testing.T, patterns ...string) []string {
	var files []string
	for _, pattern := range patterns {
		found, err := fs.Glob(tree, pattern)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, found...)
	}
	return files
}
