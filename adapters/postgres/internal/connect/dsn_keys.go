package connect

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// unsupportedKeys are libpq's keys for what pgx cannot do, each with the values that ask for nothing.
var unsupportedKeys = map[string][]string{
	"gssencmode": {"disable", "prefer"}, "gssdelegation": {"0"}, "gsslib": {"gssapi"},
	"load_balance_hosts": {"disable"}, "requirepeer": nil,
	"sslcompression": {"0", "1"}, // no supported server compresses, so libpq goes without too
	"sslcrl":         nil, "sslcrldir": nil, "sslkeylogfile": nil,
	"scram_client_key": nil, "scram_server_key": nil,
	"oauth_issuer": nil, "oauth_client_id": nil, "oauth_client_secret": nil, "oauth_scope": nil,
}

// variables are the environment variables that libpq reads and pgx does not, by key.
var variables = map[string]string{
	"hostaddr":                 "PGHOSTADDR",
	"gssencmode":               "PGGSSENCMODE",
	"gssdelegation":            "PGGSSDELEGATION",
	"gsslib":                   "PGGSSLIB",
	"krbsrvname":               "PGKRBSRVNAME",
	"load_balance_hosts":       "PGLOADBALANCEHOSTS",
	"requirepeer":              "PGREQUIREPEER",
	"requiressl":               "PGREQUIRESSL",
	"sslcompression":           "PGSSLCOMPRESSION",
	"sslcrl":                   "PGSSLCRL",
	"sslcrldir":                "PGSSLCRLDIR",
	"ssl_min_protocol_version": "PGSSLMINPROTOCOLVERSION",
	"ssl_max_protocol_version": "PGSSLMAXPROTOCOLVERSION",
}

// params are a connection string's keys that pgx does not know, and so sends to the
// server as settings.
type params map[string]string

// setting is the value of a key, and the name by which a message points to it.
type setting struct{ value, name string }

// lookUp prefers the connection string to the environment, even if its value is empty.
func (p params) lookUp(key string) setting {
	value, given := p[key]
	if variable := variables[key]; !given && variable != "" {
		return setting{os.Getenv(variable), "the variable " + variable}
	}
	return setting{value, "the connection string's " + key}
}

// take is lookUp for a key that must not reach the server.
func (p params) take(key string) setting {
	defer delete(p, key)
	return p.lookUp(key)
}

// applyLibpqKeys carries out or refuses those of libpq's keys and variables that pgx does not know.
func applyLibpqKeys(hosts []*pgx.ConnConfig) error {
	p := params(hosts[0].RuntimeParams)
	fallbackName := p.take("fallback_application_name").value
	p["application_name"] = cmp.Or(p["application_name"], fallbackName, "pinsync")
	p["client_encoding"] = "UTF8"
	for _, host := range hosts {
		host.KerberosSrvName = cmp.Or(host.KerberosSrvName, p.lookUp("krbsrvname").value)
	}
	if err := p.refuseUnsupported(); err != nil {
		return err
	}
	if err := p.applyTCP(hosts); err != nil {
		return err
	}
	if err := p.applyTLS(hosts); err != nil {
		return err
	}
	return p.applyAddresses(hosts)
}

func (p params) refuseUnsupported() error {
	for _, key := range slices.Sorted(maps.Keys(unsupportedKeys)) {
		given := p.take(key)
		harmless := unsupportedKeys[key]
		switch {
		case given.value == "" || slices.Contains(harmless, given.value):
		case harmless == nil:
			return fmt.Errorf("%s is not supported: leave it out", given.name)
		default:
			return fmt.Errorf("%s is supported only as %s", given.name, strings.Join(harmless, " or "))
		}
	}
	return nil
}

func (p params) applyTCP(hosts []*pgx.ConnConfig) error {
	numbers := map[string]int{"keepalives": 1}
	for _, key := range []string{"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout"} {
		given := p.take(key)
		if given.value == "" {
			continue
		}
		n, err := strconv.ParseUint(given.value, 10, 31)
		if err != nil {
			return fmt.Errorf("%s is not a whole number", given.name)
		}
		numbers[key] = int(n)
	}
	dialer := &net.Dialer{Timeout: hosts[0].ConnectTimeout, KeepAlive: -1, KeepAliveConfig: net.KeepAliveConfig{
		Enable:   numbers["keepalives"] != 0,
		Idle:     time.Duration(numbers["keepalives_idle"]) * time.Second,
		Interval: time.Duration(numbers["keepalives_interval"]) * time.Second,
		Count:    numbers["keepalives_count"],
	}}
	if milliseconds := numbers["tcp_user_timeout"]; milliseconds > 0 {
		dialer.Control = userTimeout(milliseconds)
	}
	for _, host := range hosts {
		host.DialFunc = dialer.DialContext
	}
	return nil
}

func (p params) applyTLS(hosts []*pgx.ConnConfig) error {
	oldest, err := p.take("ssl_min_protocol_version").tlsVersion()
	if err != nil {
		return err
	}
	newest, err := p.take("ssl_max_protocol_version").tlsVersion()
	if err != nil {
		return err
	}
	required := p.take("requiressl")
	for _, host := range hosts {
		for _, a := range attempts(host) {
			if a.TLSConfig != nil {
				a.TLSConfig.MinVersion = oldest
				a.TLSConfig.MaxVersion = newest
			} else if required.value != "" && required.value != "0" {
				return fmt.Errorf("%s asks for TLS, but the connection may go without: set sslmode=verify-full, or leave it out", required.name)
			}
		}
	}
	return nil
}

var tlsVersions = map[string]uint16{
	"": 0, "tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13,
}

func (s setting) tlsVersion() (uint16, error) {
	version, known := tlsVersions[strings.ToLower(s.value)]
	if !known {
		return 0, fmt.Errorf("%s is not TLSv1, TLSv1.1, TLSv1.2 or TLSv1.3", s.name)
	}
	return version, nil
}

// applyAddresses has each host dialled at its hostaddr. Its name still serves to check a certificate.
func (p params) applyAddresses(hosts []*pgx.ConnConfig) error {
	list := p.take("hostaddr")
	if list.value == "" {
		return nil
	}
	addresses := strings.Split(list.value, ",")
	if len(addresses) != len(hosts) {
		return fmt.Errorf("%s must have one address for each host", list.name)
	}
	for i, address := range addresses {
		if address == "" {
			continue
		}
		if _, err := netip.ParseAddr(address); err != nil {
			return fmt.Errorf("%s must hold IP addresses", list.name)
		}
		hosts[i].LookupFunc = func(context.Context, string) ([]string, error) { return []string{address}, nil }
	}
	return nil
}
