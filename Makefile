GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
WIRED := ./adapters/cli/kafkacli ./adapters/cli/postgrescli ./adapters/cli/clickhousecli ./test/examplehost ./test/release
GENERATED := $(WIRED:=/wire_gen.go) ports/portmock/mocks.go

# The tests that need a program which they cannot fetch.
TAGS := pgbouncer,promtool,helm

PLATFORMS := linux/amd64 linux/arm64 darwin/arm64
IMAGE := pinsync
BUILDER := buildah
CA_CERTIFICATES := /etc/ssl/certs/ca-certificates.crt
KUBERNETES := $(CURDIR)/bin/kubernetes

# The oldest and newest servers that the tests can fetch.
OLDEST := PINSYNC_STACK_POSTGRES_VERSION=12 PINSYNC_STACK_CLICKHOUSE_VERSION=24.8 PINSYNC_STACK_KAFKA=apache PINSYNC_STACK_KAFKA_VERSION=3.0.2
NEWEST := PINSYNC_STACK_POSTGRES_VERSION=18 PINSYNC_STACK_CLICKHOUSE_VERSION=26.11 PINSYNC_STACK_KAFKA=apache PINSYNC_STACK_KAFKA_VERSION=4.4.0
CLUSTER_TESTS := PINSYNC_STACK_CLUSTER=1 go test -count=1 -timeout 30m ./adapters/clickhouse ./test/acceptance -run TestCluster

.PHONY: help build test test-short test-ci test-race test-alerts test-apache matrix matrix-oldest matrix-newest matrix-too-old matrix-cluster
.PHONY: lint generate check-generated verify test-embed baseline fault fault-cluster bench
.PHONY: release image test-image test-chart

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/pinsync and bin/pinsync-dev
	go build -o bin/ ./cmd/...

release: ## Build static binaries and their checksums in dist/: make release VERSION=v1.1.0
	$(if $(VERSION),,$(error name the release, as in VERSION=v1.1.0))
	@deploy/version.sh '$(VERSION)' >/dev/null
	rm -rf dist/$(VERSION)
	for platform in $(PLATFORMS); do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} \
			deploy/build.sh dist/$(VERSION)/pinsync_$(VERSION)_$${platform%/*}_$${platform#*/} $(VERSION) || exit; \
	done
	cd dist/$(VERSION) && shasum -a 256 pinsync_* >SHA256SUMS

# bin/image takes the place of the Dockerfile's build stage, so no base image is pulled.
image: ## Build the image IMAGE:VERSION, by default with git's name for the checkout (needs buildah)
	version=$$(deploy/version.sh '$(VERSION)') && \
		GOOS=linux deploy/build.sh bin/image/pinsync $$version && chmod 755 bin/image/pinsync && \
		install -D -m 644 $(CA_CERTIFICATES) bin/image/etc/ssl/certs/ca-certificates.crt && \
		$(BUILDER) build --file deploy/Dockerfile --build-context build=bin/image --tag $(IMAGE):$$version .

test: ## Run the tests, which start their own servers
	go test -timeout 30m ./...

test-short: ## Run the tests that need no server
	go test -short ./...

test-ci: ## Run the tests as CI does (needs pgbouncer, promtool, helm, Java and mvn)
	go test -vet=off -timeout 30m -tags $(TAGS) ./...
	go test -vet=off -race -short ./app/...
	PINSYNC_STACK_KAFKA=apache go test -vet=off ./adapters/kafka

test-race: ## Run all tests with the race detector (needs pgbouncer, promtool and helm)
	go test -race -timeout 30m -tags $(TAGS) ./...

test-alerts: ## Run a real Prometheus through the alerts and their runbook, for about 12 minutes (needs prometheus)
	go test -v -count=1 -timeout 30m -parallel 16 ./test/acceptance -run TestAlertsFire -alerts.live

test-apache: ## Run the acceptance tests on Apache Kafka (needs Java and mvn)
	PINSYNC_STACK_KAFKA=apache go test -timeout 30m ./test/acceptance

test-image: ## Build the image, and run it against the local stack (needs buildah, as root)
	go test -count=1 -timeout 30m -tags buildah ./test/install -run TestImage

test-chart: $(KUBERNETES) ## Install and upgrade the chart on a real API server, and check the compose file (needs micromamba)
	$(KUBERNETES)/bin/docker-compose --file deploy/compose.yaml config --quiet
	PATH="$(KUBERNETES)/bin:$$PATH" go test -count=1 -timeout 30m -tags helm,kubernetes ./test/install -run TestRollouts -v

test-embed: ## Build and run the example host outside the checkout, on the last commit (needs curl)
	test/examplehost/outside.sh

matrix: matrix-oldest matrix-newest matrix-too-old matrix-cluster ## Run the acceptance tests on the oldest and newest servers (needs Java, mvn, pip and micromamba)

matrix-oldest:
	$(OLDEST) go test -count=1 -timeout 30m ./test/acceptance

matrix-newest:
	$(NEWEST) go test -count=1 -timeout 30m ./test/acceptance

matrix-too-old:
	PINSYNC_STACK_POSTGRES_VERSION=11 go test -count=1 ./test/acceptance -run OldPostgres
	PINSYNC_STACK_CLICKHOUSE_VERSION=24.5 go test -count=1 ./test/acceptance -run OldClickHouse

matrix-cluster:
	PINSYNC_STACK_CLICKHOUSE_VERSION=24.8 $(CLUSTER_TESTS)
	PINSYNC_STACK_CLICKHOUSE_VERSION=25.8 $(CLUSTER_TESTS)

lint: $(GOLANGCI_LINT) ## Type-check and lint all code, tests included
	go build ./...
	go vet -tags $(TAGS),kubernetes,buildah ./...
	$(GOLANGCI_LINT) run ./...

generate: ## Regenerate the wire injectors and the mocks
	go tool wire $(WIRED)
	go generate ./ports

check-generated: ## Fail if generated code or go.mod is out of date
	@before=$$(cat $(GENERATED) | cksum) && $(MAKE) --no-print-directory generate && \
		{ [ "$$before" = "$$(cat $(GENERATED) | cksum)" ] || { echo "generated code was out of date; commit it"; exit 1; }; }
	go mod tidy -diff

verify: check-generated lint test-ci ## Everything that CI checks

baseline: ## At a release, record what later versions must keep: make baseline RELEASE=v1.1.0
	$(if $(RELEASE),,$(error name the release, as in RELEASE=v1.1.0))
	go test -count=1 ./test/release
	go test -count=1 ./test/acceptance -run 'Release|Upgrade'
	go test -count=1 ./test/acceptance -run 'TestReleased|TestSnapshotOf' -release.record=$(RELEASE)

fault: ## The long fault run
	PINSYNC_STACK_KAFKA=apache go test ./test/fault -v -count=1 -timeout 1h -fault.faults=300 -fault.events=200000

# Its crashes end processes, so the servers' data may as well be in memory.
fault-cluster: ## 1,000 faults on a replicated stack (needs Java, mvn and pip)
	for seed in 1 2 3 4; do \
		$(if $(wildcard /dev/shm),TMPDIR=/dev/shm) go test ./test/fault -v -count=1 -timeout 30m -fault.cluster \
			-fault.seed=$$seed -fault.quorum=$$((seed % 2 ? 0 : 2)) -fault.faults=250 -fault.events=40000 || exit; \
	done

bench: ## The benchmark, beside the peers (needs Java and mvn)
	go run ./cmd/pinsync-dev bench

$(KUBERNETES):
	micromamba create -q -y -p $@ -c conda-forge kubernetes-helm=4 kubernetes-client=1.34 kubernetes-server=1.34 etcd docker-compose

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv bin/golangci-lint $@
