package cli_test

import (
	"fmt"
	"strings"
	"testing"
)

// No store is set, so a command that got past the parser would fail with another message.
func TestBlankFilterOrArgumentIsAUsageError(t *testing.T) {
	commands := map[string]string{
		"rebuild handbook --trust-log --key _": "--key",
		"rebuild handbook --key=_":             "--key",
		"dlq replay handbook --file _":         "--file",
		"dlq discard handbook --id a,_,b":      "--id",
		"dlq discard handbook --id a,_":        "--id",
		"dlq discard handbook --id a --id _":   "--id",
		"dlq discard handbook --all --key _":   "--key",
		"dlq discard _ --all":                  "<stream>",
		"verify _":                             "<stream>",
		"run _":                                "<name>",
		"run handbook _":                       "<name>",
		"get _ 7":                              "<kind>",
		"get city 7 _":                         "<id>",
		"skip handbook _":                      "<event>",
		"topics --sample _":                    "--sample",
	}
	for _, command := range []string{"list", "replay", "discard"} {
		for _, filter := range []string{"--id", "--topic", "--key", "--code", "--since", "--until"} {
			commands[fmt.Sprintf("dlq %s handbook %s _", command, filter)] = filter
			commands[fmt.Sprintf("dlq %s handbook %s=_", command, filter)] = filter
		}
	}
	for command, name := range commands {
		for _, blank := range []string{"", " ", "\t\r\n"} {
			args := strings.Fields(command)
			for i := range args {
				args[i] = strings.ReplaceAll(args[i], "_", blank)
			}
			code, stdout, stderr := execute(t, pinsync(), nil, args)
			if code != 2 || stdout != "" || !strings.Contains(stderr, name) || !strings.Contains(stderr, "a value is empty") {
				t.Errorf("%q: exit %d, standard output %q, standard error %q", args, code, stdout, stderr)
			}
		}
	}
}
