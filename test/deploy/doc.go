// Package deploy tests the alert rules and the dashboard against the metrics
// that pinsync exposes. The tests that run promtool need the build tag promtool.
package deploy
