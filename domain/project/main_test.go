package project_test

import (
	"flag"
	"log"
	"testing"
)

// TestMain sets defaults, which the command line overrides when it is parsed.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}
