package version

import (
	"runtime/debug"
	"testing"
)

func TestVersionIsThatOfTheLinkedCode(t *testing.T) {
	const host = "mod\texample.com/host\tv7.0.0\t\n"
	const dirty = "v0.0.0-20260101000000-0123456789ab+dirty"
	for name, test := range map[string]struct{ build, program, pinsync string }{
		"go install":        {"mod\t" + module + "\tv1.1.0\th1:x\n", "v1.1.0", "v1.1.0"},
		"a dirty checkout":  {"mod\t" + module + "\t" + dirty + "\t\n", dirty, dirty},
		"no build info":     {"", unknown, unknown},
		"a host":            {host + "dep\t" + module + "\tv1.1.0\th1:x\n", "v7.0.0", "v1.1.0"},
		"a host with fork":  {host + "dep\t" + module + "\tv1.1.0\n=>\texample.com/fork\tv1.1.1\th1:x\n", "v7.0.0", "v1.1.1"},
		"a host with files": {host + "dep\t" + module + "\tv1.1.0\n=>\t../pinsync\t(devel)\t\n", "v7.0.0", unknown},
	} {
		info, err := debug.ParseBuildInfo(test.build)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		program, pinsync := of(info, info.Main.Path), of(info, module)
		if program != test.program || pinsync != test.pinsync {
			t.Errorf("%s: program %s and pinsync %s, want %s and %s", name, program, pinsync, test.program, test.pinsync)
		}
	}
}
