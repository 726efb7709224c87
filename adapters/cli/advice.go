package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

var errNotInFile = errors.New("this shell's config file does not list it")

// The words that several cures share. %[1]s is the program. The printed file's name is not one
// that an operator's own is likely to have, since the shell would overwrite it.
const (
	takeStoredConfig = "run `%[1]s config > %[1]s-stored.yaml` and set PINSYNC_CONFIG=%[1]s-stored.yaml"
	reconfigure      = "if the change is meant, run `%[1]s migrate --reconfigure`"
)

// cures name the command that mends each of the library's errors. %[1]s is the program.
var cures = []struct {
	cause  error
	advice string
}{
	{ports.ErrNotMigrated, "if the DSN, the schema and the config file are the right ones, run `%[1]s migrate` to create the tables"},
	{part.ErrAdoptable, "`%[1]s migrate --adopt` takes it over if its shape fits, and every stream's consumer group with it"},
	{ports.ErrNoTopic, "`%[1]s topics` checks them all, and with --create makes those that %[1]s writes"},
	{errNotInFile, takeStoredConfig},
}

// adviser words the library's errors and hints for an operator. The library itself names
// no command, since it does not know the program.
type adviser struct{ program string }

// explain returns the text of err, without passwords, and then its cure if there is one.
func (a adviser) explain(err error) string { return a.withCure(setting.HideSecrets(err.Error()), err) }

// withCure returns text and then the cure of each cause that err holds.
func (a adviser) withCure(text string, err error) string {
	var advice []string
	for _, cure := range cures {
		if errors.Is(err, cure.cause) {
			advice = append(advice, fmt.Sprintf(cure.advice, a.program))
		}
	}
	if mismatch, ok := errors.AsType[*definition.Mismatch](err); ok {
		advice = append(advice, a.cureMismatch(mismatch))
	}
	if refusal, ok := errors.AsType[*definition.GroupRefusal](err); ok {
		advice = append(advice, a.cureGroup(refusal))
	}
	if _, ok := errors.AsType[*definition.UnfilledColumns](err); ok {
		advice = append(advice, fmt.Sprintf("`%s migrate --check` shows whether the change is enough; then restart run", a.program))
	}
	if len(advice) == 0 {
		return text
	}
	return text + ": " + strings.Join(advice, "; ")
}

func (a adviser) cureMismatch(mismatch *definition.Mismatch) string {
	if slices.ContainsFunc(mismatch.Differences, func(d definition.Difference) bool { return definition.IsGoCode(d.Stored) }) {
		return fmt.Sprintf("only the program that has that code can verify or write this copy, and `%[1]s config` shows the rest of its definition; "+
			reconfigure, a.program)
	}
	return fmt.Sprintf("if this shell is wrong, "+takeStoredConfig+", with no flag or variable that overrides it; "+reconfigure, a.program)
}

func (a adviser) cureGroup(refusal *definition.GroupRefusal) string {
	stream := strings.TrimPrefix(refusal.Section, definition.DimensionPrefix)
	ownGroup := fmt.Sprintf("give this copy its own group, with %s.%s in the config file or %s",
		refusal.Section, definition.GroupKey, setting.Variable(stream+"-group"))
	switch {
	case errors.Is(refusal, definition.ErrForeignMember):
		return fmt.Sprintf("if this copy replaces that program, stop the program and run `%s migrate --adopt`; otherwise %s", a.program, ownGroup)
	case errors.Is(refusal, definition.ErrForeignOffsets):
		return fmt.Sprintf("if that program is stopped for good, run `%s migrate --adopt`; otherwise %s", a.program, ownGroup)
	default:
		return fmt.Sprintf("%s; only if the other copy is gone for good, run `%s migrate --adopt`", ownGroup, a.program)
	}
}

// reconfigured says what is left to do once a stream's definition is recorded.
func (a adviser) reconfigured(stream string, differences []definition.Difference) string {
	if len(differences) == 0 {
		return "the store has this definition; nothing differed"
	}
	const recorded = "the new definition is recorded; restart run with it"
	if !slices.ContainsFunc(differences, decidesRows) {
		return recorded
	}
	return fmt.Sprintf("%[1]s. Rows that were stored under the old one may differ: `%[2]s verify %[3]s` finds them, and `%[2]s rebuild %[3]s` repairs them",
		recorded, a.program, stream)
}

// decidesRows reports whether a key has a say in what is stored, and not only in where pinsync writes to Kafka.
func decidesRows(d definition.Difference) bool {
	section, key, _ := strings.Cut(d.Key, ".")
	if section+"." == definition.DimensionPrefix {
		_, key, _ = strings.Cut(key, ".")
	}
	return section != definition.Outbox && key != definition.GroupKey && key != "dlq_topic"
}

// hint says how to get past an event that may be holding up its partition.
func (a adviser) hint(suspect event.Suspect) string {
	return fmt.Sprintf("if the error is about this event alone, `%s skip %s %s` sets it aside", a.program, suspect.Stream, suspect.Origin)
}
