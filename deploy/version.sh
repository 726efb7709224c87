#!/bin/sh
# Prints the version to build: git's name for this checkout, or VERSION if that can be true of it.
# deploy/version.sh [VERSION]
set -eu
version=${1:-}
changes=$(git status --porcelain)

refuse() {
	echo "VERSION=$version: $1" >&2
	exit 1
}

if [ -z "$version" ]; then
	echo "$(git describe --tags --always)${changes:+-dirty}"
	exit
fi
case $version in
[!0-9A-Za-z]* | *[!0-9A-Za-z._-]*) refuse "use letters, digits, dots and dashes, as in v1.1.0" ;;
esac
[ -z "$changes" ] || refuse "the checkout has changes that are not committed"
tagged=$(git rev-parse --quiet --verify "refs/tags/$version^{commit}" || git rev-parse HEAD)
[ "$tagged" = "$(git rev-parse HEAD)" ] || refuse "that is the tag of another commit"
echo "$version"
