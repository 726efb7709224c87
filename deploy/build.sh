#!/bin/sh
# Builds the static binary of a release and of the image: deploy/build.sh FILE VERSION
set -eu
CGO_ENABLED=0 exec go build -trimpath -o "$1" \
	-ldflags "-s -w -X github.com/pin-chessboard/pinsync/adapters/internal/version.release=$2" ./cmd/pinsync
