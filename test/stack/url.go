package stack

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"os"
)

// urlFromEnv parses the URL in an environment variable. It returns the zero URL
// when the variable is not set.
func urlFromEnv(name string) (url.URL, error) {
	value := os.Getenv(name)
	if value == "" {
		return url.URL{}, nil
	}
	parsed, err := url.Parse(value)
	if err != nil || parsed.Host == "" {
		// The parser's own error would repeat the password.
		return url.URL{}, fmt.Errorf("%s must be a URL with a host", name)
	}
	return *parsed, nil
}

func withDatabase(server url.URL, database string) string {
	server.Path, server.RawPath = "/"+database, ""
	return server.String()
}

func hostPort(server url.URL, defaultPort string) string {
	return net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), defaultPort))
}
