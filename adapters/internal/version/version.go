// Package version tells what the running program was built from.
package version

import (
	"cmp"
	"runtime/debug"
)

const (
	module = "github.com/pin-chessboard/pinsync"
	// unknown is Go's word for a build that it could give no version.
	unknown = "(devel)"
)

// release is set by the linker, in deploy/build.sh.
var release string

// Program returns the version of the main module, which may be a host's.
func Program() string {
	info := buildInfo()
	return cmp.Or(release, of(info, info.Main.Path))
}

// Pinsync returns the version of pinsync, whether it is the program or a library in it.
func Pinsync() string { return cmp.Or(release, of(buildInfo(), module)) }

func buildInfo() *debug.BuildInfo {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info
	}
	return new(debug.BuildInfo)
}

// of returns the version of a module's code in the build. If go.mod replaces the
// module, that is not the version that it requires.
func of(info *debug.BuildInfo, path string) string {
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if m.Path == path {
			linked := cmp.Or(m.Replace, m)
			return cmp.Or(linked.Version, unknown)
		}
	}
	return unknown
}
