# Nothing here needs cgo, and the command starts faster without it.
export CGO_ENABLED ?= 0
# Every build trims paths, so that those in the tests' temporary folders share the cache.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

PACKAGES ?= ./...
TESTFLAGS ?=
FUZZTIME ?= 30s

# The seeds of `make sequences`, the models that each runs under, and what runs them: executor or device.
FIRST ?= 1000
COUNT ?= 10000
MODELS ?= auto,split,whole
ON ?= executor

# Where `make lib` and `make dist` write, and what the latter builds for.
PREFIX ?= dist/libwavelift
DIST ?= dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/arm64 windows/amd64
VERSION ?= $(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null || \
	echo v0.0.0-$$(git describe --always --dirty 2>/dev/null || echo unknown))

.PHONY: build speed lib hip hip-speed dist wine test test-all lint api cross generate fuzz sequences buffers pipelines

build:
	go build -trimpath -o wavelift ./cmd/wavelift

lib:
	cmd/libwavelift/build '$(PREFIX)' '$(VERSION)'

hip hip-speed: PREFIX = dist/hip
hip:
	cmd/libamdhip64/build '$(PREFIX)' '$(VERSION)'

# Times programs on the HIP runtime against their builds by nvcc.
hip-speed: hip
	cmd/libamdhip64/testdata/speed/compare '$(PREFIX)'

dist:
	.ci/dist '$(DIST)' '$(VERSION)' $(PLATFORMS)

# Runs the Windows library under Wine. It needs Debian's gcc-mingw-w64-x86-64-win32, wine and wine64, or the like.
wine:
	.ci/wine '$(DIST)/windows' '$(VERSION)'

# Installs the test tools that are missing or unfit; see .ci/with-tools.
test:
	.ci/with-tools test go test -timeout 30m $(PACKAGES) $(TESTFLAGS)

# The same tests, with each costly one repeated on every target and model, not on a sample of them.
test-all:
	WAVELIFT_EXHAUSTIVE=1 .ci/with-tools test go test -timeout 0 $(PACKAGES) $(TESTFLAGS)

lint:
	go vet $(PACKAGES)
	CGO_ENABLED=1 go vet ./cmd/libwavelift ./cmd/libamdhip64
	.ci/with-tools lint golangci-lint run $(PACKAGES)

# Holds the public packages to the last release. A release renews the record with `.ci/api record`.
api:
	.ci/api check

# Times translated kernels and shaders against their GLSL. It is meant for a GPU.
speed: build
	.ci/speed ./wavelift

cross:
	GOOS=windows GOARCH=amd64 go build -o /dev/null ./cmd/wavelift
	GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/wavelift

generate:
	go generate ./...

# Compares the values of random instruction sequences with an interpreter's. A few hundred are part of `make test`.
sequences:
	.ci/with-tools test go test -timeout 0 ./translate/internal/testing/suite/random -run '^$(if $(filter device,$(ON)),TestRandomSequences,TestExecutedSequences)$$' \
		-sequences.first $(FIRST) -sequences.count $(COUNT) -sequences.models '$(MODELS)' $(TESTFLAGS)

# Holds random accesses through traced descriptors to the hardware's rules, for each target and way to reach a buffer.
buffers:
	.ci/with-tools test go test -timeout 0 ./translate/internal/testing/suite/memory -run '^TestTracedBuffers$$' -buffers.count 10 $(TESTFLAGS)

# Draws every bundled pipeline for each target, path and profile, and every combination of the tessellator's and a geometry shader's state.
pipelines:
	.ci/with-tools test go test -timeout 0 ./validate/roundtrip -run '^TestPipelines$$' -pipelines.all $(TESTFLAGS)
	.ci/with-tools test go test -timeout 0 ./translate/internal/testing/suite/pipeline -pipelines.all $(TESTFLAGS)

# Runs each fuzz target for FUZZTIME. Their seeds are part of `make test`.
# By default, shrinking each new input would take most of that time.
fuzz:
	@set -e; for package in $$(go list $(PACKAGES)); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			.ci/with-tools test go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x $$package; \
		done; \
	done
