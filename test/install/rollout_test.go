//go:build helm && kubernetes

package install

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/test/process"
)

// TestRollouts follows docs/deploy.md.
func TestRollouts(t *testing.T) {
	binary := build(t)
	p := newPlatform(t)
	n := &node{cluster: newCluster(t), binary: binary, pods: map[string]*pod{}}
	n.kubectl("create", "namespace", "pinsync")
	n.kubectl("label", "namespace", "pinsync", "pod-security.kubernetes.io/enforce=restricted")
	n.kubectl("create", "secret", "generic", "pinsync",
		"--from-file=postgres-dsn="+tempFile(t, p.postgresDSN+"\n"), "--from-file=clickhouse-dsn="+tempFile(t, p.clickHouseDSN+"\n"))
	n.kubectl("create", "--filename", "testdata/monitoring.yaml")
	n.kubectl("wait", "--for=condition=established", "--timeout=5m", "crd", "--all")
	n.await("Pod Security to refuse a plain pod", func() bool {
		_, err := n.request(http.MethodPost, "/api/v1/namespaces/pinsync/pods?dryRun=All",
			`{"metadata": {"name": "plain"}, "spec": {"containers": [{"name": "plain", "image": "plain"}]}}`)
		return strings.Contains(fmt.Sprint(err), "violates PodSecurity")
	})

	values := tempFile(t, fmt.Sprintf(`
image: {repository: pinsync, tag: v1}
settings: {PINSYNC_KAFKA_BROKERS: %q, PINSYNC_DEVELOPER_FLUSH_AFTER: 50ms}
secrets:
  PINSYNC_POSTGRES_DSN_FILE: {name: pinsync, key: postgres-dsn}
  PINSYNC_CLICKHOUSE_DSN_FILE: {name: pinsync, key: clickhouse-dsn}
serviceMonitor: {enabled: true}
prometheusRule: {enabled: true}
`, p.brokers))
	r := &release{node: n, values: values, config: "handbook: {group: sales}"}

	t.Log("install")
	r.rollOut("migrate --adopt", "--set", "migrate.adopt=first install")
	r.exec("topics", "--create")
	p.wantBothStreamsAtWork()
	contains(t, n.kubectl("get", "servicemonitors,prometheusrules", "--output=name"), "servicemonitor.", "prometheusrule.")
	n.await("the budget to allow one disruption", func() bool {
		return n.kubectl("get", "pdb", "pinsync", "--output=jsonpath={.status.expectedPods} {.status.disruptionsAllowed}") == "2 1"
	})

	t.Log("a changed definition stops at the Job")
	r.config = "handbook: {group: sales, fields: {city: {Name: $.Title}}}"
	r.wantRefusal("pinsync-migrate")
	contains(t, n.migrated, "handbook.fields.city.Name", "--reconfigure")
	p.produceCity(0, 2, `"Name":"Ufa"`)
	p.awaitCity(2, "Ufa")

	t.Log("--reconfigure is passed once")
	r.rollOut("migrate --reconfigure", "--set", "migrate.reconfigure=cities have titles")
	p.produceCity(0, 3, `"Title":"Perm"`)
	p.awaitCity(3, "Perm")
	contains(t, r.exec("config"), "$.title")

	t.Log("a stuck partition holds up no rollout")
	p.exec(`CREATE FUNCTION stick() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'stuck' USING ERRCODE = '58030'; END $$;
		CREATE TRIGGER stick BEFORE INSERT ON chessboard.handbook_cities FOR EACH ROW WHEN (NEW.id = 4) EXECUTE FUNCTION stick()`)
	p.produceCity(1, 4, `"Title":"Omsk"`)
	r.rollOut("migrate", "--reuse-values", "--set", "settings.PINSYNC_RETRY_MAX=2s")
	for _, in := range n.pods {
		status, body, err := process.Get(t.Context(), in.addr, "/readyz")
		must(t, err)
		contains(t, fmt.Sprint(status, " ", body), "503", "handbook")
	}
	p.produceCity(0, 5, `"Title":"Tver"`)
	p.awaitCity(5, "Tver")
	p.exec("DROP TRIGGER stick ON chessboard.handbook_cities")
	p.awaitCity(4, "Omsk")

	t.Log("another version migrates only once the old pods are gone")
	n.migrated = ""
	r.wantRefusal("--set replicas=0", "--set", "image.tag=v2")
	n.slowToStop = true
	must(t, n.during("helm", "upgrade", "pinsync", chart, "--reuse-values", "--set", "replicas=0", "--no-hooks"))
	r.wantRefusal("--set replicas=0", "--set", "image.tag=v2")
	n.slowToStop = false
	must(t, n.during("kubectl", "wait", "--for=delete", "pod", "--timeout=2m", "-l", "app.kubernetes.io/instance=pinsync,app.kubernetes.io/component=run"))
	equal(t, "pods and Jobs so far", fmt.Sprint(len(n.pods), n.migrated), "0")
	r.rollOut("migrate", "--set", "image.tag=v2")
	p.produceCity(0, 6, `"Title":"Sochi"`)
	p.awaitCity(6, "Sochi")
	r.exec("verify", "developer", "--strict")

	stored, err := n.tool("helm", "get", "all", "pinsync")
	must(t, err)
	noPassword(t, "the release", stored)
	must(t, n.during("helm", "uninstall", "pinsync", "--wait"))
	n.await("the pods to stop", func() bool {
		n.sync()
		return len(n.pods) == 0
	})
}

// release is the chart as an operator has it.
type release struct {
	*node
	values, config string
}

func (r *release) upgrade(flags ...string) error {
	args := []string{"upgrade", "--install", "pinsync", chart, "--values", r.values, "--set-file", "config=" + tempFile(r.T, r.config), "--wait"}
	return r.during("helm", append(args, flags...)...)
}

// rollOut upgrades, and wants the Job to run the command and two new pods to replace the old.
func (r *release) rollOut(command string, flags ...string) {
	r.Helper()
	old := slices.Collect(maps.Keys(r.pods))
	if err := r.upgrade(flags...); err != nil {
		r.Fatalf("%v\nThe last Job: %s", err, r.migrated)
	}
	ran, _, _ := strings.Cut(r.migrated, "\n")
	equal(r.T, "the Job's command", ran, command)
	r.await("the old pods to stop", func() bool {
		r.sync()
		return !slices.ContainsFunc(old, func(name string) bool { return r.pods[name] != nil })
	})
	equal(r.T, "pods", len(r.pods), 2)
}

// wantRefusal wants an upgrade to fail, and to leave the pods as they are.
func (r *release) wantRefusal(reason string, flags ...string) {
	r.Helper()
	before := slices.Sorted(maps.Keys(r.pods))
	contains(r.T, fmt.Sprint(r.upgrade(flags...)), reason)
	equal(r.T, "pods", slices.Sorted(maps.Keys(r.pods)), before)
}

// exec runs a command in one of the pods.
func (r *release) exec(args ...string) string {
	r.Helper()
	return slices.Collect(maps.Values(r.pods))[0].run(r.T, r.binary, 0, args...)
}
