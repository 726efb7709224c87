#!/usr/bin/env bash
# Makes the example host a module of its own, which gets the checkout's last commit from a local
# git URL as docs/embedding.md says. Then runs its unit tests, and the service on local servers.
set -euo pipefail

checkout=$(git rev-parse --show-toplevel)
commit=$(git rev-parse HEAD)
work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$work"' EXIT

# await repeats a command until it passes, for five minutes at most.
await() {
	for _ in $(seq 600); do
		"$@" && return
		sleep 0.5
	done
	echo "gave up waiting for: $*" >&2
	cat "$work"/*.log >&2
	return 1
}

go build -C "$checkout" -o "$work/" ./cmd/pinsync-dev
mkdir "$work/host"
cd "$work/host"
git -C "$checkout" archive "$commit:test/examplehost" | tar -x
find . -name '*_test.go' ! -name api_test.go -delete
rm wire_gen.go

export GIT_CONFIG_GLOBAL=$work/gitconfig GIT_ALLOW_PROTOCOL=file GOPRIVATE=github.com/pin-chessboard GOWORK=off
git config --file "$GIT_CONFIG_GLOBAL" url."file://$checkout".insteadOf https://github.com/pin-chessboard/pinsync
go mod init example.com/host
go get "github.com/pin-chessboard/pinsync@$commit"
go get -tool github.com/google/wire/cmd/wire
go mod tidy
go tool wire
go test .
go build -o "$work/examplehost" .

cd "$work"
./pinsync-dev up >exports 2>servers.log &
await grep -qs CLICKHOUSE_DSN exports
source ./exports
cat >events.jsonl <<'EVENTS'
{"topic": "pin.handbook.countries.v1", "key": "1", "value": {"Id": 1, "Name": "Kazakhstan", "ReplicaVersion": 1}}
{"topic": "pin.handbook.regions.v1", "key": "10", "value": {"Id": 10, "Name": "Akmola", "CountryId": 1, "LastEventAt": "2022-01-01T00:00:00Z"}}
{"topic": "pin.handbook.cities.v1", "key": "100", "value": {"Id": 100, "Name": "Astana", "RegionId": 10, "ReplicaVersion": 1}}
{"topic": "pin.handbook.currencies.v1", "key": "398", "value": {"Id": 398, "Name": "Tenge", "Code": "KZT", "ReplicaVersion": 1}}
EVENTS
./pinsync-dev publish events.jsonl

PINSYNC_HTTP_ADDR=127.0.0.1:0 ./examplehost serve 2>host.log &
host=$!
await grep -qs 'serving addr=' host.log
url=http://$(sed -n 's/.*serving addr=//p' host.log)
call() { curl --silent --fail --noproxy '*' "$@"; }
id=00000000-0000-0000-0000-000000000001
await call "$url/readyz"
call "$url/regions/10/cities?prefix=As" | grep Astana
call -X PUT "$url/projects/$id" -d '{"Title": "Riverside", "Floors": 9, "CountryID": 1, "RegionID": 10, "CityID": 100}'
call -X PUT "$url/projects/$id/price" -d '{"Revision": 1, "Price": 65000000, "CurrencyID": 398}'
stored() { ./examplehost get dim_project "$id" 2>get.log | grep Riverside; }
await stored
./examplehost verify handbook
kill "$host"
wait "$host"
echo "The example host builds and runs outside the checkout."
