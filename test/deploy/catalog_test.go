package deploy

import (
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pin-chessboard/pinsync/adapters/telemetry"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// catalog holds the metrics that a query can name, a histogram under each suffix.
type catalog map[string]metric

type metric struct {
	family string
	// labels holds each label's values, or none if any value may occur.
	labels map[string][]string
}

// exposed returns what an Observer of the built-in streams gives to a scrape.
func exposed(t *testing.T) catalog {
	t.Helper()
	registry := prometheus.NewRegistry()
	observer, err := telemetry.NewObserver(telemetry.Config{Registerer: registry})
	if err != nil {
		t.Fatal(err)
	}
	kinds := map[string][]string{ports.StreamDeveloper: {ports.StreamDeveloper}, ports.StreamOutbox: nil}
	for _, kind := range handbook.Kinds() {
		kinds[ports.StreamHandbook] = append(kinds[ports.StreamHandbook], kind.String())
	}
	kinds["building"] = []string{"building"} // a host's dimension
	for stream := range kinds {
		observer.Started(stream, kinds[stream])
		observer.Reachable(stream, ports.DependencyBroker, true)
		observer.Reachable(stream, ports.DependencyStore, true)
		observer.Letters(stream, 0, true)
		observer.Audits(stream, time.Hour)
		observer.Verified(stream, audit.Verdict{At: time.Now()})
	}

	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	all := catalog{}
	for _, family := range families {
		suffixes := []string{""}
		if family.GetMetric()[0].GetHistogram() != nil {
			suffixes = []string{"_bucket", "_sum", "_count"}
		}
		for _, suffix := range suffixes {
			labels := map[string][]string{"namespace": nil, "job": nil, "pod": nil, "instance": nil} // Prometheus adds these
			if suffix == "_bucket" {
				labels["le"] = nil
			}
			for _, series := range family.GetMetric() {
				for _, label := range series.GetLabel() {
					labels[label.GetName()] = append(labels[label.GetName()], label.GetValue())
				}
			}
			all[family.GetName()+suffix] = metric{family: family.GetName(), labels: labels}
		}
	}
	return all
}

// withRules adds the series that Prometheus makes from the rules.
func (c catalog) withRules(t *testing.T) catalog {
	t.Helper()
	firing := map[string][]string{"alertstate": {"firing"}}
	for _, r := range rules(t) {
		if r.Record != "" {
			labels := map[string][]string{}
			for _, label := range groupedBy(r.Expr) {
				labels[label] = nil
			}
			c[r.Record] = metric{labels: labels}
			continue
		}
		firing["alertname"] = append(firing["alertname"], r.Alert)
		for label, value := range r.Labels {
			firing[label] = append(firing[label], value)
		}
	}
	c["ALERTS"] = metric{labels: firing}
	return c
}
