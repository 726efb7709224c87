package jsoncodec_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// accepted checks a decoder's verdict on value against encoding/json's, and
// reports whether the value was accepted.
func accepted(t *testing.T, value string, err error) bool {
	t.Helper()
	defect, isDefect := errors.AsType[*event.Defect](err)
	if err != nil && (!isDefect || len(defect.Reason) > 1<<10) {
		t.Fatalf("%v is not a defect with a short reason", err)
	}
	text := strings.TrimPrefix(value, bom)
	if strings.HasPrefix(strings.TrimLeft(text, " \t\r\n"), "{") && utf8.ValidString(text) && json.Valid([]byte(strings.TrimSpace(text))) {
		if isDefect && defect.Code == event.CodeMalformed {
			t.Fatalf("a JSON object was refused: %v", err)
		}
	} else {
		wantDefect(t, err, event.CodeMalformed, "the value")
	}
	return err == nil
}

func clean[T any](t *testing.T, fields T) string {
	t.Helper()
	text, err := json.Marshal(fields)
	must(t, err)
	return string(text)
}

func FuzzDecodeHandbook(f *testing.F) {
	for kind := range uint8(4) {
		f.Add(kind, everyField, guid)
	}
	for _, values := range []map[string]string{citySpellings, malformed} {
		for _, value := range values {
			f.Add(uint8(2), value, "{"+guid+"}")
		}
	}
	f.Fuzz(func(t *testing.T, n uint8, value, messageID string) {
		kind, m := handbook.Kinds()[n%4], message(value, "MessageId", messageID)
		r, meta, err := jsoncodec.DecodeHandbook(kind, m)
		equal(t, "the input afterwards", string(m.Value), value)
		if len(meta.MessageID) > 200 || event.CheckText("MessageId", &meta.MessageID) != nil {
			t.Fatalf("MessageId %q cannot be stored", meta.MessageID)
		}
		if !accepted(t, value, err) || r.Validate(produced) != nil {
			return
		}
		again, metaAgain, err := jsoncodec.DecodeHandbook(kind, message(clean(t, struct {
			handbook.Record
			IsArchived     bool
			ReplicaVersion int64
			LastEventAt    string
		}{r, r.Archived, r.Version, r.LastEventAt().Format(time.RFC3339Nano)}), "MessageId", meta.MessageID))
		if kind == handbook.Region && r.LastEventAt().Year() < 0 {
			return // year 0 east of UTC has no spelling in UTC
		}
		must(t, err)
		equal(t, "the record, spelled cleanly", again, r)
		equal(t, "its metadata", metaAgain, meta)
	})
}

func FuzzDecodeDeveloper(f *testing.F) {
	for i, at := range tenSpellings {
		f.Add(strings.ReplaceAll(developerJSON, guid, guidSpellings[i%len(guidSpellings)]), at)
	}
	for _, value := range malformed {
		f.Add(value, "")
	}
	f.Fuzz(func(t *testing.T, value, createdAt string) {
		m := message(value, "CreatedAt", createdAt)
		d, _, err := jsoncodec.DecodeDeveloper(m)
		equal(t, "the input afterwards", string(m.Value), value)
		if !accepted(t, value, err) || dimension.Check(&d, produced) != nil {
			return
		}
		equal(t, "the time, through Unix nanoseconds", time.Unix(0, d.UpsertedAt.UnixNano()), d.UpsertedAt)
		again, _, err := jsoncodec.DecodeDeveloper(message(clean(t, struct {
			dimension.Developer
			Version int64
		}{d, d.SourceVersion}), "CreatedAt", d.UpsertedAt.Format(time.RFC3339Nano)))
		must(t, err)
		equal(t, "the developer, spelled cleanly", again, d)
	})
}
