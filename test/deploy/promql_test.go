package deploy

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// These find the names in a query, which spares the module a dependency on the
// Prometheus server's parser. Syntax is left to promtool.
var (
	selector      = regexp.MustCompile(`\b([a-zA-Z_][\w:]*)\s*(?:(\()|\{([^}]*)\})?`)
	matcher       = regexp.MustCompile(`(\w+)\s*(=~|!~|!=|=)\s*"([^"]*)"`)
	grouping      = regexp.MustCompile(`\b(?:by|without|on|ignoring|group_left)\s*\(([^)]*)\)`)
	labelReplace  = regexp.MustCompile(`,\s*"(\w+)",\s*"[^"]*",\s*"(\w+)",\s*"[^"]*"`)
	templateLabel = regexp.MustCompile(`\{\{\s*(?:\$labels\.)?(\w+)`)
	labelValues   = regexp.MustCompile(`^label_values\((.+),\s*(\w+)\)$`)

	keywords = []string{"and", "or", "unless", "offset", "bool", "sum", "min", "max", "group", "topk"}
)

type selection struct{ metric, matchers string }

func selectors(expr string) (found []selection) {
	expr = grouping.ReplaceAllString(labelReplace.ReplaceAllString(expr, ""), "")
	for _, match := range selector.FindAllStringSubmatch(expr, -1) {
		if isCall := match[2] != ""; !isCall && !slices.Contains(keywords, match[1]) {
			found = append(found, selection{match[1], match[3]})
		}
	}
	return found
}

func groupedBy(expr string) (labels []string) {
	for _, match := range grouping.FindAllStringSubmatch(expr, -1) {
		labels = append(labels, strings.Fields(strings.ReplaceAll(match[1], ",", " "))...)
	}
	return labels
}

// unknown lists the metrics, labels and label values of q that c lacks.
func (c catalog) unknown(q query) []string {
	var missing []string
	available := map[string]bool{}
	for _, s := range selectors(q.expr) {
		m, ok := c[s.metric]
		if !ok {
			missing = append(missing, s.metric)
			continue
		}
		missing = append(missing, m.unknown(s.matchers)...)
		for label := range m.labels {
			available[label] = true
		}
	}

	var used []string
	for _, match := range labelReplace.FindAllStringSubmatch(q.expr, -1) {
		available[match[1]] = true
		used = append(used, match[2])
	}
	grouped := groupedBy(q.expr)
	for _, label := range append(used, grouped...) {
		if !available[label] {
			missing = append(missing, label)
		}
	}
	// Every query here aggregates, so its result has only the labels it groups by.
	for _, match := range templateLabel.FindAllStringSubmatch(q.template, -1) {
		if !slices.Contains(grouped, match[1]) {
			missing = append(missing, match[1])
		}
	}
	return missing
}

func (m metric) unknown(matchers string) (missing []string) {
	for _, match := range matcher.FindAllStringSubmatch(matchers, -1) {
		label, isRegexp, value := match[1], strings.HasSuffix(match[2], "~"), match[3]
		switch values, ok := m.labels[label]; {
		case !ok:
			missing = append(missing, label)
		case values != nil && !isRegexp && !slices.Contains(values, value):
			missing = append(missing, value)
		}
	}
	return missing
}

func TestMisspellingsAreFound(t *testing.T) {
	metrics := exposed(t)
	for want, q := range map[string]query{
		"event_total":                  {expr: `sum(rate(event_total[5m] offset 1m))`},
		"pinsync_retries_total_bucket": {expr: `pinsync_retries_total or pinsync_retries_total_bucket`},
		"kind":                         {expr: `pinsync_retries_total{kind="city"}`},
		"atlas":                        {expr: `pinsync_retries_total{stream="atlas"}`},
		"dimension":                    {expr: `sum by (stream, dimension) (pinsync_retries_total)`},
		"topic":                        {expr: `label_replace(pinsync_retries_total, "kind", "$1", "topic", "(.+)")`},
		"outcome":                      {expr: `sum by (kind) (pinsync_events_total)`, template: "{{ $labels.outcome }}"},
		"stream":                       {expr: `sum(pinsync_events_total)`, template: "{{stream}}"},
	} {
		if got := metrics.unknown(q); !slices.Equal(got, []string{want}) {
			t.Errorf("unknown(%+v) = %q, want %q", q, got, want)
		}
	}
}
