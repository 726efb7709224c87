package stack

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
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
			if err := extract(tarball, "package/"+chDBLibrary, filepath.Join(dir, chDBLibrary)); err != nil {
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

// extract copies one member of a gzipped tarball to target.
func extract(tarball, member, target string) (err error) {
	file, err := os.Open(tarball)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if err != nil {
			return fmt.Errorf("find %s in %s: %w", member, tarball, err)
		}
		if header.Name != member {
			continue
		}
		out, err := os.Create(target)
		if err != nil {
			return err
		}
		_, err = io.CopyN(out, archive, header.Size)
		return errors.Join(err, out.Close())
	}
}
