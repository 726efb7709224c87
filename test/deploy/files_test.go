package deploy

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v2"
)

const (
	alertsFile    = "../../deploy/prometheus/alerts.yml"
	casesPattern  = "../../deploy/prometheus/*_test.yml"
	dashboardFile = "../../deploy/grafana/dashboard.json"
	runbookFile   = "../../docs/operations.md"
	referenceFile = "../../docs/telemetry.md"
)

type ruleFile struct {
	Groups []ruleGroup `yaml:"groups"`
}

type ruleGroup struct {
	Name  string `yaml:"name"`
	Rules []rule `yaml:"rules"`
}

type rule struct {
	Alert       string            `yaml:"alert,omitempty"`
	Record      string            `yaml:"record,omitempty"`
	Expr        string            `yaml:"expr"`
	Labels      map[string]string `yaml:"labels,omitempty"`
	Annotations map[string]string `yaml:"annotations,omitempty"`
}

type alertCase struct {
	Inputs []struct {
		Series string `yaml:"series"`
	} `yaml:"input_series"`
	Checks []struct {
		Alert  string     `yaml:"alertname"`
		Firing []struct{} `yaml:"exp_alerts"`
	} `yaml:"alert_rule_test"`
}

// query is a PromQL expression and the text that its result's labels fill in.
type query struct {
	where, expr, template string
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Clean(path))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func rules(t *testing.T) []rule {
	t.Helper()
	var file ruleFile
	if err := yaml.Unmarshal(read(t, alertsFile), &file); err != nil {
		t.Fatal(err)
	}
	var all []rule
	for _, group := range file.Groups {
		all = append(all, group.Rules...)
	}
	return all
}

func alerts(t *testing.T) []rule {
	t.Helper()
	return nonEmpty(t, slices.DeleteFunc(rules(t), func(r rule) bool { return r.Alert == "" }), "alerts")
}

func caseFiles(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob(casesPattern)
	if err != nil {
		t.Fatal(err)
	}
	return nonEmpty(t, paths, "files of alert cases")
}

func alertCases(t *testing.T) []alertCase {
	t.Helper()
	var cases []alertCase
	for _, path := range caseFiles(t) {
		var file struct {
			Tests []alertCase `yaml:"tests"`
		}
		if err := yaml.Unmarshal(read(t, path), &file); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		cases = append(cases, file.Tests...)
	}
	return nonEmpty(t, cases, "alert cases")
}

// dashboardQueries returns the queries as Grafana would send them.
func dashboardQueries(t *testing.T) []query {
	t.Helper()
	var dashboard struct {
		Templating struct {
			List []struct{ Name, Type, Query string }
		}
		Panels []struct {
			Title   string
			Targets []struct{ Expr, LegendFormat string }
		}
	}
	if err := json.Unmarshal(read(t, dashboardFile), &dashboard); err != nil {
		t.Fatal(err)
	}
	variables := strings.NewReplacer("$__rate_interval", "1m", "$namespace", ".*", "$job", ".*")
	var queries []query
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, query{panel.Title, variables.Replace(target.Expr), target.LegendFormat})
		}
	}
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" {
			// label_values is Grafana's own function; this is its meaning in PromQL.
			expr := labelValues.ReplaceAllString(variable.Query, "group by ($2) ($1)")
			queries = append(queries, query{where: "$" + variable.Name, expr: expr})
		}
	}
	return nonEmpty(t, queries, "dashboard queries")
}

// nonEmpty keeps a test from passing because it had nothing to check.
func nonEmpty[T any](t *testing.T, items []T, what string) []T {
	t.Helper()
	if len(items) == 0 {
		t.Fatalf("found no %s", what)
	}
	return items
}
