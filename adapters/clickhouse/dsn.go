package clickhouse

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
)

const (
	defaultUser     = "default"
	defaultDatabase = "pin_dev_stats"
	plainPort       = "9000"
	securePort      = "9440"
)

// endpoint is what a DSN says.
type endpoint struct {
	addr     string
	user     string
	password string
	database string
	secure   bool
	tls      tlsFiles
}

// parseDSN never quotes dsn in an error: an unescaped character can move part of
// the password to any other place in it.
func parseDSN(dsn string) (endpoint, error) {
	u, err := url.Parse(dsn)
	switch {
	case err != nil || u.Fragment != "":
		return endpoint{}, errors.New("not a URL; percent-encode any special characters in the password")
	case u.Scheme != "clickhouse" || u.Hostname() == "":
		return endpoint{}, errors.New("it must have the form clickhouse://user@host:port/database")
	case strings.Contains(u.Host, ","):
		return endpoint{}, errors.New("it must name one host")
	}

	server := endpoint{
		user:     cmp.Or(u.User.Username(), defaultUser),
		database: cmp.Or(strings.TrimPrefix(u.Path, "/"), defaultDatabase),
	}
	server.password, _ = u.User.Password()
	if !isIdentifier(server.database) {
		return endpoint{}, errors.New("the database's name " + identifierRule)
	}
	if err := server.setParameters(u.RawQuery); err != nil {
		return endpoint{}, err
	}

	port := cmp.Or(u.Port(), securePort)
	if !server.secure {
		port = cmp.Or(u.Port(), plainPort)
	}
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return endpoint{}, errors.New("the port must be from 1 to 65535")
	}
	server.addr = net.JoinHostPort(u.Hostname(), port)
	return server, nil
}

func (e *endpoint) setParameters(rawQuery string) error {
	parameters, err := url.ParseQuery(rawQuery)
	if err != nil {
		return errors.New("the parameters must have the form name=value&name=value")
	}
	var mode string
	known := map[string]*string{"sslmode": &mode, "sslrootcert": &e.tls.roots, "sslcert": &e.tls.cert, "sslkey": &e.tls.key}
	for name, values := range parameters {
		if known[name] == nil || len(values) > 1 {
			return errors.New("the parameters are sslmode, sslrootcert, sslcert and sslkey, each at most once")
		}
		*known[name] = values[0]
	}

	switch mode {
	case "disable":
		if e.tls != (tlsFiles{}) {
			return errors.New("sslmode=disable contradicts sslrootcert, sslcert and sslkey")
		}
	case "", "verify-full", "verify-ca", "require": // There is no unverified TLS.
		if (e.tls.cert == "") != (e.tls.key == "") {
			return errors.New("sslcert and sslkey go together")
		}
		e.secure = true
	default:
		return errors.New("sslmode must be verify-full, which is the default, or disable")
	}
	return nil
}
