package stack_test

import (
	"testing"

	"github.com/pin-chessboard/pinsync/test/stack"
)

func TestPostgresPairFailsOverAndBack(t *testing.T) {
	pair := startOwn(t, stack.StartPostgresPair, stack.Options{})
	write := func(sql string) { psql(t, pair.Primary(), pair.DSN("postgres"), sql) }
	onStandby := func() string {
		return psql(t, pair.Standby(), pair.Standby().DSN("postgres"), "SELECT pg_is_in_recovery(), sum(n) FROM t")
	}
	write("CREATE TABLE t AS SELECT 1 AS n")
	check(t, pair.AwaitStandby(t.Context()))

	check(t, pair.Standby().Stop())
	write("INSERT INTO t VALUES (10)")
	check(t, pair.Primary().Freeze())
	check(t, pair.Primary().Kill())
	check(t, pair.Standby().Start(t.Context()))
	check(t, pair.Promote(t.Context()))
	check(t, pair.Demote(t.Context()))
	write("INSERT INTO t VALUES (100)")
	if got := onStandby(); got != "t|11" {
		t.Errorf("the demoted primary has %q, want t|11: its own rows, read-only", got)
	}

	check(t, pair.Rejoin(t.Context()))
	check(t, pair.Primary().Freeze())
	check(t, pair.Promote(t.Context()))
	check(t, pair.Rejoin(t.Context()))
	write("INSERT INTO t VALUES (1000)")
	check(t, pair.AwaitStandby(t.Context()))
	if got := onStandby(); got != "t|1101" || pair.Primary() != pair.Nodes[0] {
		t.Errorf("after two failovers the standby has %q, want t|1101 on the second node", got)
	}
}
