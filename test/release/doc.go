// Package release holds the library to the Go API of the last release, which
// testdata/api.txtar declares. Its tests read the source and need no server.
// What the binary offers and stores is held in package acceptance.
package release
