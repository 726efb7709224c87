package kafkacli_test

import (
	"net"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/cli/kafkacli"
	"github.com/pin-chessboard/pinsync/adapters/cli/postgrescli"
)

// hangUp returns the address of a server that closes every connection.
func hangUp(t *testing.T) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestSASLPlainNeedsTLSToBeOnOrTurnedOffByName(t *testing.T) {
	const refusal = "PINSYNC_KAFKA_TLS (--kafka-tls): is not set, so SASL PLAIN would send the password in clear text; set it to true, or to false"
	for _, c := range []struct {
		name, variable, flags string
		refused               bool
	}{
		{name: "nothing said", flags: "--kafka-sasl-mechanism=PLAIN", refused: true},
		{name: "off by variable", variable: "false", flags: "--kafka-sasl-mechanism=PLAIN"},
		{name: "off by flag", flags: "--kafka-sasl-mechanism=PLAIN --kafka-tls=false"},
		{name: "on by variable", variable: "true", flags: "--kafka-sasl-mechanism=PLAIN"},
		{name: "on by flag", flags: "--kafka-tls --kafka-sasl-mechanism=PLAIN"},
		{name: "SCRAM sends no password", flags: "--kafka-sasl-mechanism=SCRAM-SHA-256"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("PINSYNC_KAFKA_TLS", c.variable)
			t.Setenv("PINSYNC_POSTGRES_DSN", "")
			var out strings.Builder
			program := cli.Program{Parts: []cli.Part{kafkacli.Broker(), postgrescli.Replica(postgrescli.Config{})}, Stdout: &out, Stderr: &out}
			command := "topics --kafka-timeout=50ms --kafka-sasl-user=u --kafka-sasl-password=p --kafka-brokers=" + hangUp(t) + " " + c.flags
			code := program.Run(t.Context(), strings.Fields(command)...)
			if code != 2 || strings.Contains(out.String(), refusal) != c.refused || strings.Contains(out.String(), "--help") {
				t.Errorf("exit %d: %s", code, &out)
			}
		})
	}
}
