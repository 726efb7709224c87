package clickhouse_test

import (
	"crypto/tls"
	"crypto/x509"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestTLSIsVerified(t *testing.T) {
	_, db := migrated(t)
	authority, stranger := stacktest.Issue(t, nil, ""), stacktest.Issue(t, nil, "")
	server, client := stacktest.Issue(t, authority, "127.0.0.1"), stacktest.Issue(t, authority, "127.0.0.1")
	trust := "sslrootcert=" + authority.CertFile

	plain := &tls.Config{Certificates: []tls.Certificate{server.Certificate}}
	misnamed := &tls.Config{Certificates: []tls.Certificate{stacktest.Issue(t, authority, "127.0.0.2").Certificate}}
	mutual := &tls.Config{Certificates: plain.Certificates, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	mutual.ClientCAs.AddCert(authority.Leaf)

	for name, c := range map[string]struct {
		front            *tls.Config
		parameters, want string
	}{
		"the right authority":  {plain, trust, ""},
		"a client certificate": {mutual, trust + "&sslcert=" + client.CertFile + "&sslkey=" + client.KeyFile, ""},
		"another authority":    {plain, "sslrootcert=" + stranger.CertFile, "failed to verify certificate"},
		"no parameters":        {plain, "", "failed to verify certificate"},
		"sslmode=require":      {plain, "sslmode=require", "failed to verify certificate"},
		"another name":         {misnamed, trust, "not 127.0.0.1"},
		"a missing file":       {plain, trust + ".missing", "sslrootcert: open"},
		"not a certificate":    {plain, "sslrootcert=" + authority.KeyFile, "holds no PEM certificate"},
	} {
		t.Run(name, func(t *testing.T) {
			table := clickhouse.NewDevelopers(open(t, front{tls: c.front}.start(t, db, c.parameters), clickhouse.Config{}))
			rows := newDevelopers(1)
			err := table.Insert(t.Context(), rows)
			if c.want != "" {
				wantPlain(t, err, c.want)
				return
			}
			must(t, err)
			wantLatest(t, table, rows...)
		})
	}
}
