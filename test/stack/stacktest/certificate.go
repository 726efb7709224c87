package stacktest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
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
)

// Identity is a certificate and its key, also in PEM files.
type Identity struct {
	tls.Certificate
	CertFile, KeyFile string
}

// Issue returns an identity for ip, or a certificate authority if issuer is nil.
func Issue(tb testing.TB, issuer *Identity, ip string) *Identity {
	tb.Helper()
	must := func(err error) {
		if err != nil {
			tb.Fatal(err)
		}
	}
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "authority"}, NotAfter: time.Now().Add(time.Hour),
		IsCA: issuer == nil, BasicConstraintsValid: true,
	}
	signer := tls.Certificate{Leaf: template, PrivateKey: private}
	if issuer != nil {
		template.Subject.CommonName, template.IPAddresses, signer = ip, []net.IP{net.ParseIP(ip)}, issuer.Certificate
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, private.Public(), signer.PrivateKey)
	must(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(err)

	dir := tb.TempDir()
	id := &Identity{CertFile: filepath.Join(dir, "cert.pem"), KeyFile: filepath.Join(dir, "key.pem")}
	must(os.WriteFile(id.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	must(os.WriteFile(id.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	id.Certificate, err = tls.LoadX509KeyPair(id.CertFile, id.KeyFile)
	must(err)
	return id
}
