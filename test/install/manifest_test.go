//go:build helm

package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
)

const chart = "../../deploy/helm"

// object has the fields that the tests read, of any kind of Kubernetes object.
type object struct {
	Kind     string
	Metadata metadata
	Data     map[string]string
	Spec     struct {
		Template struct {
			Metadata metadata
			Spec     podSpec
		}
		Groups any
	}
}

type metadata struct {
	Name              string
	DeletionTimestamp string `yaml:"deletionTimestamp"`
	Annotations       map[string]string
}

type podSpec struct {
	RestartPolicy string `yaml:"restartPolicy"`
	Containers    []container
	Volumes       []struct {
		Projected struct {
			Sources []struct {
				ConfigMap *struct{ Name string } `yaml:"configMap"`
				Secret    *struct {
					Name  string
					Items []struct{ Key, Path string }
				}
			}
		}
	}
}

type container struct {
	Args []string
	Env  []struct {
		Name, Value string
		ValueFrom   *struct {
			SecretKeyRef struct{ Name, Key string } `yaml:"secretKeyRef"`
		} `yaml:"valueFrom"`
	}
	VolumeMounts []struct {
		MountPath string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
	ReadinessProbe probe `yaml:"readinessProbe"`
	LivenessProbe  probe `yaml:"livenessProbe"`
}

type probe struct {
	HTTPGet struct{ Path string } `yaml:"httpGet"`
}

// manifest is a rendered chart.
type manifest struct {
	text    string
	objects map[string]object // by kind/name
}

func (m manifest) job() podSpec { return m.objects["Job/pinsync-migrate"].Spec.Template.Spec }

func (m manifest) deployment() podSpec { return m.objects["Deployment/pinsync"].Spec.Template.Spec }

// leastValues are those that the chart requires.
const leastValues = `
image: {repository: pinsync, tag: v1}
settings: {PINSYNC_KAFKA_BROKERS: "kafka:9092"}
secrets:
  PINSYNC_POSTGRES_DSN_FILE: {name: pinsync, key: postgres-dsn}
`

// template renders the chart with values on top of the least ones. It has no cluster to ask.
func template(t *testing.T, values string, flags ...string) (string, error) {
	t.Helper()
	// Go's test cache watches only the files that this process reads.
	must(t, filepath.WalkDir(chart, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			read(t, path)
		}
		return err
	}))
	args := []string{"template", "pinsync", chart, "--values", tempFile(t, leastValues), "--values", tempFile(t, values)}
	return tool(t.Context(), []string{"KUBECONFIG=" + tempFile(t, "")}, "helm", append(args, flags...)...)
}

func render(t *testing.T, values string, flags ...string) manifest {
	t.Helper()
	text, err := template(t, values, flags...)
	must(t, err)
	m := manifest{text: text, objects: map[string]object{}}
	for document := range strings.SplitSeq(text, "\n---\n") {
		var o object
		must(t, yaml.Unmarshal([]byte(document), &o))
		m.objects[o.Kind+"/"+o.Metadata.Name] = o
	}
	return m
}

func tempFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
