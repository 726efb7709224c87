package deploy

import (
	"regexp"
	"strings"
	"testing"
)

func TestQueriesNameOnlyWhatIsExposed(t *testing.T) {
	queries := dashboardQueries(t)
	for _, r := range rules(t) {
		queries = append(queries, query{r.Alert + r.Record, r.Expr, r.Annotations["summary"]})
	}
	// A case that feeds made-up series would prove nothing about its alert.
	for _, c := range alertCases(t) {
		for _, input := range c.Inputs {
			queries = append(queries, query{where: "alert case", expr: input.Series})
		}
	}

	metrics := exposed(t).withRules(t)
	for _, q := range queries {
		if len(selectors(q.expr)) == 0 {
			t.Errorf("%s: no metric in %q", q.where, q.expr)
		}
		if missing := metrics.unknown(q); len(missing) > 0 {
			t.Errorf("%s: %q not exposed, in:\n%s", q.where, missing, q.expr)
		}
	}
}

func TestEveryMetricIsChartedAndDocumented(t *testing.T) {
	metrics, reference := exposed(t), string(read(t, referenceFile))
	delete(metrics, "dev_stats_dim_building_upserted_total") // the host's own to chart

	charted := map[string]bool{}
	for _, q := range dashboardQueries(t) {
		for _, s := range selectors(q.expr) {
			charted[metrics[s.metric].family] = true
		}
	}
	for _, m := range metrics {
		if !charted[m.family] {
			t.Errorf("%s is not on the dashboard", m.family)
		}
		if !strings.Contains(reference, "`"+m.family+"`") {
			t.Errorf("%s is not in %s", m.family, referenceFile)
		}
	}
}

func TestEveryRuleKeepsDeploymentsApart(t *testing.T) {
	mixes := regexp.MustCompile(`\b(?:sum|min|max|count|group|topk)\s*\(`)
	joins := regexp.MustCompile(`\b(?:by|on) \([^)]*\)`)
	for _, r := range rules(t) {
		wrong := mixes.FindAllString(r.Expr, -1)
		for _, clause := range joins.FindAllString(r.Expr, -1) {
			if !strings.Contains(clause, "(namespace, job") {
				wrong = append(wrong, clause)
			}
		}
		if len(wrong) > 0 {
			t.Errorf("%s%s drops the namespace or the job in %q", r.Alert, r.Record, wrong)
		}
	}
}

func TestEveryAlertNamesItsRunbook(t *testing.T) {
	page := string(read(t, runbookFile))
	for _, alert := range alerts(t) {
		if !strings.Contains(page, "\n### "+alert.Alert+"\n") {
			t.Errorf("%s has no entry in %s", alert.Alert, runbookFile)
		}
		want := "docs/operations.md#" + strings.ToLower(alert.Alert)
		if got := alert.Annotations["runbook"]; got != want {
			t.Errorf("%s: runbook = %q, want %q", alert.Alert, got, want)
		}
	}
}

func TestEveryAlertHasAFiringAndAQuietCase(t *testing.T) {
	fires, quiet := map[string]bool{}, map[string]bool{}
	for _, c := range alertCases(t) {
		for _, check := range c.Checks {
			if len(check.Firing) > 0 {
				fires[check.Alert] = true
			} else {
				quiet[check.Alert] = true
			}
		}
	}
	for _, alert := range alerts(t) {
		if name := alert.Alert; !fires[name] || !quiet[name] {
			t.Errorf("%s: firing case %t, quiet case %t, want both", name, fires[name], quiet[name])
		}
	}
}
