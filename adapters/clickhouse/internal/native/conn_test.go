package native_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uptrace/go-clickhouse/ch/chproto"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func progressPacket() []byte { return []byte{chproto.ServerProgress, 0, 0, 0, 0, 0} }

func exceptionPacket(code uint32, message string) []byte {
	packet := binary.LittleEndian.AppendUint32([]byte{chproto.ServerException}, code)
	for _, text := range []string{"DB::Exception", message, ""} {
		packet = append(binary.AppendUvarint(packet, uint64(len(text))), text...)
	}
	return append(packet, 0)
}

// endingWith returns piece with another ending in place of the end of the stream, if it has
// that. The greeting ends in a version, which may be the same byte.
func endingWith(piece, ending []byte) (_ []byte, last bool) {
	answer, last := bytes.CutSuffix(piece, []byte{chproto.ServerEndOfStream})
	if !last || bytes.Contains(piece, []byte("ClickHouse")) {
		return piece, false
	}
	return slices.Concat(answer, ending), true
}

func TestOnlyTheEndOfTheStreamAcknowledgesAnInsert(t *testing.T) {
	for name, c := range map[string]struct {
		ending []byte
		want   string
	}{
		"progress, then an exception": {slices.Concat(progressPacket(), exceptionPacket(243, "no space left")), "no space left"},
		"progress, then nothing":      {progressPacket(), "no answer"},
	} {
		t.Run(name, func(t *testing.T) {
			var mended atomic.Bool
			table := front{reply: func(client io.Writer, piece []byte) {
				if !mended.Load() {
					piece, _ = endingWith(piece, c.ending)
				}
				send(client, piece)
			}}.start(t, newTable(t), 2*time.Second)

			wantPlain(t, table.insert(t.Context(), upTo(1)), c.want)
			mended.Store(true)
			stacktest.Eventually(t, "an insert", func() bool { return table.insert(t.Context(), upTo(1)) == nil })
		})
	}
}

func TestTheClientDoesNotRetryByItself(t *testing.T) {
	const memoryLimitExceeded = 241
	direct := newTable(t)
	var attempts atomic.Int32
	table := front{reply: func(client io.Writer, piece []byte) {
		piece, last := endingWith(piece, exceptionPacket(memoryLimitExceeded, "out of memory"))
		if last {
			attempts.Add(1)
		}
		send(client, piece)
	}}.start(t, direct, stacktest.Patience)

	wantPlain(t, table.insert(t.Context(), upTo(1)), "code 241")
	if n := attempts.Load(); n != 1 {
		t.Errorf("made %d attempts", n)
	}
}

func TestAResultThatIsCutShortIsAnError(t *testing.T) {
	direct := newTable(t)
	must(t, direct.insert(t.Context(), upTo(10)))
	table := front{reply: func(client io.Writer, piece []byte) {
		piece, _ = endingWith(piece, exceptionPacket(159, "timeout exceeded"))
		send(client, piece)
	}}.start(t, direct, stacktest.Patience)

	_, err := table.pool.Query(t.Context(), "SELECT toString(N) FROM "+table.name)
	wantPlain(t, err, "timeout exceeded")
}
