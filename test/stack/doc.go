// Package stack starts the real servers that pinsync talks to, PostgreSQL,
// ClickHouse and Kafka, without containers, on Linux and macOS.
//
// Each server gets a free loopback port and a temporary directory, keeps its
// durability settings, and can be stopped, crashed, frozen and started again on
// the same port and data. Whatever is missing is fetched once into the user's cache
// folder. Servers run in process groups of their own, so Ctrl-C reaches only
// the program that started them, and they end when that program does, however
// it dies.
//
// [Start] gives one server of each kind, and [StartCluster] a replicated set.
//
// The package runs the current executable again as its helper processes, so
// main or TestMain must call [RunChild] first.
//
// # Environment
//
//	PINSYNC_STACK_KAFKA               kfake (the default) or apache
//	PINSYNC_STACK_KAFKA_VERSION       of Apache Kafka, such as 3.9.1
//	PINSYNC_STACK_POSTGRES_VERSION    such as 12, fetched by micromamba
//	PINSYNC_STACK_CLICKHOUSE_VERSION  24.5, 24.8, 25.8, 26.9 or 26.11, fetched by pip
//
//	PINSYNC_STACK_POSTGRES_DSN     use this PostgreSQL, given as a postgres:// URL
//	PINSYNC_STACK_CLICKHOUSE_DSN   use this ClickHouse, given as a clickhouse:// URL
//	PINSYNC_STACK_CLICKHOUSE_HTTP  its HTTP address, if not port 8123 of the same host
//	PINSYNC_STACK_KAFKA_BROKERS    use these brokers, separated by commas
//
// A server named by a variable is only used, never controlled: Stop, Kill,
// Freeze and Start return [ErrExternal], and Close leaves it running.
package stack
