package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

// declare lists dimensions in the config file, each with topics of its name.
func (s *site) declare(names ...string) {
	file := "dimensions:\n"
	for _, name := range names {
		s.createTopic(name, 1, nil)
		s.createTopic(name+"_dlq", 1, nil)
		s.set("PINSYNC_" + strings.ToUpper(name) + "_FLUSH_AFTER=50ms")
		file += fmt.Sprintf("  %s: {topic: %s, dlq_topic: %[2]s_dlq, group: %[2]s, fields: {Price: $.Offer.Price}}\n", name, s.topic(name))
	}
	s.set("PINSYNC_CONFIG=" + s.file(file))
}

func (s *site) createPriced(name, more string) {
	s.clickHouse("CREATE TABLE {db}.dim_" + name + " (Key UUID, Price Decimal(18, 2), SourceVersion Int64, UpsertedAt DateTime64(3)" + more +
		") ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY Key")
}

func priced(topic string, n int, price string) *kgo.Record {
	return record(topic, guid(n), fmt.Sprintf(`{"Id":%q,"Version":1,"Offer":{"Price":%s},"Floors":9}`, guid(n), price))
}

func TestDeclaredDimensionWaitsForItsTableAndGetsEveryCommand(t *testing.T) {
	s := developerSite(t)
	s.declare("building")
	s.produce(priced("building", 1, "9007199254740993.10"), priced("building", 2, "1e16"))
	in := s.start()
	in.awaitLog("table dim_building does not exist")
	s.contains(s.run(2, "migrate").Stderr, "table dim_building does not exist")

	s.createPriced("building", "")
	s.eventually("the events to be stored", func() bool {
		return s.end("building_dlq") == 1 && s.clickHouse("SELECT count() FROM {db}.dim_building") == "1"
	})
	in.stop()
	s.contains(s.run(0, "dlq", "list", "building").Stdout, "Price ($.Offer.Price) must be a number")
	s.contains(s.run(1, "topics").Stdout, `"9007199254740993.10"`, "$.Floors")
	s.run(0, "verify", "building")

	s.clickHouse("ALTER TABLE {db}.dim_building ADD COLUMN Floors Nullable(UInt8)")
	s.run(0, "migrate", "--adopt")
	s.run(1, "verify", "building")
	s.run(0, "rebuild", "building")
	s.clickHouse("OPTIMIZE TABLE {db}.dim_building FINAL")
	s.run(0, "verify", "building")
	s.wantDimension("SELECT Price, Floors FROM {db}.dim_building_latest", "9007199254740993.1|9")
	s.contains(s.run(0, "get", "building", guid(1)).Stdout, "FLOORS", "9007199254740993.10")
}

func TestARunningConsumerTakesUpChangedColumns(t *testing.T) {
	s := developerSite(t)
	s.declare("building")
	s.createPriced("building", ", Tier String DEFAULT 'old', Gone Nullable(String)")
	s.run(0, "migrate")
	s.start()
	wantRow := func(n int, columns, want string) {
		s.produce(priced("building", n, "1"))
		s.eventually("the row "+want, func() bool {
			return s.clickHouse("SELECT concatWithSeparator(' ', "+columns+") FROM {db}.dim_building FINAL WHERE Key = '"+guid(n)+"'") == want
		})
	}
	wantRow(1, "Tier", "old")

	s.clickHouse("ALTER TABLE {db}.dim_building ADD COLUMN Floors Nullable(UInt8), MODIFY COLUMN Tier DEFAULT 'new', DROP COLUMN Gone")
	wantRow(2, "Tier, toString(Floors)", "new 9")
	equal(t, "dead letters", s.end("building_dlq"), 0)
}

func TestSixDimensionsRunThoughOneIsStuck(t *testing.T) {
	s := developerSite(t)
	sound := []string{"project", "layout_group", "layout", "property_object"}
	s.declare(append(sound, "building")...)
	s.createPriced("building", ", Place Dynamic")
	for _, name := range sound {
		s.createPriced(name, "")
		s.produce(priced(name, 1, "1"))
	}
	s.produce(priced("building", 1, "1"))
	s.start().awaitLog("has the column Place as Dynamic")
	s.consume(developer(1, "One", 1))
	for _, name := range sound {
		s.eventually(name, func() bool { return s.clickHouse("SELECT count() FROM {db}.dim_"+name) == "1" })
	}
	equal(t, "dead letters", s.end("building_dlq"), 0)
}
