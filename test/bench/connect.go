package bench

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/test/process"
	"github.com/pin-chessboard/pinsync/test/stack"
)

//go:embed debezium.pom.xml
var debeziumPOM []byte

const workerProperties = `
bootstrap.servers=%s
listeners=http://%s
offset.storage.file.filename=%s
plugin.discovery=service_load
value.converter=org.apache.kafka.connect.json.JsonConverter
# Keys and headers stay bytes, since the sink reads neither.
key.converter=org.apache.kafka.connect.converters.ByteArrayConverter
header.converter=org.apache.kafka.connect.converters.ByteArrayConverter
# A batch is at most one poll.
consumer.max.poll.records=%d
consumer.max.partition.fetch.bytes=8388608
# A task learns of a rebalance from a heartbeat.
consumer.heartbeat.interval.ms=200
# The committed offsets say when a round is over.
offset.flush.interval.ms=1000
`

// worker is a standalone Kafka Connect that has the Debezium JDBC sink.
type worker struct {
	*process.Service
	addr string
	log  bytes.Buffer
}

func (l *lab) startWorker(ctx context.Context) (*worker, error) {
	java, err := exec.LookPath("java")
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("debezium-%08x", crc32.ChecksumIEEE(debeziumPOM))
	jars, err := stack.FetchJars(ctx, stack.Options{Progress: l.progress}, name, "Kafka Connect and Debezium", debeziumPOM)
	if err != nil {
		return nil, err
	}
	w := new(worker)
	if w.addr, err = stack.FreeAddr(); err != nil {
		return nil, err
	}
	config := filepath.Join(l.dir, "worker.properties")
	properties := fmt.Appendf(nil, workerProperties, strings.Join(l.brokers(), ","), w.addr, filepath.Join(l.dir, "offsets"), handbookBatch)
	if err := os.WriteFile(config, properties, 0o600); err != nil {
		return nil, err
	}
	w.Service, err = process.Binary(java).Start(ctx, &w.log, nil,
		"-Xms256M", "-Xmx2G", "-XX:+UseG1GC", // as Kafka's own start script has them
		"-XX:-UsePerfData", "-Djava.io.tmpdir="+l.dir, "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
		"-cp", filepath.Join(jars, "*"), "org.apache.kafka.connect.cli.ConnectStandalone", config)
	if err != nil {
		return nil, err
	}
	err = until(ctx, func() (bool, error) {
		select {
		case <-w.Done():
			return false, errors.New("the worker ended by itself")
		default:
			status, _, _ := process.Get(ctx, w.addr, "/health")
			return status == http.StatusOK, nil
		}
	})
	if err != nil {
		return nil, w.stop(err)
	}
	return w, nil
}

// stop adds the worker's log to err, which may be nil.
func (w *worker) stop(err error) error {
	if w.Stop(os.Kill); err != nil {
		return fmt.Errorf("%w; Kafka Connect's log ends: %s", err, w.log.Bytes()[max(0, w.log.Len()-2000):])
	}
	return nil
}

// whileRunning creates a connector, calls during and deletes it. If a task fails, so does during's context.
func (w *worker) whileRunning(ctx context.Context, name string, config map[string]string, during func(context.Context) error) error {
	body, err := json.Marshal(config)
	if err != nil {
		return err
	}
	connector := "http://" + w.addr + "/connectors/" + name
	if _, err := call(ctx, http.MethodPut, connector+"/config", body); err != nil {
		return err
	}
	running, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		for range time.Tick(2 * time.Second) {
			if status, err := call(running, http.MethodGet, connector+"/status", nil); err != nil || bytes.Contains(status, []byte(`"FAILED"`)) {
				cancel(errors.Join(err, fmt.Errorf("the connector has failed: %.2000s", status)))
				return
			}
		}
	}()
	if err := during(running); err != nil {
		return cmp.Or(context.Cause(running), err)
	}
	_, err = call(ctx, http.MethodDelete, connector, nil)
	return err
}
