// Package layout holds the module to its architecture: what may import what, and
// what a binary links. Its tests read the source and need no server.
package layout
