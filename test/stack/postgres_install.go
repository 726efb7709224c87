package stack

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

// postgresSupervisorVersion should follow embedded-postgres in go.mod.
const postgresSupervisorVersion = "v2.0.1"

// postgresSupervisor is the program through which embedded-postgres ends the
// server when its parent dies. Building it needs nothing but the Go toolchain.
var postgresSupervisor = artifact{
	name:  "embedded-postgres-" + postgresSupervisorVersion,
	title: "the PostgreSQL supervisor",
	fill: func(ctx context.Context, dir string) error {
		if _, err := exec.LookPath("go"); err != nil {
			return fmt.Errorf("install Go: %w", err)
		}
		return command{dir: dir, args: []string{
			"env", "GOBIN=" + dir, "GOFLAGS=", "go", "install",
			"github.com/fergusstrange/embedded-postgres/v2/cmd/embedded-postgres@" + postgresSupervisorVersion,
		}}.run(ctx)
	},
}

// installedPostgres returns the prefix of an installed server, or "". The one
// on PATH wins, then the newest where Debian or Homebrew would put it.
func installedPostgres() string {
	var candidates []string
	if path, err := exec.LookPath("pg_ctl"); err == nil {
		candidates = append(candidates, path)
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/[1-9][0-9]/bin/pg_ctl",
		"/opt/homebrew/opt/postgresql*/bin/pg_ctl",
		"/usr/local/opt/postgresql*/bin/pg_ctl",
	} {
		matches, _ := filepath.Glob(pattern) // Fails only on a malformed pattern.
		slices.Reverse(matches)
		candidates = append(candidates, matches...)
	}
	for _, candidate := range candidates {
		path, err := filepath.EvalSymlinks(candidate)
		// Client-only packages ship pg_ctl without the server.
		if bin := filepath.Dir(path); err == nil && exists(filepath.Join(bin, "postgres")) {
			return filepath.Dir(bin)
		}
	}
	return ""
}

// condaPostgres is conda-forge's build of a version, such as 12 or 18.6.
func condaPostgres(version string) artifact {
	return artifact{
		name: "postgresql-" + version, title: "PostgreSQL " + version, public: true,
		fill: func(ctx context.Context, dir string) error {
			micromamba, err := exec.LookPath("micromamba")
			if err != nil {
				return fmt.Errorf("install micromamba: %w", err)
			}
			if err := os.Remove(dir); err != nil { // It wants to make the directory itself.
				return err
			}
			// The programs have their path built in, so it must be the final one.
			return command{args: []string{
				micromamba, "create", "--yes", "--quiet", "--override-channels", "--channel=conda-forge",
				"--prefix=" + dir, "--relocate-prefix=" + strings.TrimSuffix(dir, partialSuffix), "postgresql=" + version,
			}}.run(ctx)
		},
	}
}

// postgresPrefix returns the prefix of a server, downloading one if it must.
func postgresPrefix(ctx context.Context, opts Options) (string, error) {
	version, err := versionFromEnv("PINSYNC_STACK_POSTGRES_VERSION")
	if err != nil {
		return "", err
	}
	if version != "" {
		return condaPostgres(version).fetch(ctx, opts)
	}
	if prefix := installedPostgres(); prefix != "" {
		return prefix, nil
	}
	opts.report("PostgreSQL is not installed: using a build that embedded-postgres downloads once")
	installation, err := embeddedpostgres.DownloadProvider{}.Acquire(ctx, embeddedpostgres.BinaryRequest{
		Version: embeddedpostgres.V18, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH,
	})
	if err != nil {
		return "", fmt.Errorf("install PostgreSQL (apt install postgresql, brew install postgresql) "+
			"or set PINSYNC_STACK_POSTGRES_DSN; downloading it failed: %w", err)
	}
	// The lease only guards against pruning the cache, which nothing here does.
	return installation.Dir, installation.Release()
}

var postgresMajor = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// postgresVersion returns the version under prefix. Only the major one matters
// to embedded-postgres, which refuses a server that differs from it.
func postgresVersion(ctx context.Context, prefix string) (embeddedpostgres.PostgresVersion, error) {
	output, err := exec.CommandContext(ctx, filepath.Join(prefix, "bin", "postgres"), "--version").Output()
	if err != nil {
		return "", fmt.Errorf("ask PostgreSQL in %s for its version: %w", prefix, err)
	}
	match := postgresMajor.FindSubmatch(output)
	if match == nil {
		return "", fmt.Errorf("no PostgreSQL version in %q", output)
	}
	return embeddedpostgres.PostgresVersion(string(match[1]) + ".0"), nil
}

// writePostgresStandIn makes dir an installation of scripts that run the real
// programs. To run as another user embedded-postgres copies the installation at
// every start, and a system one may have all of /usr for its prefix.
func writePostgresStandIn(dir, prefix string) error {
	if err := os.MkdirAll(filepath.Join(dir, "bin"), 0o755); err != nil {
		return err
	}
	for _, program := range []string{"postgres", "initdb", "pg_ctl", "psql", "createdb"} {
		script := fmt.Sprintf("#!/bin/sh\nexec %q \"$@\"\n", filepath.Join(prefix, "bin", program))
		if err := os.WriteFile(filepath.Join(dir, "bin", program), []byte(script), 0o755); err != nil {
			return err
		}
	}
	return nil
}
