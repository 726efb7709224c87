package connect

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// target is what a connection string asks for.
type target struct {
	hosts []*pgx.ConnConfig
	// wanted is its target_session_attrs, or nil if it has none.
	wanted pgconn.ValidateConnectFunc
}

func parseDSN(dsn string) (target, error) {
	if isNpgsql(dsn) {
		return target{}, errNpgsql
	}
	cfg, err := pgx.ParseConfig(dsn)
	if err == nil && lacksHost(cfg) {
		cfg, err = pgx.ParseConfig(withKey(dsn, "host", hostAddresses(cfg)))
	}
	if err != nil {
		return target{}, explainDSN(err)
	}
	// With an @ or a / left bare in the password, its tail would pass for a host
	// or the database, and be printed as that.
	if strings.Contains(cfg.Database, "@") ||
		slices.ContainsFunc(attempts(cfg), func(a *pgconn.FallbackConfig) bool { return strings.Contains(a.Host, "@") }) {
		return target{}, errMalformedDSN
	}

	t := target{hosts: splitByHost(cfg), wanted: cfg.ValidateConnect}
	if t.wanted == nil && strings.Contains(dsn, "target_session_attrs") { // pgx has no function for "any"
		t.wanted = anyServer
	}
	return t, applyLibpqKeys(t.hosts)
}

func hostAddresses(cfg *pgx.ConnConfig) string {
	return params(cfg.RuntimeParams).lookUp("hostaddr").value
}

// lacksHost reports whether hostaddr comes with only the default host, which is a
// socket's directory or localhost.
func lacksHost(cfg *pgx.ConnConfig) bool {
	addresses := hostAddresses(cfg)
	return addresses != "" && len(splitByHost(cfg)) == 1 &&
		(strings.HasPrefix(cfg.Host, "/") || cfg.Host == "localhost" && strings.Contains(addresses, ","))
}

func isURL(dsn string) bool {
	return strings.HasPrefix(dsn, "postgres://") || strings.HasPrefix(dsn, "postgresql://")
}

func withKey(dsn, key, value string) string {
	switch {
	case !isURL(dsn):
		dsn += " "
	case strings.Contains(dsn, "?"):
		dsn += "&"
	default:
		dsn += "?"
	}
	return dsn + key + "=" + value
}

// attempts lists the ways in which pgx would connect: to each host with TLS, without, or both.
func attempts(cfg *pgx.ConnConfig) []*pgconn.FallbackConfig {
	return append([]*pgconn.FallbackConfig{{Host: cfg.Host, Port: cfg.Port, TLSConfig: cfg.TLSConfig}}, cfg.Fallbacks...)
}

// splitByHost returns a config for each host. They share their TLS settings and parameters with cfg.
func splitByHost(cfg *pgx.ConnConfig) (hosts []*pgx.ConnConfig) {
	var last *pgx.ConnConfig
	for _, a := range attempts(cfg) {
		if last != nil && isSecondAttempt(last, a) {
			last.Fallbacks = []*pgconn.FallbackConfig{a}
			continue
		}
		last = new(*cfg)
		last.Host = a.Host
		last.Port = a.Port
		last.TLSConfig = a.TLSConfig
		last.Fallbacks = nil
		hosts = append(hosts, last)
	}
	return hosts
}

// isSecondAttempt reports whether a tries host again, with TLS in place of none or the reverse.
func isSecondAttempt(host *pgx.ConnConfig, a *pgconn.FallbackConfig) bool {
	sameServer := host.Host == a.Host && host.Port == a.Port
	return sameServer && host.Fallbacks == nil && (host.TLSConfig == nil) != (a.TLSConfig == nil)
}

const writeURL = "write postgres://user:password@host:5432/database?sslmode=verify-full, with special characters percent-encoded"

var (
	errMalformedDSN = errors.New("not a valid connection string: " + writeURL)

	// checkedKey matches the keys whose values pgx checks.
	checkedKey = regexp.MustCompile(`\b(connect_timeout|target_session_attrs|m(in|ax)_protocol_version|channel_binding|require_auth|service|` +
		`ssl(mode|certmode|cert|key|password|rootcert|negotiation)|(statement|description)_cache_capacity|default_query_exec_mode)\b`)
)

// explainDSN takes no more than a key's name from pgx's error, which may quote the password.
func explainDSN(err error) error {
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("the connection string names a file that cannot be read: %w", file)
	}
	if parse, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		parse.ConnString = ""
		if key := checkedKey.FindString(parse.Error()); key != "" {
			return fmt.Errorf("not a valid connection string: check its %s", key)
		}
	}
	return errMalformedDSN
}
