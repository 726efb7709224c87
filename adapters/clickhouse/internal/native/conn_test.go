package native_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uptrace/go-clickhouse/ch/chproto"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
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
// that. The server's hello ends in a version, which may be the same byte.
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
			var broken atomic.Bool
			table := front{reply: func(client io.Writer, piece []byte) {
				if broken.Load() {
					piece, _ = endingWith(piece, c.ending)
				}
				send(client, piece)
			}}.start(t, newTable(t), 2*time.Second)

			stacktest.Eventually(t, "a connection", func() bool { return table.ping(t.Context()) == nil })
			broken.Store(true)
			wantPlain(t, table.insert(t.Context(), upTo(1)), c.want)
			broken.Store(false)
			stacktest.Eventually(t, "an insert", func() bool { return table.insert(t.Context(), upTo(1)) == nil })
		})
	}
}

// connected returns direct behind a front that changes each answer's ending, once a connection is open.
func connected(t *testing.T, direct table, ending []byte) (_ table, answers *atomic.Int32) {
	t.Helper()
	var open atomic.Bool
	answers = new(atomic.Int32)
	tb := front{reply: func(client io.Writer, piece []byte) {
		if changed, last := endingWith(piece, ending); last && open.Load() {
			piece = changed
			answers.Add(1)
		}
		send(client, piece)
	}}.start(t, direct, stacktest.Patience)
	must(t, tb.ping(t.Context()))
	open.Store(true)
	return tb, answers
}

// Some versions of 26.3 answer so.
func TestProgressBeforeTheEndOfAnInsertConfirmsItOnce(t *testing.T) {
	direct := newTable(t)
	table, answers := connected(t, direct, append(progressPacket(), chproto.ServerEndOfStream))
	for n := range int64(40) {
		must(t, table.insert(t.Context(), numbers{n}))
	}
	stored, err := direct.pool.Query(t.Context(), "SELECT toString(count()) FROM "+direct.name)
	if must(t, err); stored[0] != "40" || answers.Load() != 40 {
		t.Errorf("stored %s rows in %d inserts, want 40", stored[0], answers.Load())
	}
}

func TestTheClientDoesNotRetryByItself(t *testing.T) {
	const memoryLimitExceeded = 241
	table, attempts := connected(t, newTable(t), exceptionPacket(memoryLimitExceeded, "out of memory"))

	wantPlain(t, table.insert(t.Context(), upTo(1)), "code 241")
	if n := attempts.Load(); n != 1 {
		t.Errorf("made %d attempts", n)
	}
}

func TestAResultThatIsCutShortIsAnError(t *testing.T) {
	direct := newTable(t)
	must(t, direct.insert(t.Context(), upTo(10)))
	table, _ := connected(t, direct, exceptionPacket(159, "timeout exceeded"))

	_, err := table.pool.Query(t.Context(), "SELECT toString(N) FROM "+table.name)
	wantPlain(t, err, "timeout exceeded")
}

// The block's first bytes are its numbers of columns and rows, which the server must
// not take for white space, a semicolon or the start of a comment.
func TestNoStartOfABlockPassesForSQL(t *testing.T) {
	tb := newTable(t)
	var columns []native.Column
	var declared []string
	for i := range 60 {
		columns, declared = append(columns, native.Column{Name: fmt.Sprint("C", i), Type: int64Type}), append(declared, fmt.Sprint("C", i, " Int64"))
	}
	must(t, tb.pool.Exec(t.Context(), "CREATE TABLE "+tb.name+"_wide ("+strings.Join(declared, ", ")+") ENGINE = Memory"))

	starts := []string{"\t\n", "\n\n", "\r\n", "  ", ";\x01", "--", "/*", "# ", "'\x01"}
	var want int
	for _, start := range starts {
		block := native.NewBlock(columns[:start[0]])
		for range start[1] {
			block.Add(bytes.Repeat([]byte("?"), 8*int(start[0])))
			want++
		}
		must(t, tb.pool.Insert(t.Context(), tb.name+"_wide", block))
	}
	got, err := tb.pool.Query(t.Context(), "SELECT toString(countIf(C0 = reinterpretAsInt64('????????'))) FROM "+tb.name+"_wide")
	if must(t, err); got[0] != fmt.Sprint(want) {
		t.Errorf("%s rows were stored whole, want %d", got[0], want)
	}
}
