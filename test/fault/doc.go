// Package fault runs three instances of the real binary under a steady load while
// it kills and freezes them, restarts their servers, breaks their links and starts
// one with another definition. Package oracle then judges what is left.
//
// In a first phase the copies are damaged too, and the audits must heal them. After it
// the audits only report, so that no repair can hide a fault of the consumer.
//
// The seed fixes the events and the faults, though not how they interleave. On
// kfake the broker is restarted but its link stays whole.
//
//	PINSYNC_STACK_KAFKA=apache go test ./test/fault -v -fault.seed=7 -fault.faults=100
//
// With -fault.cluster every server has a replica, and the faults of Kafka, PostgreSQL,
// ClickHouse and the instances go on side by side.
package fault
