package install

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"

	"github.com/pin-chessboard/pinsync/app"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

var (
	handbook   = app.HandbookConfig{}.WithDefaults()
	developers = app.DimensionConfig{}.WithDefaults("developer")

	sourceTopics = []string{handbook.CountriesTopic, handbook.RegionsTopic, handbook.CitiesTopic, handbook.CurrenciesTopic, developers.Topic}
)

func TestComposeStaysOnLoopbackAndCreatesTheSourceTopics(t *testing.T) {
	var file struct {
		Services map[string]struct{ Ports, Command []string }
	}
	must(t, yaml.Unmarshal(read(t, "../../deploy/compose.yaml"), &file))

	for name, service := range file.Services {
		for _, port := range service.Ports {
			if !strings.HasPrefix(port, "127.0.0.1:") {
				t.Errorf("%s publishes %s", name, port)
			}
		}
	}
	script := strings.Join(file.Services["source-topics"].Command, " ")
	equal(t, "topics", regexp.MustCompile(`pin\.[\w.-]+`).FindAllString(script, -1), sourceTopics)
}
