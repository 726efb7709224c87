package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/eventfile"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

var recipe = regexp.MustCompile("(?s)### (.*?)\n.*?```yaml\n(.*?)```\n\n```json\n(.*?)```")

func TestEachRecipeOfTheDocsReadsItsEvent(t *testing.T) {
	page, err := os.ReadFile("../../docs/config.md")
	must(t, err)
	recipes := recipe.FindAllStringSubmatch(string(page), -1)
	equal(t, "recipes", len(recipes), 6)

	for _, r := range recipes {
		t.Run(r[1], func(t *testing.T) {
			// A recipe's record may be dated further back than the broker would keep it.
			s := newSite(t, layout{noClickHouse: true, configs: map[string]map[string]*string{cities: {"retention.ms": new("-1")}}})
			file := filepath.Join(t.TempDir(), "pinsync.yaml")
			must(t, os.WriteFile(file, []byte(r[2]), 0o600))
			s.set("PINSYNC_CONFIG=" + file)

			in := s.start("handbook")
			var sent time.Time
			for line, err := range eventfile.Read(strings.NewReader(r[3])) {
				must(t, err)
				event := record(cities, "551487", string(line.Message.Value))
				for _, h := range line.Message.Headers {
					event.Headers = append(event.Headers, kgo.RecordHeader{Key: h.Name, Value: h.Value})
				}
				event.Timestamp, sent = line.Message.Timestamp, time.Now()
				s.consume(event)
			}

			s.wantRows(allCities, "551487|Казань|2")
			s.wantRows("SELECT count(*) FROM pinsync_inbox", "1")
			// The one sample of this histogram is the age of the event when it was stored.
			happened := sent.Add(-time.Duration(in.metric("pinsync_event_to_store_seconds_sum")) * time.Second)
			if off := happened.Sub(time.Date(2026, time.March, 4, 10, 20, 30, 0, time.UTC)).Abs(); off > 2*stacktest.Patience {
				t.Errorf("the event's time was read as about %s", happened)
			}
		})
	}
}
