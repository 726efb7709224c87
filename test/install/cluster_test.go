//go:build helm && kubernetes

package install

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/pin-chessboard/pinsync/test/process"
	"github.com/pin-chessboard/pinsync/test/stack"
)

// controllers are those that make a release's pods, and remove them.
const controllers = "deployment,replicaset,job,serviceaccount,garbagecollector,disruption"

// cluster is a real control plane on loopback, with no node.
type cluster struct {
	*testing.T
	url, token, kubeconfig string
	client                 *http.Client
}

func newCluster(t *testing.T) *cluster {
	t.Helper()
	dir, etcd, peer, api := t.TempDir(), "http://"+freeAddr(t), "http://"+freeAddr(t), freeAddr(t)
	c := &cluster{T: t, url: "https://" + api, token: rand.Text()}
	c.serve("etcd", "--data-dir="+filepath.Join(dir, "etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)

	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	keyFile := tempFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	host, port, err := net.SplitHostPort(api)
	must(t, err)
	c.serve("kube-apiserver", "--etcd-servers="+etcd, "--cert-dir="+dir,
		"--bind-address="+host, "--advertise-address="+host, "--secure-port="+port, "--endpoint-reconciler-type=none",
		"--service-account-issuer="+c.url, "--service-account-key-file="+keyFile, "--service-account-signing-key-file="+keyFile,
		"--token-auth-file="+tempFile(t, c.token+",admin,1,system:masters\n"), "--authorization-mode=RBAC",
		"--service-cluster-ip-range=10.0.0.0/24")

	certificate := filepath.Join(dir, "apiserver.crt") // which the server makes as it starts
	c.await("the API server", func() bool {
		roots := x509.NewCertPool()
		text, _ := os.ReadFile(certificate)
		roots.AppendCertsFromPEM(text)
		c.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
		_, err := c.request(http.MethodGet, "/readyz", "")
		return err == nil
	})
	c.kubeconfig = tempFile(t, fmt.Sprintf(`
current-context: test
contexts: [{name: test, context: {cluster: test, user: test, namespace: pinsync}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: test, user: {token: %q}}]
`, c.url, certificate, c.token))
	c.serve("kube-controller-manager", "--kubeconfig="+c.kubeconfig, "--secure-port=0", "--leader-elect=false", "--controllers="+controllers)
	return c
}

func freeAddr(t *testing.T) string {
	t.Helper()
	addr, err := stack.FreeAddr()
	must(t, err)
	return addr
}

// serve runs a program until the test ends.
func (c *cluster) serve(name string, args ...string) {
	c.Helper()
	path, err := exec.LookPath(name)
	must(c.T, err)
	var log strings.Builder
	service, err := process.Binary(path).Start(c.Context(), &log, nil, args...)
	must(c.T, err)
	c.Cleanup(func() {
		if state := service.Stop(syscall.SIGKILL); state.Exited() {
			c.Errorf("%s had ended by itself:\n%s", name, &log)
		}
	})
}

// await is more patient than stacktest.Eventually, and asks less often.
func (c *cluster) await(what string, cond func() bool) {
	c.Helper()
	deadline := time.Now().Add(5 * time.Minute)
	for !cond() {
		if time.Now().After(deadline) {
			c.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(250 * time.Millisecond)
	}
}

func (c *cluster) request(method, path, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(c.Context(), method, c.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := c.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s %s: %s", method, path, answer)
	}
	return answer, err
}

// core calls the core API in the release's namespace.
func (c *cluster) core(method, path, body string) []byte {
	c.Helper()
	answer, err := c.request(method, "/api/v1/namespaces/pinsync/"+path, body)
	must(c.T, err)
	return answer
}

func get[T any](c *cluster, path string) (value T) {
	c.Helper()
	must(c.T, yaml.Unmarshal(c.core(http.MethodGet, path, ""), &value))
	return value
}

// tool runs helm or kubectl, which then know no other cluster.
func (c *cluster) tool(name string, args ...string) (string, error) {
	cache := "KUBECACHEDIR=" + filepath.Join(filepath.Dir(c.kubeconfig), "cache")
	return tool(c.Context(), []string{cache}, name, append([]string{"--kubeconfig", c.kubeconfig}, args...)...)
}

func (c *cluster) kubectl(args ...string) string {
	c.Helper()
	output, err := c.tool("kubectl", args...)
	must(c.T, err)
	return output
}
