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
)

func unindented(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return indentation.ReplaceAllString(string(text), "")
}

func TestDocsQuoteOnlyCompiledCode(t *testing.T) {
	var sources []string
	for _, pattern := range []string{"*.go", "../../app/example_*_test.go"} {
		paths, err := filepath.Glob(pattern)
		must(t, err)
		for _, path := range paths {
			sources = append(sources, unindented(t, path))
		}
	}
	for _, page := range []string{"README.md", "docs/embedding.md"} {
		blocks := goBlock.FindAllStringSubmatch(unindented(t, "../../"+page), -1)
		if len(blocks) == 0 {
			t.Errorf("%s has no Go block", page)
		}
		for _, block := range blocks {
			if !slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, block[1]) }) {
				t.Errorf("%s has lines that neither this package nor an Example of app has:%s", page, block[1])
			}
		}
	}
}
