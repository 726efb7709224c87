package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
)

// explained is an explanation for people: the row, its events, and then the answer.
type explained struct {
	program, stream string
	app.Explanation
}

func (x explained) print(t *table) {
	x.printRow(t)
	x.printEvents(t)
	t.row("")
	x.printLimits(t)
	for _, change := range x.Differences {
		t.line("%s.", differenceText(change))
	}
	t.row(x.answer())
	if slices.ContainsFunc(x.Events, func(s audit.Step) bool { return s.Letter == audit.LetterUnresolved }) {
		t.line("Settle an unresolved letter with %s or %s.", x.command("dlq replay", "--id PLACE"), x.command("dlq discard", "--id PLACE"))
	}
	for _, source := range x.Sources {
		t.row("")
		explained{x.program, x.stream, source}.print(t)
	}
}

func (x explained) command(name string, flags ...string) string {
	return verdict{program: x.program, stream: x.stream}.command(name, flags...)
}

func (x explained) printRow(t *table) {
	if x.Row == nil {
		t.line("%s: no row", x.Name)
		return
	}
	t.row(x.Name)
	for _, field := range x.Row.Fields {
		t.row("", field.Name, valueText(field.Value))
	}
	t.row("", "version", versionText(x.Row.Version))
	if at := x.Row.StoredAt; !at.IsZero() {
		t.row("", "stored at", fmt.Sprintf("%s (%s ago)", at.UTC().Format(time.RFC3339), age(at).Round(time.Second)))
	}
	if at := x.Row.Time; !at.IsZero() {
		t.row("", "time", timeText(at)+" (from its event; the table does not record when it was stored)")
	}
}

func (x explained) printEvents(t *table) {
	if len(x.Events) == 0 {
		return
	}
	t.row("")
	t.row("PLACE", "TIME", "MESSAGE ID", "VERSION", "FATE", "CHANGES")
	for _, s := range x.Events {
		t.row(s.Origin, s.Time.Format(time.RFC3339), cmp.Or(clip(s.MessageID, maxIDRunes), "-"), versionText(s.Version), fateText(s), changesText(s))
	}
}

func fateText(s audit.Step) string {
	var notes []string
	if s.LostTo != "" {
		notes = append(notes, "lost to "+versionText(s.LostTo))
	}
	switch {
	case s.Letter == "", s.Fate == audit.FateDiscarded:
	case s.Fate == audit.FateDeadLetter:
		notes = append(notes, string(s.Letter))
	default:
		notes = append(notes, "letter "+string(s.Letter))
	}
	if s.InRow && s.Fate != audit.FateStored {
		notes = append(notes, "but in the row")
	}
	if len(notes) == 0 {
		return string(s.Fate)
	}
	return fmt.Sprintf("%s (%s)", s.Fate, strings.Join(notes, ", "))
}

func changesText(s audit.Step) string {
	var texts []string
	for _, change := range s.Changes {
		from, to := contrast(change)
		if s.First {
			texts = append(texts, change.Field+" "+to)
		} else {
			texts = append(texts, change.Field+" "+from+" -> "+to)
		}
	}
	changes := strings.Join(texts, ", ")
	if s.Defect == nil {
		return cmp.Or(changes, "-")
	}
	return strings.TrimSpace(fmt.Sprintf("%s [%s: %s]", changes, s.Defect.Code, clip(s.Defect.Reason, maxReasonRunes)))
}

// printLimits says what the list of events may lack.
func (x explained) printLimits(t *table) {
	if x.Earlier > 0 {
		t.line("Not listed, but counted in the answer: %s.", counted(x.Earlier, "earlier event"))
	}
	if slices.ContainsFunc(x.Events, func(s audit.Step) bool { return s.Origin.Partition != x.Events[0].Origin.Partition }) {
		t.row("Its events are in several partitions, so they may have been consumed in another order.")
	}
	switch {
	case x.Lost > 0:
		t.line("Retention has removed %s of %s, and %d of those were never stored.", counted(x.Removed, "offset"), x.Topic, x.Lost)
	case x.Removed > 0:
		t.line("Retention has removed %s of %s.", counted(x.Removed, "offset"), x.Topic)
	}
}

// answer says where the row comes from and, if that is wrong, what to do.
func (x explained) answer() string {
	switch {
	case x.Topic == "":
		return x.projectAnswer()
	case x.Row == nil && len(x.Events) == 0:
		return fmt.Sprintf("%s has no event for it either.", x.Topic)
	case x.Row == nil && x.Finding == "":
		return "None of its events has been stored."
	case x.Finding == "":
		return x.origin() + " That is right."
	default:
		return fmt.Sprintf("%s Finding: %s. %s", x.origin(), x.Finding, x.cure())
	}
}

func (x explained) origin() string {
	holder := slices.IndexFunc(x.Events, func(s audit.Step) bool { return s.InRow })
	switch {
	case x.Row == nil:
		return "The row is gone, or was never written."
	case holder >= 0:
		return fmt.Sprintf("The row comes from %s.", x.Events[holder].Origin)
	case x.Corrected:
		return "The row comes from a corrected event, which an operator replayed from a file."
	default:
		return "The row matches no event that is listed."
	}
}

func (x explained) cure() string {
	key := "--key '" + x.Name + "'"
	rebuild := x.command("rebuild", key)
	trustLog := x.command("rebuild", "--trust-log", key)
	switch x.Finding {
	case audit.Expired:
		return "Its event has left the topic, or the row was written by hand."
	case audit.Ahead:
		return "Its version is above the topic's. If the topic is right, run " + trustLog + "."
	case audit.Blocked:
		return "The last event lost to the row. Have the producer send a newer one or, if that one is right, run " + trustLog + "."
	case audit.Outranked:
		return "A lower version won by its later time. Run " + rebuild + " to keep the highest version, or " + trustLog + " to keep this one."
	default:
		return "Run " + rebuild + " to repair it."
	}
}

func (x explained) projectAnswer() string {
	switch {
	case x.Row == nil:
		return "There is no such project, or it is deleted."
	case x.Finding == audit.ProjectName:
		return fmt.Sprintf("Finding: %s. If the records below are right, run %s to refresh it.", x.Finding, x.command("rebuild"))
	case x.Finding == audit.Unresolved:
		return fmt.Sprintf("Finding: %s. The replica lacks a record below, so the project keeps the name that it has.", x.Finding)
	case len(x.Sources) == 0:
		return "It has neither a region nor a city."
	default:
		return "Its names are those of the records below."
	}
}
