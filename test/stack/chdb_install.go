package stack

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

const (
	chDBVersion = "26.7.3-stable.1"
	chDBLibrary = "libchdb.so"
)

// chDBPlatforms maps Go's platforms to those in chDB's package names.
var chDBPlatforms = map[string]string{
	"linux/amd64":  "linux-x64-gnu",
	"linux/arm64":  "linux-arm64-gnu",
	"darwin/amd64": "darwin-x64",
	"darwin/arm64": "darwin-arm64",
}

// fetchChDB returns the path of the chDB library.
func fetchChDB(ctx context.Context, opts Options) (string, error) {
	platform, ok := chDBPlatforms[runtime.GOOS+"/"+runtime.GOARCH]
	if !ok {
		return "", fmt.Errorf("chDB has no build for %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	dir, err := artifact{
		name:  "chdb-" + chDBVersion + "-" + platform,
		title: "ClickHouse (chDB " + chDBVersion + ", 570 MB unpacked)",
		fill: func(ctx context.Context, dir string) error {
			npm, err := exec.LookPath("npm")
			if err != nil {
				return err
			}
			pack := command{dir: dir, args: []string{npm, "pack", "@chdb/lib-" + platform + "@" + chDBVersion}}
			if err := pack.run(ctx); err != nil {
				return err
			}
			tarball := filepath.Join(dir, "chdb-lib-"+platform+"-"+chDBVersion+".tgz")
			// Not archive/tar, which takes minutes over this much under -race.
			unpack := command{dir: dir, args: []string{"tar", "-xzf", tarball, "--strip-components=1", "package/" + chDBLibrary}}
			if err := unpack.run(ctx); err != nil {
				return err
			}
			return os.Remove(tarball)
		},
	}.fetch(ctx, opts)
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, chDBLibrary), nil
}
