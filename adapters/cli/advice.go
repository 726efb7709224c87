package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// cures name the command that mends each of the library's errors. %[1]s is the program.
var cures = []struct {
	cause  error
	advice string
}{
	{ports.ErrNotMigrated, "run `%[1]s migrate` to create the tables"},
	{part.ErrAdoptable, "`%[1]s migrate --adopt` takes it over if its shape fits"},
	{ports.ErrNoTopic, "`%[1]s topics` checks them all, and with --create makes those that %[1]s writes"},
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
	if len(advice) == 0 {
		return text
	}
	return text + ": " + strings.Join(advice, "; ")
}

// hint says how to get past an event that may be holding up its partition.
func (a adviser) hint(suspect event.Suspect) string {
	return fmt.Sprintf("if the error is about this event alone, `%s skip %s %s` sets it aside", a.program, suspect.Stream, suspect.Origin)
}
