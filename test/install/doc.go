// Package install tests the chart, the image and the compose file. Build tags add the
// tests that need a program: helm; kubernetes, together with helm; and buildah.
package install
