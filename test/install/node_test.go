//go:build helm && kubernetes

package install

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"syscall"

	"github.com/pin-chessboard/pinsync/test/process"
)

// node stands in for a scheduler and a kubelet. It runs the cluster's pods as processes,
// and reports their probes and exit codes, so that the real controllers drive the rollout.
type node struct {
	*cluster
	binary process.Binary
	// pods are the Deployment's, by name, until they are removed.
	pods map[string]*pod
	// migrated has the command and the output of the last Job.
	migrated string
	// slowToStop keeps deleted pods running.
	slowToStop bool
}

// sync brings the processes and the cluster's pods into agreement.
func (n *node) sync() {
	n.Helper()
	type item struct {
		Metadata metadata
		Spec     podSpec
		Status   struct{ Phase string }
	}
	for _, item := range get[struct{ Items []item }](n.cluster, "pods").Items {
		name := item.Metadata.Name
		switch {
		case item.Metadata.DeletionTimestamp != "":
			n.remove(name)
		case item.Status.Phase == "Pending":
			n.start(name, item.Spec)
		case item.Status.Phase == "Running":
			n.probe(name)
		}
	}
}

func (n *node) start(name string, spec podSpec) {
	n.core(http.MethodPost, "pods/"+name+"/binding", fmt.Sprintf(`{"metadata": {"name": %q}, "target": {"name": "node"}}`, name))
	p := newPod(n.T, spec, n.data)
	p.start(n.T, n.binary)
	if spec.RestartPolicy != "Never" {
		n.pods[name] = p
		n.report(name, `{"phase": "Running"}`)
		return
	}
	<-p.service.Done()
	n.migrated = strings.Join(p.Args, " ") + "\n" + p.log(n.T)
	if n.stop(p) == 0 {
		n.report(name, `{"phase": "Succeeded"}`)
	} else {
		n.report(name, `{"phase": "Failed"}`)
	}
}

func (n *node) probe(name string) {
	p := n.pods[name]
	select {
	case <-p.service.Done():
		n.Fatalf("%s has ended:\n%s", name, p.log(n.T))
	default:
	}
	ready := "False"
	if p.passes(n.T, p.LivenessProbe) && p.passes(n.T, p.ReadinessProbe) {
		ready = "True"
	}
	n.report(name, fmt.Sprintf(`{"conditions": [{"type": "Ready", "status": %q}]}`, ready))
}

func (n *node) remove(name string) {
	if n.slowToStop {
		return
	}
	if p, running := n.pods[name]; running {
		equal(n.T, "exit code of "+name, n.stop(p), 0)
		delete(n.pods, name)
	}
	// A finished pod may be gone already. One that stays is removed at the next sync.
	_, _ = n.request(http.MethodDelete, "/api/v1/namespaces/pinsync/pods/"+name+"?gracePeriodSeconds=0", "")
}

func (n *node) stop(p *pod) (exitCode int) {
	state := p.service.Stop(syscall.SIGTERM)
	noPassword(n.T, "a pod's log", p.log(n.T))
	return state.ExitCode()
}

func (n *node) report(name, status string) {
	n.core(http.MethodPatch, "pods/"+name+"/status", `{"status": `+status+`}`)
}

// data reads what the cluster holds now, so a hook gets only what Helm has applied before it.
func (n *node) data(name string) map[string]string {
	kind, name, _ := strings.Cut(name, "/")
	data := get[object](n.cluster, strings.ToLower(kind)+"s/"+name).Data
	if kind == "Secret" {
		for key, encoded := range data {
			value, err := base64.StdEncoding.DecodeString(encoded)
			must(n.T, err)
			data[key] = string(value)
		}
	}
	return data
}

// during runs the cluster's pods until a command ends.
func (n *node) during(name string, args ...string) error {
	n.Helper()
	done := make(chan error, 1)
	go func() {
		_, err := n.tool(name, args...)
		done <- err
	}()
	n.await(name+" "+strings.Join(args, " "), func() bool {
		n.sync()
		return len(done) > 0
	})
	return <-done
}
