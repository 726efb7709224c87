package stack

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/ebitengine/purego"
)

// chDB listens only while a query runs, so its last query reads a pipe, and the
// server lives until that pipe closes.
const chDBServeQuery = `SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP;
SELECT * FROM file('/dev/fd/%d', 'LineAsString') SETTINGS storage_file_read_method = 'read' FORMAT Null`

// serveChDB loads the engine into this process and serves until SIGTERM.
func serveChDB(library string, flags []string) error {
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return fmt.Errorf("load chDB: %w", err)
	}
	var (
		setSignalHandlers func(enabled int32)
		queryCmdline      func(argc int32, argv **byte) (result uintptr)
		resultError       func(result uintptr) string
	)
	purego.RegisterLibFunc(&setSignalHandlers, handle, "chdb_set_signal_handlers_enabled")
	purego.RegisterLibFunc(&queryCmdline, handle, "chdb_query_cmdline")
	purego.RegisterLibFunc(&resultError, handle, "chdb_result_error")
	setSignalHandlers(0) // They would replace the Go runtime's.

	// Bare descriptors, because the engine must block on the pipe and no
	// finalizer may close it.
	var pipe [2]int
	if err := syscall.Pipe(pipe[:]); err != nil {
		return err
	}
	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	go func() {
		<-terminated
		_ = syscall.Close(pipe[1]) // Should it fail, the parent's kill follows.
	}()

	args := append([]string{"clickhouse", "--query=" + fmt.Sprintf(chDBServeQuery, pipe[0])}, flags...)
	argv, err := syscall.SlicePtrFromStrings(args)
	if err != nil {
		return err
	}
	runtime.LockOSThread() // The engine keeps state in the calling thread.
	result := queryCmdline(int32(len(args)), &argv[0])
	runtime.KeepAlive(argv)
	if message := resultError(result); message != "" {
		return fmt.Errorf("chDB: %s", message)
	}
	return nil
}
