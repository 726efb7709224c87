// Package app holds pinsync's use cases.
//
// A [Stream] keeps one copy true to its topics. [NewHandbookSync] makes the
// stream of the handbook replica and [NewDimensionIngest] that of a dimension.
// Besides running, a stream can say how far it is ([Stream.Status],
// [Stream.WaitCaughtUp]), prove and repair its copy ([Stream.Verify],
// [Stream.Rebuild]) and settle its dead letters ([Stream.Replay], [Stream.Discard]).
// [Stream.Preflight] says what a run would meet, and [Stream.Reconfigure] changes what the
// copy is a copy of. A [Sampler] checks a stream's topics before there is a store.
//
// A [Relay] publishes the outbox. [Resolve] and [SaveProject] are the write
// path, and a [DeveloperReader] labels charts.
//
// Constructors do no I/O, and the zero value of every config is the default.
package app
