// Package cli is the operator's command line, over whichever streams a host has:
// migrate, config, topics, run, status, get, dlq, skip, verify and rebuild.
//
// A [Program] is made of parts. They come from the packages beneath this one, each
// of which links the client of one server: kafkacli, postgrescli, clickhousecli
// and otlpcli. This package links none.
//
// The file that --config names says how the producers write their events. Every command
// applies it to each stream that has no decoder of its own. A command whose definition of a
// stream is not the one that the store has recorded leaves that stream alone, and exits 2.
package cli
