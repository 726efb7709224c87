// Package examplehost is a small service that embeds pinsync, written as another
// team would write it. It has its own project table and event payload, saves
// projects in its own transactions, and keeps a dimension of its own, dim_project,
// from the events that it publishes. docs/embedding.md quotes it.
package examplehost
