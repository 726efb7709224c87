package database

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
)

const (
	defaultUser     = "default"
	defaultDatabase = "pin_dev_stats"
	plainPort       = "9000"
	securePort      = "9440"
)

// endpoint is what a DSN says.
type endpoint struct {
	native.Server
	database string
}

// parseDSN never quotes dsn in an error: an unescaped character can move part of
// the password to any other place in it.
func parseDSN(dsn string) (endpoint, error) {
	dsn, hosts := cutHosts(dsn)
	u, err := url.Parse(dsn)
	switch {
	case err != nil || u.Fragment != "":
		return endpoint{}, errNoURL
	case u.Scheme != "clickhouse" || hosts == "":
		return endpoint{}, errForm
	}

	server := endpoint{
		Server:   native.Server{User: cmp.Or(u.User.Username(), defaultUser)},
		database: cmp.Or(strings.TrimPrefix(u.Path, "/"), defaultDatabase),
	}
	server.Password, _ = u.User.Password()
	if err := server.setParameters(u.RawQuery); err != nil {
		return endpoint{}, err
	}

	for host := range strings.SplitSeq(hosts, ",") {
		if err := server.addHost(strings.Trim(host, " ")); err != nil {
			return endpoint{}, err
		}
	}
	if !sqltext.IsIdentifier(server.database) {
		return endpoint{}, errors.New("the database's name " + sqltext.IdentifierRule)
	}
	return server, nil
}

var (
	errNoURL = errors.New("not a URL; percent-encode any special characters in the password")
	errForm  = errors.New("it must have the form clickhouse://user@host:port/database, with commas between several hosts")

	hostsPattern = regexp.MustCompile(`^([^/?#]*//(?:[^/?#]*@)?)([^/?#]*)`)
)

// cutHosts takes the hosts out of dsn, as a URL may have only one.
func cutHosts(dsn string) (rest, hosts string) {
	match := hostsPattern.FindStringSubmatch(dsn)
	if match == nil {
		return dsn, ""
	}
	return match[1] + "host" + dsn[len(match[0]):], match[2]
}

func (e *endpoint) addHost(host string) error {
	u, err := url.Parse("clickhouse://" + host)
	switch {
	case err != nil:
		return errNoURL
	case u.Hostname() == "":
		return errForm
	}
	port := cmp.Or(u.Port(), securePort)
	if e.TLS == nil {
		port = cmp.Or(u.Port(), plainPort)
	}
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return errors.New("the port must be from 1 to 65535")
	}
	e.Addrs = append(e.Addrs, net.JoinHostPort(u.Hostname(), port))
	return nil
}

func (e *endpoint) setParameters(rawQuery string) error {
	parameters, err := url.ParseQuery(rawQuery)
	if err != nil {
		return errors.New("the parameters must have the form name=value&name=value")
	}
	var mode string
	var files native.TLSFiles
	known := map[string]*string{"sslmode": &mode, "sslrootcert": &files.Roots, "sslcert": &files.Cert, "sslkey": &files.Key}
	for name, values := range parameters {
		if known[name] == nil || len(values) > 1 {
			return errors.New("the parameters are sslmode, sslrootcert, sslcert and sslkey, each at most once")
		}
		*known[name] = values[0]
	}

	switch mode {
	case "disable":
		if files != (native.TLSFiles{}) {
			return errors.New("sslmode=disable contradicts sslrootcert, sslcert and sslkey")
		}
	case "", "verify-full", "verify-ca", "require": // There is no unverified TLS.
		if (files.Cert == "") != (files.Key == "") {
			return errors.New("sslcert and sslkey go together")
		}
		e.TLS = &files
	default:
		return errors.New("sslmode must be verify-full, which is the default, or disable")
	}
	return nil
}
