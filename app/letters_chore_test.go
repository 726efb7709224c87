package app_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// letterRound is the time between two rounds of the chore.
const letterRound = 10 * time.Second

func TestALetterIsResolvedOnceItsRowHasAHigherVersion(t *testing.T) {
	keyed := func(key, value string) event.Message {
		m := message(cities, value)
		m.Key = []byte(key)
		return m
	}
	inWorld(t, func(w *world) {
		w.refuseBad()
		w.run(w.handbook(app.HandbookConfig{VerifyEvery: -1}))
		w.send(
			city(1, " ", 1), city(2, "Bad", 1), keyed("3", `{"Name":5,"Id":3,"ReplicaVersion":1}`),
			city(4, " ", 2), city(5, " ", 1),
			keyed("no version", `{"Id":1,"Name":"Omsk"}`),
			keyed("cut", `{"ReplicaVersion":1,"Id":1`),
			keyed("two ids", `{"Id":1,"Id":6,"Name":"Omsk","ReplicaVersion":1}`),
		)
		w.pass(letterRound)
		w.equal("letters before", len(w.listed(app.LetterFilter{})), 8)

		w.send(city(1, "Omsk", 2), city(2, "Perm", 2), city(3, "Tver", 2), city(4, "Ufa", 2))
		w.pass(letterRound)
		w.equal("letters left", w.listed(app.LetterFilter{}), []string{"4", "5", "no version", "cut", "two ids"})
		w.equal("letters read for that", w.waitingAndRead(), []int{5, 5})
	})
}

func TestADimensionsLetterIsResolvedOnceItsRowHasAHigherVersion(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.dimension(app.DimensionConfig{BatchSize: 1, VerifyEvery: -1})
		w.run(stream)
		withID := func(id string) event.Message {
			return message(developers, fmt.Sprintf(`{"Id":%q,"Name":"A","Status":"Published","Version":1}`, id))
		}
		w.send(developer(1, " ", 1), withID("["+guid(1).String()+"]"), developer(1, "A", 2))
		w.pass(letterRound)
		var offsets []int64
		w.must(stream.DeadLetters(w.Context(), app.LetterFilter{}, func(letter event.Letter) error {
			offsets = append(offsets, letter.Source.Offset)
			return nil
		}))
		w.equal("offsets of the letters left", offsets, []int64{1})
	})
}

func TestTheChoreReadsNoLetterWhileNothingMoves(t *testing.T) {
	inWorld(t, func(w *world) {
		broker := &countingBroker{Broker: w.broker}
		w.run(app.NewHandbookSync(broker, w.store, jsoncodec.DecodeHandbook, app.HandbookConfig{VerifyEvery: -1}))
		w.send(city(1, " ", 1))
		w.pass(2 * letterRound)
		read := broker.read.Load()
		w.pass(10 * letterRound)
		w.equal("letters read while idle", broker.read.Load()-read, int64(0))
		w.send(city(2, "Perm", 1))
		w.pass(letterRound)
		w.equal("whether it reads after an event", broker.read.Load() > read, true)
	})
}
