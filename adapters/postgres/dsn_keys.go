package postgres

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// unsupportedKeys are libpq's keys for what pgx cannot do, each with the values that ask for nothing.
var unsupportedKeys = map[string][]string{
	"gssencmode": {"disable", "prefer"}, "gssdelegation": {"0"}, "gsslib": {"gssapi"},
	"load_balance_hosts": {"disable"}, "requirepeer": nil, "requiressl": {"0"},
	"sslcompression": {"0", "1"}, // no supported server compresses, so libpq goes without too
	"sslcrl":         nil, "sslcrldir": nil, "sslkeylogfile": nil,
	"scram_client_key": nil, "scram_server_key": nil,
	"oauth_issuer": nil, "oauth_client_id": nil, "oauth_client_secret": nil, "oauth_scope": nil,
}

// params are a connection string's keys that pgx does not know, and so sends to the
// server as settings.
type params map[string]string

func (p params) take(key string) string {
	defer delete(p, key)
	return p[key]
}

// applyLibpqKeys carries out or refuses those of libpq's keys that pgx would send to the server.
func applyLibpqKeys(hosts []*pgx.ConnConfig) error {
	p := params(hosts[0].RuntimeParams)
	p["application_name"] = cmp.Or(p["application_name"], p.take("fallback_application_name"), "pinsync")
	p["client_encoding"] = "UTF8"
	return cmp.Or(p.refuseUnsupported(), p.applyTCP(hosts), p.applyTLSVersions(hosts), p.applyAddresses(hosts))
}

func (p params) refuseUnsupported() error {
	for _, key := range slices.Sorted(maps.Keys(unsupportedKeys)) {
		switch value, harmless := p.take(key), unsupportedKeys[key]; {
		case value == "" || slices.Contains(harmless, value):
		case harmless == nil:
			return fmt.Errorf("the connection string's %s is not supported: leave it out", key)
		default:
			return fmt.Errorf("the connection string's %s is supported only as %s", key, strings.Join(harmless, " or "))
		}
	}
	return nil
}

func (p params) applyTCP(hosts []*pgx.ConnConfig) (err error) {
	number := func(key, otherwise string) int {
		n, bad := strconv.ParseUint(cmp.Or(p.take(key), otherwise), 10, 31)
		if bad != nil {
			err = fmt.Errorf("the connection string's %s is not a whole number", key)
		}
		return int(n)
	}
	dialer := &net.Dialer{KeepAlive: -1, KeepAliveConfig: net.KeepAliveConfig{
		Enable:   number("keepalives", "1") != 0,
		Idle:     time.Duration(number("keepalives_idle", "0")) * time.Second,
		Interval: time.Duration(number("keepalives_interval", "0")) * time.Second,
		Count:    number("keepalives_count", "0"),
	}}
	// The server has a setting of this name too, so it stays and holds for both ends.
	if milliseconds, _ := strconv.Atoi(p["tcp_user_timeout"]); milliseconds > 0 {
		dialer.Control = userTimeout(milliseconds)
	}
	for _, host := range hosts {
		dialer.Timeout, host.DialFunc = host.ConnectTimeout, dialer.DialContext
	}
	return err
}

var tlsVersions = map[string]uint16{
	"": 0, "tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13,
}

func (p params) applyTLSVersions(hosts []*pgx.ConnConfig) (err error) {
	version := func(key string) uint16 {
		v, known := tlsVersions[strings.ToLower(p.take(key))]
		if !known {
			err = fmt.Errorf("the connection string's %s is not TLSv1, TLSv1.1, TLSv1.2 or TLSv1.3", key)
		}
		return v
	}
	oldest, newest := version("ssl_min_protocol_version"), version("ssl_max_protocol_version")
	for _, host := range hosts {
		for _, a := range attempts(host) {
			if a.TLSConfig != nil {
				a.TLSConfig.MinVersion, a.TLSConfig.MaxVersion = oldest, newest
			}
		}
	}
	return err
}

// applyAddresses has each host dialled at its hostaddr. Its name still serves to check a certificate.
func (p params) applyAddresses(hosts []*pgx.ConnConfig) error {
	list := p.take("hostaddr")
	if list == "" {
		return nil
	}
	addresses := strings.Split(list, ",")
	if len(addresses) != len(hosts) {
		return errors.New("the connection string's hostaddr must have one address for each host")
	}
	for i, address := range addresses {
		if address == "" {
			continue
		}
		if _, err := netip.ParseAddr(address); err != nil {
			return errors.New("the connection string's hostaddr must hold IP addresses")
		}
		hosts[i].LookupFunc = func(context.Context, string) ([]string, error) { return []string{address}, nil }
	}
	return nil
}
