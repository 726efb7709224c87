// Package release is a host program that uses every Go name that the user docs show, in
// the way that they show it. It is compiled and never run, so a change that would break
// a reader of those docs breaks the build.
//
// It names a type only where the docs do, and leaves the others to inference. Add to it
// what the docs come to show. Change what is there only with an upgrade step in
// CHANGELOG.md.
//
// What the binary offers and stores is held to each release in package acceptance.
package release
