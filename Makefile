# Programs that the tests need are installed here, once, by .ci/tools.
export MOSAIC_TOOLS ?= $(HOME)/.cache/mosaic/tools
export PATH := $(CURDIR)/.build/bin:$(PATH):$(MOSAIC_TOOLS)/bin
# A shared cache replays findings under another checkout's paths, where nolint no longer applies.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.build/lint

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
LDFLAGS := -s -w -X github.com/mosaicstack/mosaic/capability/setup.version=$(VERSION)

BIN := .build/bin
PREFIX ?= $(HOME)/.local
DIST ?= .build/dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: build install dist demo test race e2e bench lint cover docs fuzz soak sample

# The tag drops a rule of the validator that we do not use, and that keeps the linker from
# removing unused methods.
build:
	@CGO_ENABLED=0 go build -tags validator_novalidatefn -trimpath -buildvcs=false -ldflags '$(LDFLAGS)' -o '$(BIN)/' ./frontends/cmd/...

install: build
	mkdir -p '$(PREFIX)/bin'
	install $(BIN)/mosaic $(BIN)/mosaicd $(BIN)/mosaic-chat '$(PREFIX)/bin'
	frontends/dist/share '$(PREFIX)/share'

dist: build
	@VERSION='$(VERSION)' PLATFORMS='$(PLATFORMS)' DIST='$(DIST)' frontends/dist/build

demo: build
	@.ci/tools gitea >/dev/null 2>&1 || true
	@go run ./frontends/demo

# Packages without tests are left out: they include the model SDKs' users, which are slow to compile.
test:
	go test $$(go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./...)

# The packages in which goroutines share state. The race detector needs a C compiler.
race:
	go test -race ./capability ./capability/engine ./capability/coord ./transport/... ./frontends/daemon ./frontends/mcp \
		./adapter/broker ./adapter/store ./adapter/fileledger ./adapter/gitea ./adapter/jobs

# RUN narrows the tests, as in: make e2e RUN=TestContract
e2e: build
	.ci/tools e2e
	go test -tags e2e -count=1 -timeout 18m -run '$(RUN)' ./frontends/e2e/... ./adapter/llm

# ONLY narrows the suites, as in: make bench ONLY=issues
# How a program came into the page cache moves its start by a millisecond or two, so each is dropped from it first.
bench: build
	.ci/tools bench
	@CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o .build/bin/ ./frontends/bench/bare
	@for program in mosaic mosaicd bare tea node rg; do file=$$(command -v $$program) && sync "$$file" && dd if="$$file" iflag=nocache count=0 status=none; done
	@go run ./frontends/bench $(ONLY)

lint:
	.ci/tools lint
	golangci-lint run ./...
	go vet -tags e2e ./...

# The MACP library must keep 85% of its statements covered.
cover:
	@go test -cover ./capability/macp | awk '{ print } $$5 + 0 < 85 { bad = 1 } END { exit bad || !NR }'

# Rewrites the reference pages and the catalog's snapshots.
docs:
	go test ./frontends/app ./capability/macp -update

# Adds a sample of what this commit stores, as in: make sample NAME=2
sample: build
	.ci/tools e2e
	SAMPLE='$(NAME)' go test -tags 'e2e sample' -count=1 -run TestWriteASample ./frontends/e2e

# Twenty minutes of mixed load, with kills, full disks and failing providers. It mounts, so it needs root.
# The limits come first, with those that are too heavy for CI.
soak: build
	.ci/tools e2e
	go test -tags e2e -count=1 -timeout 30m -v -run '^TestLimits$$' ./frontends/e2e -soak 20m
	go test -tags e2e -count=1 -timeout 30m -v -run '^TestSoak$$' ./frontends/e2e -soak 20m

# FUZZTIME sets each test's time, and ONLY narrows the folders, as in: make fuzz ONLY=./policy
fuzz:
	@grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' $(or $(ONLY),.) | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name\$$" -fuzztime $(or $(FUZZTIME),20s) "$$(dirname $$file)" || exit; done
