// Package porttest checks an implementation of a port against its contract.
// pinsync's own adapters pass these suites, and a host runs [ProjectStore] on
// its own project table:
//
//	func TestProjects(t *testing.T) {
//		porttest.ProjectStore(t, func(t *testing.T) porttest.ProjectFixture {
//			return porttest.ProjectFixture{Store: emptyStore(t), Put: insertProject}
//		})
//	}
//
// Each subtest is named after the rule that it holds, and calls the given
// function for a fixture of its own, which must be empty. Subtests run one at a
// time, but some use a store from several goroutines, so allow it at least two
// connections.
package porttest
