package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
)

// verdict says whether a copy is complete and, if it is not, what to do.
type verdict struct {
	program, stream string
	report          app.Report
}

// cause is one reason why a copy is not complete.
type cause struct {
	count      int64
	noun, what string // as in "row" and "wrong or missing"
	command    string
	advice     string // %s stands for the command
}

func (c cause) String() string { return counted(c.count, c.noun) + " " + c.what }

func (c cause) explain(t *table) { t.line("%s. %s", c, fmt.Sprintf(c.advice, c.command)) }

func (v verdict) count(finding audit.Finding) int64 { return v.report.Findings[finding].Count }

// command returns a command on the stream, ready to be pasted.
func (v verdict) command(name string, flags ...string) string {
	return "`" + strings.Join(append([]string{v.program, name, v.stream}, flags...), " ") + "`"
}

func (v verdict) causes() []cause {
	return present(slices.Concat(v.rebuildCauses(), []cause{v.letterCause()}, v.trustLogCauses(), v.lossCauses(), []cause{v.overdueCause()}))
}

func present(causes []cause) []cause {
	return slices.DeleteFunc(causes, func(c cause) bool { return c.count == 0 })
}

// rebuildCauses are those that any rebuild ends.
func (v verdict) rebuildCauses() []cause {
	const byItself = " By default the next audit does so too."
	rebuild := v.command("rebuild")
	return []cause{
		{
			v.report.Drift() - v.count(audit.Outranked), "row", "wrong or missing", rebuild,
			"Run %s to repair the drift." + byItself,
		},
		{
			v.count(audit.Outranked), "row", "outranked", rebuild,
			"A lower version won by its later time. Run %s to keep the highest version for good, or " +
				v.command("rebuild", "--trust-log") + " to keep the last event.",
		},
		{
			v.count(audit.LetterMissing), "defect", "without a dead letter", rebuild,
			"Run %s to write what the dead-letter topic lacks." + byItself,
		},
	}
}

// trustLogCauses are those that a rebuild ends only with --trust-log.
func (v verdict) trustLogCauses() []cause {
	const carefully = ", first with --dry-run; --key limits it to one record."
	trustLog := v.command("rebuild", "--trust-log")
	return []cause{
		{
			v.count(audit.Blocked), "record", "blocked", trustLog,
			"The last event lost to the stored row. Have the producer send a newer event or, if the last one is right, run %s" + carefully,
		},
		{
			v.count(audit.Ahead), "row", "ahead of the topic", trustLog,
			"If the topic is right, run %s" + carefully,
		},
	}
}

// lossCauses are those that a rebuild ends only with --accept-loss.
func (v verdict) lossCauses() []cause {
	const resend = " Have the producer send its records again, then run %s."
	acceptLoss := v.command("rebuild", "--accept-loss")
	return []cause{
		{
			v.count(audit.Lost), "event", "lost to retention", acceptLoss,
			"Kafka removed unread events or unresolved dead letters." + resend,
		},
		{
			v.count(audit.Vanished), "row", "vanished", acceptLoss,
			"The copy had more rows than the topics can bring back." + resend,
		},
	}
}

func (v verdict) letterCause() cause {
	return cause{
		v.report.UnresolvedLetters, "dead letter", "unresolved", v.command("dlq list"),
		"See why with %s, then use " + v.command("dlq replay") + " or " + v.command("dlq discard") + ".",
	}
}

func (v verdict) overdueCause() cause {
	advice := "The stream is stopped, slow or behind an open transaction: see %s."
	relay := "The outbox is not being published. Start a relay with `" + v.program + " run outbox`"
	switch {
	case v.report.OutboxOverdue && v.count(audit.Overdue) == 1:
		advice = relay + ", or see %s."
	case v.report.OutboxOverdue:
		advice += " " + relay + "."
	}
	return cause{v.count(audit.Overdue), "event", "overdue", "`" + v.program + " status`", advice}
}

// print explains each cause, and ends with a line that sums up the verdict.
func (v verdict) print(t *table) {
	if resolved := v.count(audit.DeadLettered); resolved > 0 && v.report.UnresolvedLetters == 0 {
		t.line("Settled: %s discarded, corrected or superseded as a dead letter.", counted(resolved, "event"))
	}
	if overruled := v.count(audit.Overruled); overruled > 0 {
		t.line("Settled: %s overruled by a rebuild.", counted(overruled, "event"))
	}
	if v.report.Complete() {
		t.row("No drift. The copy is complete." + v.limits())
		return
	}

	var summary []string
	for _, c := range v.causes() {
		c.explain(t)
		summary = append(summary, fmt.Sprintf("%s (%s)", c, c.command))
	}
	t.line("The copy is NOT complete: %s.%s", strings.Join(summary, "; "), v.limits())
}

// limits returns what the verdict does not cover, as the end of its last line.
func (v verdict) limits() string {
	var text string
	pending := v.count(audit.Pending) - v.count(audit.Overdue)
	if v.report.OutboxOverdue { // That case is not among the pending.
		pending++
	}
	if pending > 0 {
		text += fmt.Sprintf(" Still on the way: %s.", counted(pending, "event"))
	}
	if unchecked := uncheckedRows(v.report); unchecked > 0 {
		text += fmt.Sprintf(" Not checked: %s whose events have left the topic.", counted(unchecked, "row"))
	}
	return text
}

func uncheckedRows(r app.Report) int64 {
	if !r.Trimmed {
		return 0
	}
	return r.Findings[audit.Expired].Count
}

// counted returns "1 row" or "2 rows".
func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
