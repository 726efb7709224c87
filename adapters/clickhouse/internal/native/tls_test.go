package native_test

import (
	"crypto/tls"
	"crypto/x509"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestTLSIsVerified(t *testing.T) {
	direct := newTable(t)
	authority, stranger := stacktest.Issue(t, nil, ""), stacktest.Issue(t, nil, "")
	server, client := stacktest.Issue(t, authority, "127.0.0.1"), stacktest.Issue(t, authority, "127.0.0.1")
	trust := native.TLSFiles{Roots: authority.CertFile}

	plain := &tls.Config{Certificates: []tls.Certificate{server.Certificate}}
	misnamed := &tls.Config{Certificates: []tls.Certificate{stacktest.Issue(t, authority, "127.0.0.2").Certificate}}
	mutual := &tls.Config{Certificates: plain.Certificates, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	mutual.ClientCAs.AddCert(authority.Leaf)

	for name, c := range map[string]struct {
		front *tls.Config
		files native.TLSFiles
		want  string
	}{
		"the right authority":  {plain, trust, ""},
		"a client certificate": {mutual, native.TLSFiles{Roots: trust.Roots, Cert: client.CertFile, Key: client.KeyFile}, ""},
		"another authority":    {plain, native.TLSFiles{Roots: stranger.CertFile}, "failed to verify certificate"},
		"the system's roots":   {plain, native.TLSFiles{}, "failed to verify certificate"},
		"another name":         {misnamed, trust, "not 127.0.0.1"},
		"a missing file":       {plain, native.TLSFiles{Roots: trust.Roots + ".missing"}, "sslrootcert: open"},
		"not a certificate":    {plain, native.TLSFiles{Roots: authority.KeyFile}, "holds no PEM certificate"},
	} {
		t.Run(name, func(t *testing.T) {
			secure := direct
			secure.server.TLS = &c.files
			table := front{tls: c.front}.start(t, secure, stacktest.Patience)
			err := table.insert(t.Context(), upTo(1))
			if c.want != "" {
				wantPlain(t, err, c.want)
				return
			}
			must(t, err)
			table.want(t, "true", upTo(1))
		})
	}
}
