package postgres_test

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestLibpqKeysWork(t *testing.T) {
	dsn, addr := stacktest.PostgresDSN(t), stacktest.Postgres(t).Addr()
	ip, port, err := net.SplitHostPort(addr)
	must(t, err)
	if net.ParseIP(ip) == nil {
		t.Skip("needs a server with an IP address")
	}
	at := func(hosts string) string { return strings.Replace(dsn, addr, hosts, 1) }
	for dsn, name := range map[string]string{
		dsn + "&keepalives=1&keepalives_idle=30&keepalives_interval=5&keepalives_count=3&tcp_user_timeout=9000": "pinsync",
		dsn + "&keepalives=0&gssencmode=disable&gssdelegation=0&sslcompression=0&load_balance_hosts=disable":    "pinsync",
		dsn + "&gssencmode=prefer&sslcrl=&ssl_min_protocol_version=TLSv1.2&ssl_max_protocol_version=TLSv1.3":    "pinsync",
		dsn + "&fallback_application_name=spare":                                                             "spare",
		dsn + "&fallback_application_name=spare&application_name=own":                                        "own",
		at("db.invalid:"+port) + "&hostaddr=" + ip:                                                           "pinsync",
		at("") + fmt.Sprintf("&hostaddr=%s&port=%s", ip, port):                                               "pinsync",
		at("") + fmt.Sprintf("&hostaddr=%s,%[1]s&port=%s&sslmode=prefer", ip, port):                          "pinsync",
		at("") + fmt.Sprintf("&host=a.invalid,a.invalid&hostaddr=%s,%[1]s&port=%s&sslmode=prefer", ip, port): "pinsync",
	} {
		var got string
		if err := open(t, dsn).QueryRowContext(t.Context(), "SHOW application_name").Scan(&got); err != nil || got != name {
			t.Errorf("%s gave %q, %v; want %q", dsn, got, err, name)
		}
	}
}

// PgBouncer refuses a connection that sends it.
func TestTCPUserTimeoutStaysOnTheClient(t *testing.T) {
	db := open(t, stacktest.PostgresDSN(t)+"&tcp_user_timeout=9000")
	var source string
	must(t, db.QueryRowContext(t.Context(), "SELECT source FROM pg_settings WHERE name = 'tcp_user_timeout'").Scan(&source))
	if source == "client" {
		t.Error("the server was sent tcp_user_timeout")
	}
}

func TestAKeyThatCannotWorkIsNamed(t *testing.T) {
	for _, pair := range []string{
		"gssencmode=require", "gssdelegation=1", "load_balance_hosts=random", "requirepeer=hunter2", "requiressl=1",
		"sslcrl=hunter2", "sslcrldir=hunter2", "sslkeylogfile=hunter2", "scram_client_key=hunter2", "oauth_client_secret=hunter2",
		"keepalives=hunter2", "keepalives_idle=-1", "tcp_user_timeout=hunter2", "ssl_min_protocol_version=hunter2", "hostaddr=hunter2", "hostaddr=127.0.0.1,::1",
		"sslmode=hunter2", "connect_timeout=hunter2", "target_session_attrs=hunter2", "channel_binding=hunter2", "require_auth=hunter2",
	} {
		key, _, _ := strings.Cut(pair, "=")
		for _, dsn := range []string{"postgres://user:hunter2@127.0.0.1/db?" + pair, "host=127.0.0.1 password=hunter2 " + pair} {
			_, err := postgres.Open(dsn)
			if line := fmt.Sprint(err); !strings.Contains(line, key) || strings.Contains(line, "hunter2") || strings.Contains(line, "\n") {
				t.Errorf("Open(%q) gave %v, want one line with the key and no value", dsn, err)
			}
		}
	}
}

func TestAVariableCountsAsItsKeyUnlessTheDSNHasThat(t *testing.T) {
	const dsn = "postgres://user@127.0.0.1/db?sslmode=prefer"
	for _, test := range []struct{ variable, value, override string }{
		{"PGREQUIRESSL", "1", "requiressl=0"},
		{"PGREQUIRESSL", "1", "sslmode=require"},
		{"PGGSSENCMODE", "require", "gssencmode=disable"},
		{"PGGSSDELEGATION", "1", "gssdelegation=0"},
		{"PGGSSLIB", "sspi", "gsslib=gssapi"},
		{"PGLOADBALANCEHOSTS", "random", "load_balance_hosts=disable"},
		{"PGREQUIREPEER", "hunter2", "requirepeer="},
		{"PGSSLCRL", "hunter2", "sslcrl="},
		{"PGSSLCRLDIR", "hunter2", "sslcrldir="},
		{"PGSSLMINPROTOCOLVERSION", "hunter2", "ssl_min_protocol_version=TLSv1.2"},
		{"PGSSLMAXPROTOCOLVERSION", "hunter2", "ssl_max_protocol_version=TLSv1.3"},
		{"PGHOSTADDR", "hunter2", "hostaddr=127.0.0.1"},
	} {
		t.Run(test.variable, func(t *testing.T) {
			t.Setenv(test.variable, test.value)
			_, err := postgres.Open(dsn)
			if line := fmt.Sprint(err); !strings.Contains(line, test.variable) || strings.Contains(line, "hunter2") {
				t.Errorf("Open gave %v, want the variable and no value", err)
			}
			open(t, dsn+"&"+test.override)
		})
	}
}

func TestPGHOSTADDRIsWhereTheHostIsDialled(t *testing.T) {
	dsn, addr := stacktest.PostgresDSN(t), stacktest.Postgres(t).Addr()
	ip, port, err := net.SplitHostPort(addr)
	must(t, err)
	if net.ParseIP(ip) == nil {
		t.Skip("needs a server with an IP address")
	}
	t.Setenv("PGHOST", t.TempDir())
	t.Setenv("PGHOSTADDR", ip)
	for _, host := range []string{"db.invalid", ""} {
		must(t, open(t, strings.Replace(dsn, addr, host, 1)+"&port="+port).PingContext(t.Context()))
	}
}

func TestAnNpgsqlStringIsNamedAndNotDialled(t *testing.T) {
	t.Setenv("PGHOST", t.TempDir())
	for _, dsn := range []string{
		"Host=127.0.0.1;Port=1;Database=pin;Username=pin;Password=hunter2",
		"host=127.0.0.1;port=1;database=pin;password=hunter2;",
		"HOST = 127.0.0.1; PORT = 1; PASSWORD = hunter2",
		"host=127.0.0.1; password=hunter2",
		"Server=127.0.0.1;User Id=pin;Password=hunter2;SSL Mode=Require",
		"User ID=pin;Password='hunter2;x';Server=127.0.0.1",
		"password=hunter2==;host=127.0.0.1",
		`"Pooling=true;Password=hunter2 x;Host=127.0.0.1"`,
		"Host=127.0.0.1",
	} {
		_, err := postgres.Open(dsn)
		for _, err := range []error{err, postgres.CreateDatabase(t.Context(), dsn)} {
			if line := fmt.Sprint(err); !strings.Contains(line, "Npgsql") || !strings.Contains(line, "postgres://") || strings.Contains(line, "hunter2") {
				t.Errorf("%s gave %v, want both forms and no password", dsn, err)
			}
		}
	}
	for _, dsn := range []string{
		"host=127.0.0.1 password=a;Port=1 dbname=pin",
		"password='a;Host=b \\' Port=1' host=127.0.0.1 database=pin",
		"password=a;b host=127.0.0.1 DateStyle=ISO",
		"postgres://pin:a;Host=b@127.0.0.1/pin",
	} {
		open(t, dsn)
	}
}
