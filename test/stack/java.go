package stack

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	mavenProject = `<project>
	<modelVersion>4.0.0</modelVersion>
	<groupId>pinsync</groupId><artifactId>server</artifactId><version>1</version>
	<dependencies>%s</dependencies>
</project>
`
	mavenDependency = `<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>`
)

// jars is a directory of the libraries, each group:artifact:version, and of all
// that they need.
func jars(name, title string, libraries ...string) artifact {
	var dependencies []byte
	for _, library := range libraries {
		parts := strings.Split(library, ":")
		dependencies = fmt.Appendf(dependencies, mavenDependency, parts[0], parts[1], parts[2])
	}
	return projectJars(name, title, fmt.Appendf(nil, mavenProject, dependencies))
}

// FetchJars returns a cached directory of all that a Maven project depends on. The
// name must change whenever pom does.
func FetchJars(ctx context.Context, opts Options, name, title string, pom []byte) (string, error) {
	return projectJars(name, title, pom).fetch(ctx, opts)
}

func projectJars(name, title string, pom []byte) artifact {
	return artifact{name: name, title: title, fill: func(ctx context.Context, dir string) error {
		mvn, err := exec.LookPath("mvn")
		if err != nil {
			return fmt.Errorf("install Maven (apt install maven, brew install maven): %w", err)
		}
		if err := os.WriteFile(filepath.Join(dir, "pom.xml"), pom, 0o600); err != nil {
			return err
		}
		return command{dir: dir, args: []string{
			mvn, "--batch-mode", "--quiet", "--strict-checksums", "-DoutputDirectory=" + dir,
			"org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies",
		}}.run(ctx)
	}}
}

// A jvm runs classes from a directory of jars.
type jvm struct{ java, jars string }

func newJVM(ctx context.Context, opts Options, jars artifact) (j jvm, err error) {
	if j.java, err = exec.LookPath("java"); err != nil {
		return j, fmt.Errorf("install Java 17 or later: %w", err)
	}
	j.jars, err = jars.fetch(ctx, opts)
	return j, err
}

func (j jvm) command(dir string, classAndArgs ...string) command {
	args := []string{
		j.java, "-Xms128m", "-Xmx512m", "-XX:+UseSerialGC",
		"-XX:TieredStopAtLevel=1",                                           // Spares a small machine the optimizing compiler's work.
		"-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote", // Shortens the start.
		// A killed JVM leaves its counters and unpacked codecs behind.
		"-XX:-UsePerfData", "-Djava.io.tmpdir=" + dir,
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
		"-cp", filepath.Join(j.jars, "*"),
	}
	return command{dir: dir, args: append(args, classAndArgs...)}
}
