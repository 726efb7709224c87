// Package acceptance tests the real pinsync binary on real servers, and reads the
// results back with clients that share no code with it. A test is named after the
// rule that it holds. PINSYNC_STACK_KAFKA=apache runs them on Apache Kafka.
package acceptance
