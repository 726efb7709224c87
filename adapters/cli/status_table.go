package cli

import (
	"fmt"
	"time"
)

func (r statusReport) table(t *table, program string) {
	t.row("STREAM", "TOPIC", "ROWS", "LAG", "OLDEST")
	for _, st := range r.Streams {
		for _, topic := range st.Topics {
			t.row(st.Stream, topic.Topic, topic.Rows, topic.Lag, seconds(topic.LagSeconds))
		}
	}
	t.row()
	t.row("STREAM", "MEMBER", "HOST", "PARTITIONS")
	for _, st := range r.Streams {
		st.memberRows(t)
	}
	t.row()
	for _, st := range r.Streams {
		t.row(st.Stream+" dead letters:", st.DeadLetters)
	}
	if o := r.Outbox; o != nil {
		t.row("outbox:", fmt.Sprintf("%d waiting, oldest %s, %d failing", o.Backlog, seconds(o.AgeSeconds), o.Failing))
		if o.Reason != "" {
			t.row("", o.Reason)
		}
	}
	for _, st := range r.Streams {
		st.warnings(t, program)
	}
}

func (s streamStatus) memberRows(t *table) {
	if len(s.Members) == 0 {
		t.row(s.Stream, "none", "-", 0)
	}
	for _, m := range s.Members {
		if m.Foreign {
			t.row(s.Stream, m.ClientID, m.Host, m.Partitions, "FOREIGN: another program is in the group")
		} else {
			t.row(s.Stream, m.ClientID, m.Host, m.Partitions)
		}
	}
}

func (s streamStatus) warnings(t *table, program string) {
	for _, topic := range s.Topics {
		if open := topic.OpenTransaction; open != nil {
			t.line("%s: a producer's open transaction has held up %s for %s, from offset %d of partition %d.",
				topic.Topic, counted(open.Hidden, "offset"), seconds(open.AgeSeconds), open.Offset, open.Partition)
		}
		if topic.Lost > 0 {
			t.line("%s: %s lost to retention; see `%s verify %s`.", topic.Topic, counted(topic.Lost, "offset"), program, s.Stream)
		}
	}
}

func seconds(s float64) time.Duration {
	return time.Duration(s * float64(time.Second)).Round(100 * time.Millisecond)
}
