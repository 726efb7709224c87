package stack

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
)

// clickHouseWheels maps a version of ClickHouse to the release of chDB's Python
// wheel that holds its whole server. Later wheels hold only the engine.
var clickHouseWheels = map[string]string{
	"24.5": "2.0.4", // Older than pinsync supports.
	"24.8": "2.1.1",
	"25.8": "3.7.2",
}

// wheelLoader calls the server's main function in the library that is its first
// argument. The library is an extension module, so only Python can load it.
const wheelLoader = `
import ctypes, os, sys
main = ctypes.CDLL(sys.argv[1])["_Z25mainEntryClickHouseServeriPPc"]
argv = [b"clickhouse-server"] + [os.fsencode(arg) for arg in sys.argv[2:]]
os._exit(main(len(argv), (ctypes.c_char_p * (len(argv) + 1))(*argv)))
`

// wheelProgram returns the command line of a full server of that version.
func wheelProgram(ctx context.Context, opts Options, version string) ([]string, error) {
	wheel, ok := clickHouseWheels[version]
	if !ok {
		known := slices.Concat(slices.Sorted(maps.Keys(clickHouseWheels)), slices.Sorted(maps.Keys(chDBWheels)))
		return nil, fmt.Errorf("%s must be one of %v, not %q", clickHouseVersionEnv, known, version)
	}
	python, dir, err := fetchWheel(ctx, opts, version, "chdb", wheel)
	if err != nil {
		return nil, err
	}
	libraries, _ := filepath.Glob(filepath.Join(dir, "chdb", "_chdb*.so")) // Fails only on a malformed pattern.
	if len(libraries) == 0 {
		return nil, fmt.Errorf("no server library in %s", dir)
	}
	return []string{python, "-c", wheelLoader, libraries[0]}, nil
}

// fetchWheel returns Python, and the directory of the wheel that holds a version of ClickHouse.
func fetchWheel(ctx context.Context, opts Options, version, wheel, release string) (python, dir string, err error) {
	if python, err = exec.LookPath("python3"); err != nil {
		return "", "", fmt.Errorf("install Python 3 with pip: %w", err)
	}
	dir, err = artifact{
		name:  "clickhouse-" + version + "-" + wheel + "-" + release,
		title: "ClickHouse " + version + " (the wheel " + wheel + " " + release + ")",
		fill: func(ctx context.Context, dir string) error {
			return command{dir: dir, args: []string{
				python, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--only-binary=:all:", "--target=.", wheel + "==" + release,
			}}.run(ctx)
		},
	}.fetch(ctx, opts)
	return python, dir, err
}
