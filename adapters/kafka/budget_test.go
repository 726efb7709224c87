package kafka

import "testing"

func TestConsumersWithABacklogDivideTheBudgetAndIdleOnesTakeNone(t *testing.T) {
	var b budget
	shares := make([]*share, 20)
	for i := range shares {
		shares[i] = b.newShare()
	}
	settle := func(busy int) {
		for range 8 {
			for i, s := range shares {
				outstanding := int64(1000)
				if i < busy {
					outstanding = budgetBytes
				}
				s.resize(outstanding)
			}
		}
	}
	for _, c := range []struct{ busy, want int }{{1, budgetBytes}, {20, minShare}, {4, budgetBytes / 4}, {0, minShare}} {
		settle(c.busy)
		if got := shares[0].size(); got != c.want {
			t.Errorf("with %d busy consumers the first has %d bytes, want %d", c.busy, got, c.want)
		}
	}
}
