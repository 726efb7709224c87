//go:build promtool

package deploy

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v2"
)

func promtool(t *testing.T, args ...string) {
	t.Helper()
	if output, err := exec.CommandContext(t.Context(), "promtool", args...).CombinedOutput(); err != nil {
		t.Errorf("promtool %v: %v\n%s", args, err, output)
	}
}

func TestAlertsPassTheirCases(t *testing.T) {
	// Go's test cache watches only the files that this process reads.
	alerts(t)
	alertCases(t)

	promtool(t, "check", "rules", "--lint-fatal", alertsFile)
	promtool(t, append([]string{"test", "rules"}, caseFiles(t)...)...)
}

func TestDashboardQueriesParse(t *testing.T) {
	group := ruleGroup{Name: "dashboard"}
	for i, q := range dashboardQueries(t) {
		group.Rules = append(group.Rules, rule{Record: fmt.Sprintf("query:%d", i), Expr: q.expr})
	}
	data, err := yaml.Marshal(ruleFile{Groups: []ruleGroup{group}})
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "dashboard.yml")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	promtool(t, "check", "rules", path)
}
