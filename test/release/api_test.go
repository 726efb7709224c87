package release

import (
	"flag"
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

const (
	root     = "../.."
	module   = "github.com/pin-chessboard/pinsync"
	baseline = "testdata/api.txtar"
)

var record = flag.String("release.record", "", "make this tree the baseline, as the release of this `name`")

func TestReleasedAPIStillHolds(t *testing.T) {
	if *record != "" {
		current, _ := load(t, nil)
		archive := declare(current)
		archive.Comment = []byte("The exported API of release " + *record + ", written by make baseline. Do not edit.\n")
		must(t, os.WriteFile(baseline, txtar.Format(archive), 0o644))
	}
	archive, err := txtar.ParseFile(baseline)
	must(t, err)
	released := parse(t, archive)
	current, foreign := load(t, released.foreignImports())
	for _, change := range breaks(released.check(t, foreign), current) {
		t.Error(change)
	}
}

func TestOnlyAChangeThatBreaksAHostIsReported(t *testing.T) {
	const (
		config = "type Config struct{ Size int; name string }\n"
		store  = "type Store interface{ Get() Config }\n"
		rest   = "const Limit = 5\nfunc New[T any](T) *stream { return nil }\ntype stream struct{}\nfunc (*stream) Run() {}\n"
		user   = "-- adapters/user --\nimport \"" + module + "/app\"\ntype Options struct{ app.Config }\n"
		alias  = "import \"" + module + "/app/internal/core\"\ntype Config = core.Config\n"
		core   = "-- app/internal/core --\n"
	)
	edited := func(from, to string) string { return strings.Replace(config+store+rest, from, to, 1) + user }
	library := func(t *testing.T, app string) api {
		archive := txtar.Parse([]byte("-- app --\n" + app))
		for i, file := range archive.Files {
			archive.Files[i].Data = append([]byte("package "+file.Name[strings.LastIndex(file.Name, "/")+1:]+"\n"), file.Data...)
		}
		return parse(t, archive).check(t, nil)
	}
	for name, test := range map[string]struct{ app, want string }{
		"nothing":                   {edited("", ""), ""},
		"a new field":               {edited("Size int", "Size, More int"), ""},
		"a move behind an alias":    {alias + store + rest + user + core + config, ""},
		"a lost package":            {config + store + rest, "adapters/user.Options: removed"},
		"a lost field":              {edited("Size int;", ""), "Config.Size: removed"},
		"a field lost in a move":    {alias + store + rest + user + core + "type Config struct{}", "Config.Size: removed"},
		"a struct that is no key":   {edited("name string", "name []string"), "old is comparable, new is not"},
		"a new method of a port":    {edited("Get() Config", "Get() Config; Put()"), "Put: added"},
		"another signature":         {edited("(T) *stream", "(T, ...int) *stream"), "New: changed"},
		"another constant":          {edited("= 5", "= 6"), "value changed from 5 to 6"},
		"a hidden type's lost func": {edited("Run()", "run()"), "Run: removed"},
	} {
		t.Run(name, func(t *testing.T) {
			// Through its declarations, as the baseline goes.
			released := parse(t, declare(library(t, edited("", "")))).check(t, nil)
			got := strings.Join(breaks(released, library(t, test.app)), "\n")
			if !strings.Contains(got, test.want) || test.want == "" && got != "" {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
