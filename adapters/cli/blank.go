package cli

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

var errBlank = errors.New("a value is empty, as when a shell variable is not set")

// refuseBlanks makes a blank value an error in each flag and argument of the commands
// beneath parent. A filter that counted as absent would widen its command to everything.
func refuseBlanks(parent *kong.Node) {
	for _, command := range parent.Children {
		for _, flag := range command.Flags {
			if !flag.IsBool() {
				flag.Mapper = notBlank{flag.Mapper}
			}
		}
		for _, argument := range command.Positional {
			argument.Mapper = notBlank{argument.Mapper}
		}
		refuseBlanks(command)
	}
}

// notBlank looks at the words that a mapper takes, since the decoded value no longer
// shows whether one was empty.
type notBlank struct{ kong.Mapper }

func (m notBlank) Decode(ctx *kong.DecodeContext, target reflect.Value) error {
	words := slices.Clone(ctx.Scan.PeekAll())
	err := m.Mapper.Decode(ctx, target)
	taken := words[:len(words)-ctx.Scan.Len()]
	for _, word := range taken {
		values := []string{word.String()}
		if ctx.Value.IsSlice() {
			values = strings.Split(word.String(), ",")
		}
		if slices.ContainsFunc(values, isBlank) {
			return errBlank
		}
	}
	return err
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
