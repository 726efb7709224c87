package app_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func panicAt(word string, m event.Message) {
	if bytes.Contains(m.Value, []byte(word)) {
		panic("no rule for " + word)
	}
}

func TestAnEventThatMakesTheHandbooksDecoderPanicIsALetter(t *testing.T) {
	inWorld(t, func(w *world) {
		var logged strings.Builder
		decode := func(kind handbook.Kind, m event.Message) (handbook.Record, event.Metadata, error) {
			panicAt("Odd", m)
			return jsoncodec.DecodeHandbook(kind, m)
		}
		stream := app.NewHandbookSync(w.broker, w.store, decode, app.HandbookConfig{Logger: lines(&logged)})
		w.send(city(8, "Odd", 1), city(9, "Arsk", 1))
		w.run(stream)()
		w.equal("cities", w.cityNames(), names{7: "Kazan", 9: "Arsk"})
		w.equal("letters", w.letters(handbookLetters), []string{"0 DECODER_PANIC"})
		w.contains("log", logged.String(), "the decoder panicked: no rule for Odd")
		w.contains("log", logged.String(), "app_test.panicAt")

		report, err := stream.Verify(w.Context(), nil)
		w.must(err)
		w.equal("unresolved letters", report.UnresolvedLetters, int64(1))
		w.replay(w.handbook(app.HandbookConfig{}), app.ReplayOptions{})
		w.equal("cities once the decoder is mended", w.cityNames(), names{7: "Kazan", 8: "Odd", 9: "Arsk"})
	})
}

func TestAnEventThatMakesADimensionsDecoderPanicIsALetter(t *testing.T) {
	inWorld(t, func(w *world) {
		var logged strings.Builder
		decode := func(m event.Message) (dimension.Developer, event.Metadata, error) {
			panicAt("Odd", m)
			return jsoncodec.DecodeDeveloper(m)
		}
		w.send(developer(1, "Odd", 1), developer(2, "Sound", 1))
		w.run(app.NewDimensionIngest("developer", w.broker, w.table, decode, app.DimensionConfig{Logger: lines(&logged)}))()
		w.equal("developers", w.developerNames(), names{2: "Sound"})
		w.equal("letters", w.letters(developerLetters), []string{"0 DECODER_PANIC"})
		w.contains("log", logged.String(), "app_test.panicAt")
	})
}

type panickyEnvelope struct{}

func (panickyEnvelope) Definition() definition.Definition { return nil }

func (panickyEnvelope) Wrap(m event.Message) (event.Message, error) {
	panicAt("a1", m)
	return m, nil
}

func TestAnEventThatMakesTheEnvelopePanicHoldsOnlyItsAggregate(t *testing.T) {
	inWorld(t, func(w *world) {
		var logged strings.Builder
		w.enqueue("a1", "a2", "b1")
		stop := w.run(w.relay(app.RelayConfig{Envelope: panickyEnvelope{}, Logger: lines(&logged)}))
		w.pass(time.Second)
		stop()
		w.equal("relayed", w.relayed(), map[string]string{"b": "1"})
		w.contains("log", logged.String(), "app_test.panicAt")
	})
}
