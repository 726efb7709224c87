package clickhouse_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
)

// identity is a certificate and its key, also in files.
type identity struct {
	tls.Certificate
	certFile, keyFile string
}

// issue returns an identity for ip, or a certificate authority if issuer is nil.
func issue(t *testing.T, issuer *identity, ip string) *identity {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "authority"}, NotAfter: time.Now().Add(time.Hour),
		IsCA: issuer == nil, BasicConstraintsValid: true,
	}
	signer := tls.Certificate{Leaf: template, PrivateKey: private}
	if issuer != nil {
		template.Subject.CommonName, template.IPAddresses, signer = ip, []net.IP{net.ParseIP(ip)}, issuer.Certificate
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, public, signer.PrivateKey)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)

	dir := t.TempDir()
	id := &identity{certFile: filepath.Join(dir, "cert.pem"), keyFile: filepath.Join(dir, "key.pem")}
	must(t, os.WriteFile(id.certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	must(t, os.WriteFile(id.keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	id.Certificate, err = tls.LoadX509KeyPair(id.certFile, id.keyFile)
	must(t, err)
	return id
}

func TestTLSIsVerified(t *testing.T) {
	_, db := migrated(t)
	authority, stranger := issue(t, nil, ""), issue(t, nil, "")
	server, client := issue(t, authority, "127.0.0.1"), issue(t, authority, "127.0.0.1")
	trust := "sslrootcert=" + authority.certFile

	plain := &tls.Config{Certificates: []tls.Certificate{server.Certificate}}
	misnamed := &tls.Config{Certificates: []tls.Certificate{issue(t, authority, "127.0.0.2").Certificate}}
	mutual := &tls.Config{Certificates: plain.Certificates, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	mutual.ClientCAs.AddCert(authority.Leaf)

	for name, c := range map[string]struct {
		front            *tls.Config
		parameters, want string
	}{
		"the right authority":  {plain, trust, ""},
		"a client certificate": {mutual, trust + "&sslcert=" + client.certFile + "&sslkey=" + client.keyFile, ""},
		"another authority":    {plain, "sslrootcert=" + stranger.certFile, "failed to verify certificate"},
		"no parameters":        {plain, "", "failed to verify certificate"},
		"sslmode=require":      {plain, "sslmode=require", "failed to verify certificate"},
		"another name":         {misnamed, trust, "not 127.0.0.1"},
		"a missing file":       {plain, trust + ".missing", "sslrootcert: open"},
		"not a certificate":    {plain, "sslrootcert=" + authority.keyFile, "holds no PEM certificate"},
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
