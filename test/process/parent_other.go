//go:build !linux

package process

import "os/exec"

// dieWithParent needs Linux.
func dieWithParent(*exec.Cmd) {}
