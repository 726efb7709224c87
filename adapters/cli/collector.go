package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// By default Go lets a heap grow by as much as is in use. That has the collector run all the time
// under one stream's backlog, and doubles the memory of many streams, or of an audit. With these
// it grows by 48 MB and half of what is in use.
const (
	// heapFloor is memory that is allocated and never touched.
	heapFloor = 96 << 20
	gcPercent = 50
)

// paceCollector holds until undo is called. It leaves the collector to a user who sets GOGC.
func paceCollector() (undo func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	floor := make([]byte, heapFloor)
	before := debug.SetGCPercent(gcPercent)
	return func() {
		debug.SetGCPercent(before)
		runtime.KeepAlive(floor)
	}
}
