package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	indentation = regexp.MustCompile(`(?m)^[ \t]+`)
	goBlock     = regexp.MustCompile("(?s)```go(\n.*?\n)```")
	readmeLines = regexp.MustCompile(`(?s)// README:begin(\n.*\n)// README:end`)
)

func unindented(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return indentation.ReplaceAllString(string(text), "")
}

func TestReadmeShowsTheCompiledLines(t *testing.T) {
	lines := readmeLines.FindStringSubmatch(unindented(t, "readme_test.go"))[1]
	if !strings.Contains(unindented(t, "../../README.md"), lines) {
		t.Errorf("README.md lacks these lines of readme_test.go:%s", lines)
	}
}

func TestGuideQuotesOnlyCompiledCode(t *testing.T) {
	var sources []string
	for _, pattern := range []string{"*.go", "../../app/example_*_test.go"} {
		paths, err := filepath.Glob(pattern)
		must(t, err)
		for _, path := range paths {
			sources = append(sources, unindented(t, path))
		}
	}
	blocks := goBlock.FindAllStringSubmatch(unindented(t, "../../docs/embedding.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("docs/embedding.md has no Go block")
	}
	for _, block := range blocks {
		if !slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, block[1]) }) {
			t.Errorf("docs/embedding.md has lines that neither this package nor an Example of app has:%s", block[1])
		}
	}
}
