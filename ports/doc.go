// Package ports declares what pinsync needs from the world: a broker, stores, a
// decoder and an observer. The comments are contracts, and package porttest
// checks an implementation against them. Each port is whole: no use case asks one
// what else it can do, so a wrapper that embeds a port hides nothing.
//
// Errors are the protocol. A store returns an *event.Defect when it refuses data
// for what it is, an *Objection when it may be refusing any, and ErrConflict when it lost
// a race. Any other error is retried for ever. Every call that waits on a server has a
// deadline of its own.
package ports

//go:generate go tool moq -rm -pkg portmock -out portmock/mocks.go . Publisher WritePath Places SaveTx ProjectStore Outbox Observer
