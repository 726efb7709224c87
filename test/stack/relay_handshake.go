package stack

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

// Packet types and error codes of ClickHouse's native protocol.
const (
	packetClientHello     = 0
	packetServerException = 2

	codeUnknownDatabase      = 81
	codeNetworkError         = 210
	codeAuthenticationFailed = 516
)

// maxHelloString bounds what a stray client can make the relay allocate.
const maxHelloString = 4 << 10

var errNotHello = errors.New("not a ClickHouse hello")

// A hello is the first packet of a native connection.
type hello struct{ database, user, password string }

// readHello may read past the end of the packet.
func readHello(conn io.Reader) (hello, error) {
	r := packetReader{in: bufio.NewReader(conn)}
	if r.number() != packetClientHello {
		return hello{}, errNotHello
	}
	r.text()   // Client name.
	r.number() // Major version.
	r.number() // Minor version.
	r.number() // Protocol revision.
	h := hello{database: r.text(), user: r.text(), password: r.text()}
	return h, r.err
}

// A packetReader keeps its first error and reads nothing after it.
type packetReader struct {
	in  *bufio.Reader
	err error
}

func (r *packetReader) number() (n uint64) {
	if r.err == nil {
		n, r.err = binary.ReadUvarint(r.in)
	}
	return n
}

func (r *packetReader) text() string {
	length := r.number()
	if length > maxHelloString {
		r.err = errNotHello
	}
	if r.err != nil {
		return ""
	}
	text := make([]byte, length)
	_, r.err = io.ReadFull(r.in, text)
	return string(text)
}

// An exception is how a server refuses a hello.
type exception struct {
	code    uint32
	message string
}

func (e exception) packet() []byte {
	const stackTrace, hasNested = "", 0
	packet := binary.LittleEndian.AppendUint32([]byte{packetServerException}, e.code)
	for _, text := range []string{"DB::Exception", e.message, stackTrace} {
		packet = append(binary.AppendUvarint(packet, uint64(len(text))), text...)
	}
	return append(packet, hasNested)
}
