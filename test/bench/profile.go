package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pin-chessboard/pinsync/test/process"
)

// profiler joins package main for one build, so that the product needs no such flag.
// On SIGUSR1 it finishes its file, and then asks the process to end.
const profiler = `package main

import ("fmt"; "os"; "os/signal"; "runtime/pprof"; "syscall")

func init() {
	if len(os.Args) < 2 || os.Args[1] != "run" {
		return
	}
	file, err := os.Create(fmt.Sprintf("%%s/cpu-%%d.pprof", %q, os.Getpid()))
	if err != nil {
		panic(err)
	}
	pprof.StartCPUProfile(file)
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGUSR1)
	go func() {
		<-stop
		pprof.StopCPUProfile()
		syscall.Kill(os.Getpid(), syscall.SIGTERM)
	}()
}
`

// buildProfiled builds, in dir, a pinsync whose every run leaves a CPU profile in profiles.
func buildProfiled(ctx context.Context, dir, profiles string) (process.Binary, error) {
	const command = "github.com/pin-chessboard/pinsync/cmd/pinsync"
	source, err := exec.CommandContext(ctx, "go", "list", "-f", "{{.Dir}}", command).Output()
	if err != nil {
		return "", fmt.Errorf("find pinsync, which must be done from inside its checkout: %w", err)
	}
	if profiles, err = filepath.Abs(profiles); err != nil {
		return "", err
	}
	binary, added, overlay := filepath.Join(dir, "pinsync"), filepath.Join(dir, "profiler.go"), filepath.Join(dir, "overlay.json")
	replace, err := json.Marshal(map[string]map[string]string{"Replace": {filepath.Join(strings.TrimSpace(string(source)), "profiler.go"): added}})
	err = errors.Join(err, os.MkdirAll(profiles, 0o750),
		os.WriteFile(added, fmt.Appendf(nil, profiler, profiles), 0o600), os.WriteFile(overlay, replace, 0o600))
	if err != nil {
		return "", err
	}
	if output, err := exec.CommandContext(ctx, "go", "build", "-overlay", overlay, "-o", binary, command).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build pinsync: %w\n%s", err, output)
	}
	return process.Binary(binary), nil
}
