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

func (v verdict) count(finding audit.Finding) int64 { return v.report.Findings[finding].Count }

// command returns a command on the stream, ready to be pasted.
func (v verdict) command(name string, flags ...string) string {
	return "`" + strings.Join(append([]string{v.program, name, v.stream}, flags...), " ") + "`"
}

func (v verdict) causes() []cause {
	rebuild, trustLog := v.command("rebuild"), v.command("rebuild", "--trust-log")
	return slices.DeleteFunc([]cause{
		{
			v.report.Drift() - v.count(audit.Outranked), "row", "wrong or missing", rebuild,
			"Run %s to repair the drift.",
		},
		{
			v.count(audit.Outranked), "row", "outranked", rebuild,
			"Run %s to store the highest version. If the producer restarted or poisoned its versions, run " + trustLog + " instead.",
		},
		{
			v.report.UnresolvedLetters, "dead letter", "unresolved", v.command("dlq list"),
			"See why with %s, then use " + v.command("dlq replay") + " or " + v.command("dlq discard") + ".",
		},
		{
			v.count(audit.LetterMissing), "defect", "without a dead letter", rebuild,
			"Run %s to write what the dead-letter topic lacks.",
		},
		{
			v.count(audit.Ahead), "row", "ahead of the topic", trustLog,
			"If the topic is right, run %s, first with --dry-run; --key limits it to one record.",
		},
		{
			v.count(audit.Lost), "event", "lost to retention", v.command("rebuild", "--accept-loss"),
			"Have the producer send its records again, then run %s.",
		},
		{
			v.count(audit.Overdue), "event", "overdue", "`" + v.program + " status`",
			"The stream is stopped, slow or behind an open transaction: see %s.",
		},
	}, func(c cause) bool { return c.count == 0 })
}

// print explains each cause, and ends with a line that sums up the verdict.
func (v verdict) print(t *table) {
	if resolved := v.count(audit.DeadLettered); resolved > 0 && v.report.UnresolvedLetters == 0 {
		t.line("Settled: %s discarded, corrected or superseded as a dead letter.", counted(resolved, "event"))
	}
	if overruled := v.count(audit.Overruled); overruled > 0 {
		t.line("Settled: %s overruled by --trust-log.", counted(overruled, "event"))
	}
	var onTheWay string
	if pending := v.count(audit.Pending) - v.count(audit.Overdue); pending > 0 {
		onTheWay = fmt.Sprintf(" Still on the way: %s.", counted(pending, "event"))
	}
	if v.report.Complete() {
		t.row("No drift. The copy is complete." + onTheWay)
		return
	}

	var summary []string
	for _, c := range v.causes() {
		t.line("%s. %s", c, fmt.Sprintf(c.advice, c.command))
		summary = append(summary, fmt.Sprintf("%s (%s)", c, c.command))
	}
	t.line("The copy is NOT complete: %s.%s", strings.Join(summary, "; "), onTheWay)
}

// counted returns "1 row" or "2 rows".
func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
