package telemetry_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/pin-chessboard/pinsync/adapters/telemetry"
)

// samples holds values by series, written as name{label=value,…}.
type samples map[string]float64

func newObserver(t *testing.T) (*telemetry.Observer, *prometheus.Registry) {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	observer, err := telemetry.NewObserver(telemetry.Config{Registerer: registry})
	if err != nil {
		t.Fatal(err)
	}
	return observer, registry
}

// scrape gives a histogram as its _count and _sum.
func scrape(t *testing.T, registry prometheus.Gatherer) samples {
	t.Helper()
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	got := samples{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			var pairs []string
			for _, label := range metric.GetLabel() {
				pairs = append(pairs, label.GetName()+"="+label.GetValue())
			}
			name, labels := family.GetName(), ""
			if len(pairs) > 0 {
				labels = "{" + strings.Join(pairs, ",") + "}"
			}
			switch {
			case metric.GetHistogram() != nil:
				got[name+"_count"+labels] = float64(metric.GetHistogram().GetSampleCount())
				got[name+"_sum"+labels] = metric.GetHistogram().GetSampleSum()
			case metric.GetCounter() != nil:
				got[name+labels] = metric.GetCounter().GetValue()
			default:
				got[name+labels] = metric.GetGauge().GetValue()
			}
		}
	}
	return got
}

// wantSamples checks the series in want and ignores the others.
func wantSamples(t *testing.T, registry prometheus.Gatherer, want samples) {
	t.Helper()
	got := samples{}
	for series, value := range scrape(t, registry) {
		if _, wanted := want[series]; wanted {
			got[series] = value
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("samples (-want +got):\n%s", diff)
	}
}
