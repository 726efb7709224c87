package acceptance

import (
	"os"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/eventfile"
)

func (s *site) repositoryFile(path string) string {
	s.Helper()
	content, err := os.ReadFile("../../" + path)
	must(s.T, err)
	return string(content)
}

func TestTheExampleTakesARenameToADeclaredDimensionWithNoGo(t *testing.T) {
	s := newSite(t, layout{notMigrated: true})
	s.exec("%s", s.repositoryFile("deploy/example/projects.sql"))
	for _, table := range strings.Split(s.repositoryFile("deploy/example/dimensions.sql"), "CREATE TABLE ")[1:] {
		s.clickHouse("CREATE TABLE {db}." + table)
	}
	s.set("PINSYNC_CONFIG=" + s.file(s.repositoryFile("deploy/example/pinsync.yaml")))

	// Only the names in Kafka are the test's, since the broker is shared.
	topics := map[string]string{"pin.handbook.cities.v1": cities, "pin.chessboard.developer-upserted.v1": developers}
	declared := []string{"project", "building", "layout_group", "layout", "property_object"}
	for _, name := range declared {
		topic, prefix := projects, "PINSYNC_"+strings.ToUpper(name)
		if name != "project" {
			topic = name
			s.createTopic(topic, 1, nil)
		}
		s.createTopic(name+"_dlq", 1, nil)
		topics["pin.chessboard."+strings.ReplaceAll(name, "_", "-")+"-upserted.v1"] = topic
		s.set(prefix+"_TOPIC="+s.topic(topic), prefix+"_DLQ_TOPIC="+s.topic(name+"_dlq"), prefix+"_GROUP="+s.topic(name), prefix+"_FLUSH_AFTER=50ms")
	}
	equal(t, "warnings", strings.Contains(s.run(0, "migrate", "--adopt").Stderr, "warning"), false)

	in := s.start()
	for line, err := range eventfile.Read(strings.NewReader(s.repositoryFile("deploy/example/events.jsonl"))) {
		must(t, err)
		s.produce(record(topics[line.Message.Topic], string(line.Message.Key), string(line.Message.Value)))
	}
	for name, row := range map[string][2]string{
		"developer":       {"Name, Status", "Steppe Homes|Published"},
		"project":         {"CityName, Class, Latitude, MinPrice, SalesStartOn, Amenities, SourceVersion", "Astana|Comfort|51.1605|18500000|2025-09-01|['Parking','Playground']|2"},
		"building":        {"Stage, Floors, CeilingHeight, CompletionOn", "UnderConstruction|16|2.85|2027-06-30"},
		"layout_group":    {"BuildingIds, Rooms, IsStudio", "['" + guid(3) + "']|2|false"},
		"layout":          {"TotalArea, RoomAreas['Kitchen'], Features", "62.5|12.4|['Balcony','Wardrobe']"},
		"property_object": {"Status, Price, Currency, PricePerMeter, ReservedUntil", "Reserved|31250000.5|KZT|500000|2026-03-10 13:00:00.000"},
	} {
		query := "SELECT " + row[0] + " FROM {db}.dim_" + name + "_latest"
		s.eventually("a row of "+name, func() bool { return s.clickHouse(query) != "" })
		s.wantDimension(query, row[1])
	}
	s.wantRows(`SELECT "CityName", "Revision", "UpdatedBy" FROM platform."Projects"`, "Astana|2|system:handbook-sync")
	in.stop() // commits, so that verify expects every event
	for _, stream := range append(declared, "developer", "handbook") {
		s.run(0, "verify", stream, "--strict")
	}

	s.clickHouse("ALTER TABLE {db}.dim_building ADD COLUMN Entrances Nullable(UInt8)")
	s.run(0, "migrate")
	s.run(1, "verify", "building")
	s.run(0, "rebuild", "building")
	s.wantDimension("SELECT Name, Entrances FROM {db}.dim_building_latest", "Block A|4")
	s.run(0, "verify", "building", "--strict")
}
