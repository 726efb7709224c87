package acceptance

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/test/process"
)

var recordRelease = flag.String("release.record", "", "make this tree the baseline, as the release of this `name`")

func TestReleasedCommandsFlagsAndVariablesRemain(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the binary")
	}
	t.Parallel()
	binary, err := build()
	must(t, err)
	s := &site{T: t, binary: binary}
	help := s.run(0, "--help").Stdout
	settings := options(help)
	offered := slices.Clone(settings)
	for _, match := range commandInHelp.FindAllStringSubmatch(help, -1) {
		command := match[1]
		offered = append(offered, command)
		// A command also takes the flags of the first page.
		for _, option := range options(s.run(0, append(strings.Fields(command), "--help")...).Stdout) {
			if !slices.Contains(settings, option) {
				offered = append(offered, command+" "+option)
			}
		}
	}
	wantAllOf(t, "testdata/commands.txt", offered)
}

var (
	commandInHelp = regexp.MustCompile(`(?m)^  ([a-z]+(?: [a-z]+)*)  +[A-Z]`)
	// optionInHelp matches a flag where it is defined, or a variable.
	optionInHelp = regexp.MustCompile(`(?m)^ {2,6}(?:(-\w), )?(--[\w-]+=?)|(\$[A-Z_]+)`)
)

// options returns the flags of a help page, with "=" if they take a value, and
// each variable after the flag that it sets.
func options(help string) (found []string) {
	var last string
	for _, match := range optionInHelp.FindAllStringSubmatch(help, -1) {
		short, long, variable := match[1], match[2], match[3]
		if variable != "" {
			found = append(found, last+" "+variable)
			continue
		}
		last = long
		found = append(found, long)
		if short != "" {
			found = append(found, long+" "+short)
		}
	}
	return found
}

func TestReleasedMetricsRemain(t *testing.T) {
	in := newSite(t, layout{}).start()
	in.awaitReady()
	in.awaitAbove(4, "pinsync_dependency_up") // three stores and two consumers' brokers
	_, page, err := process.Get(t.Context(), in.addr, "/metrics")
	must(t, err)
	var exposed []string
	for line := range strings.Lines(page) {
		line = strings.TrimSpace(line)
		if typed, ok := strings.CutPrefix(line, "# TYPE "); ok {
			exposed = append(exposed, typed)
		} else if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "pinsync_build_info{") { // its label varies
			exposed = append(exposed, line[:strings.LastIndexByte(line, ' ')])
		}
	}
	// These vary with Go and the system. One of each shows that they are collected.
	wantAllOf(t, "testdata/metrics.txt", slices.DeleteFunc(exposed, func(line string) bool {
		return (strings.HasPrefix(line, "go_") || strings.HasPrefix(line, "process_")) &&
			line != "go_goroutines gauge" && line != "process_cpu_seconds_total counter"
	}))
}

func TestReleasedMigrationsAreNeverEdited(t *testing.T) {
	files, err := filepath.Glob("../../adapters/postgres/migrations/*.sql")
	must(t, err)
	var sums []string
	for _, name := range files {
		text, err := os.ReadFile(name)
		must(t, err)
		sums = append(sums, fmt.Sprintf("%s with SHA-256 %x", filepath.Base(name), sha256.Sum256(text)))
	}
	wantAllOf(t, "testdata/migrations.txt", sums)
}

// wantAllOf fails for each line of a baseline that today lacks.
func wantAllOf(t *testing.T, baseline string, today []string) {
	t.Helper()
	if *recordRelease != "" {
		must(t, os.WriteFile(baseline, []byte(strings.Join(slices.Sorted(slices.Values(today)), "\n")+"\n"), 0o644))
	}
	released, err := os.ReadFile(baseline)
	must(t, err)
	for line := range strings.SplitSeq(strings.TrimSpace(string(released)), "\n") {
		if !slices.Contains(today, line) {
			t.Errorf("lost since the release: %s", line)
		}
	}
}
