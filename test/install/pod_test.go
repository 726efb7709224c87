//go:build helm

package install

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pin-chessboard/pinsync/test/process"
	"github.com/pin-chessboard/pinsync/test/stack"
)

var buildOnce = sync.OnceValues(func() (binary process.Binary, err error) {
	if binaryDir, err = os.MkdirTemp("", "pinsync-install-"); err != nil {
		return "", err
	}
	return process.Build(context.Background(), binaryDir)
})

func build(t *testing.T) process.Binary {
	t.Helper()
	if testing.Short() {
		t.Skip("builds the binary")
	}
	binary, err := buildOnce()
	must(t, err)
	return binary
}

// pod is a pod's one container, run as a process. Its volume is a temporary folder, and its port a free one on loopback.
type pod struct {
	container
	settings      []string
	addr, logFile string
	service       *process.Service
}

// dataOf returns the keys of a ConfigMap or a Secret, which it is given as kind/name.
type dataOf func(name string) map[string]string

// newPod does what a kubelet does before it starts a container.
func newPod(t *testing.T, spec podSpec, data dataOf) *pod {
	t.Helper()
	secret := func(name, key string) string {
		value, ok := data("Secret/" + name)[key]
		if !ok {
			t.Fatalf("the Secret %s has no key %s", name, key)
		}
		return value
	}
	files := map[string]string{}
	for _, source := range spec.Volumes[0].Projected.Sources {
		if source.ConfigMap != nil {
			maps.Copy(files, data("ConfigMap/"+source.ConfigMap.Name))
			continue
		}
		for _, item := range source.Secret.Items {
			files[item.Path] = secret(source.Secret.Name, item.Key)
		}
	}
	volume := t.TempDir()
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(volume, name), []byte(text), 0o600))
	}

	addr, err := stack.FreeAddr()
	must(t, err)
	p := &pod{container: spec.Containers[0], addr: addr, logFile: tempFile(t, "")}
	local := strings.NewReplacer(p.VolumeMounts[0].MountPath, volume, "$$", "$")
	for _, variable := range p.Env {
		value := local.Replace(variable.Value)
		if from := variable.ValueFrom; from != nil {
			value = secret(from.SecretKeyRef.Name, from.SecretKeyRef.Key)
		}
		p.settings = append(p.settings, variable.Name+"="+value)
	}
	p.settings = append(p.settings, "PINSYNC_HTTP_ADDR="+addr)
	return p
}

func (p *pod) start(t *testing.T, binary process.Binary) {
	t.Helper()
	log, err := os.Create(p.logFile)
	must(t, err)
	defer log.Close()
	p.service, err = binary.Start(t.Context(), log, p.settings, p.Args...)
	must(t, err)
}

// run runs a command as kubectl exec would, and returns all that it printed.
func (p *pod) run(t *testing.T, binary process.Binary, exitCode int, args ...string) string {
	t.Helper()
	result, err := binary.Run(t.Context(), p.settings, args...)
	must(t, err)
	output := result.Stdout + result.Stderr
	if result.ExitCode != exitCode {
		t.Fatalf("pinsync %v: exit %d, want %d:\n%s", args, result.ExitCode, exitCode, output)
	}
	noPassword(t, fmt.Sprint("pinsync ", args), output)
	return output
}

func (p *pod) log(t *testing.T) string { return string(read(t, p.logFile)) }

func (p *pod) passes(t *testing.T, probe probe) bool {
	status, _, err := process.Get(t.Context(), p.addr, probe.HTTPGet.Path)
	return err == nil && status == 200
}
