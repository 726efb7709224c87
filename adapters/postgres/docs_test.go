package postgres_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheGuideQuotesOnlyCompiledCode(t *testing.T) {
	unindented := func(path string) string {
		text, err := os.ReadFile(path)
		must(t, err)
		return regexp.MustCompile(`(?m)^[ \t]+`).ReplaceAllString(string(text), "")
	}
	examples := unindented("example_pgx_test.go") + unindented("example_sql_test.go") + unindented("../../app/example_write_path_test.go")
	blocks := regexp.MustCompile("(?s)```go(\n.*?\n)```").FindAllStringSubmatch(unindented("../../docs/projects.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("docs/projects.md has no Go block")
	}
	for _, block := range blocks {
		if !strings.Contains(examples, block[1]) {
			t.Errorf("docs/projects.md has lines that no Example has:%s", block[1])
		}
	}
}
