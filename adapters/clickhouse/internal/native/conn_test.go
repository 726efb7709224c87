package native_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"sync/atomic"
	"testing"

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

func TestOnlyTheEndOfTheStreamAcknowledgesAnInsert(t *testing.T) {
	failure := exceptionPacket(243, "no space left")
	for name, c := range map[string]struct {
		first []byte // sent in place of the end of the stream
		later []byte // held back until the client speaks again
		want  string
	}{
		"progress and an exception at once": {first: slices.Concat(progressPacket(), failure), want: "did not confirm"},
		"progress, then an exception":       {first: progressPacket(), later: failure, want: "no space left"},
		"progress, then more":               {first: progressPacket(), later: progressPacket(), want: "did not confirm"},
	} {
		t.Run(name, func(t *testing.T) {
			direct := newTable(t)
			var mended atomic.Bool
			table := front{reply: func(client io.Writer, piece []byte) {
				switch {
				case mended.Load():
				case bytes.Equal(piece, []byte{chproto.ServerEndOfStream}):
					piece = c.first
				case bytes.Equal(piece, []byte{chproto.ServerPong}):
					piece = slices.Concat(c.later, piece)
				}
				send(client, piece)
			}}.start(t, direct, stacktest.Patience)

			wantPlain(t, table.insert(t.Context(), upTo(1)), c.want)
			mended.Store(true)
			must(t, table.insert(t.Context(), upTo(1)))
		})
	}
}

func TestTheClientDoesNotRetryByItself(t *testing.T) {
	const memoryLimitExceeded = 241
	direct := newTable(t)
	var attempts atomic.Int32
	table := front{reply: func(client io.Writer, piece []byte) {
		if bytes.Equal(piece, []byte{chproto.ServerEndOfStream}) {
			attempts.Add(1)
			piece = exceptionPacket(memoryLimitExceeded, "out of memory")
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
		// The last byte of a result is the end of the stream; the greeting ends in a version.
		result, last := bytes.CutSuffix(piece, []byte{chproto.ServerEndOfStream})
		if last && !bytes.Contains(piece, []byte("ClickHouse")) {
			piece = slices.Concat(result, exceptionPacket(159, "timeout exceeded"))
		}
		send(client, piece)
	}}.start(t, direct, stacktest.Patience)

	wantPlain(t, table.pool.Query(t.Context(), "SELECT N FROM "+table.name, columns, new(numbers)), "timeout exceeded")
}
