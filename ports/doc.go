// Package ports declares what pinsync needs from the world: a broker, stores, a
// decoder and an observer. The comments are contracts, and package porttest
// checks an implementation against them. The interfaces in the *_optional.go files
// are abilities that a use case looks for, so a wrapper should pass them on.
//
// Errors are the protocol. A store returns an *event.Defect when it refuses data
// for what it is, and ErrConflict when it lost a race. Any other error is
// retried for ever. Every call that waits on a server has a deadline of its own.
package ports

//go:generate go tool moq -rm -pkg portmock -out portmock/mocks.go . Broker Consumer Claim Publisher ReplicaStore Tx ReferenceReader ProjectStore DimensionStore Outbox Observer
