export CGO_ENABLED := 0

FUZZTIME ?= 30s

# Tests run in their package's folder, where a relative path would not resolve.
ifneq ($(BENCH_TEST_DATA),)
override BENCH_TEST_DATA := $(shell realpath -m -- "$(BENCH_TEST_DATA)")
export BENCH_TEST_DATA
endif

.PHONY: build deps demo test test-full lint fuzz reference
.PHONY: benchmark benchmark-overhead benchmark-native benchmark-unseen benchmark-built benchmark-explain benchmark-reduce benchmark-faults benchmark-release benchmark-scale scale-runner scale-storage scale-history

build:
	go build -ldflags "-X main.linkedCommit=$$(scripts/commit.sh)" -o bin/bench ./cmd/bench

# Everything that the tests use. The demo installs less.
deps:
	@scripts/install-deps.sh test

demo:
	@scripts/install-deps.sh demo
	@$(MAKE) --no-print-directory build
	bin/bench demo

# Go's cache of results sees neither the bench that some tests build, nor llc.
test: deps
	go test -count 1 -timeout 30m ./...

# All of the reference data, where `test` takes a sample.
test-full: reference deps
	BENCH_TEST_FULL=1 go test -count 1 -timeout 6h ./...

# gofmt -l exits 0 when it finds something.
lint:
	@files=$$("$$(go env GOROOT)/bin/gofmt" -l .) || exit; \
	test -z "$$files" || { printf 'not formatted with gofmt:\n%s\n' "$$files" >&2; exit 1; }
	go vet ./...
	go tool staticcheck ./...

fuzz: deps
	scripts/fuzz.sh $(FUZZTIME)

BENCHMARK := go test -p 1 -run '^$$' -timeout 0

benchmark: benchmark-overhead benchmark-native benchmark-unseen benchmark-built benchmark-explain benchmark-reduce benchmark-faults benchmark-scale

benchmark-overhead: reference deps
	$(BENCHMARK) -benchtime 1x -bench 'Overhead$$' ./cmd/bench

benchmark-native: reference deps
	$(BENCHMARK) -benchtime 1x -bench 'Native$$' ./cmd/bench
	$(BENCHMARK) -bench BlockSize ./engine/native

# The same table, on kernels that the passes were not developed with.
benchmark-unseen: deps bin/unseen
	BENCH_TEST_CORPUS="$(CURDIR)/bin/unseen" $(BENCHMARK) -benchtime 1x -bench 'Native$$' ./cmd/bench

bin/unseen: scripts/unseen-kernels.sh
	rm -rf $@ $@.part
	scripts/unseen-kernels.sh $@.part
	mv $@.part $@

# Debian's rocSPARSE takes 1.3 GB once it is unpacked.
LIBRARY ?= bin/rocsparse/usr/lib/x86_64-linux-gnu/librocsparse.so.0.1

benchmark-built: deps $(LIBRARY)
	BENCH_TEST_LIBRARY="$(abspath $(LIBRARY))" $(BENCHMARK) -benchtime 1x -bench 'Inspect$$' ./cmd/bench

bin/rocsparse/%:
	rm -rf bin/rocsparse.part && mkdir -p bin/rocsparse.part
	cd bin/rocsparse.part && apt-get download librocsparse0 && dpkg -x librocsparse0_*.deb . && rm librocsparse0_*.deb
	rm -rf bin/rocsparse && mv bin/rocsparse.part bin/rocsparse

benchmark-explain: reference deps
	$(BENCHMARK) -benchtime 1x -bench 'GuiltyPass$$' ./cmd/bench

REDUCE_TIME ?= 5m

benchmark-reduce: reference deps
	$(BENCHMARK) -benchtime 1x -bench 'Reduce$$' ./cmd/bench -reduce-time $(REDUCE_TIME)

FAULTS ?= 1000

benchmark-faults: deps
	$(BENCHMARK) -benchtime 1x -bench 'Unattended$$' ./internal/unattended -faults $(FAULTS)

benchmark-release: deps
	@test -x "$$BENCH_TEST_RELEASE" || { echo "set BENCH_TEST_RELEASE to the path of a released bench" >&2; exit 2; }
	BENCH_TEST_FULL=1 BENCH_TEST_RELEASE="$$(realpath -- "$$BENCH_TEST_RELEASE")" $(BENCHMARK) -benchtime 1x -bench BesideRelease ./cmd/bench

# -k, so that one missed bound does not hide the other figures.
benchmark-scale: reference deps
	@$(MAKE) --no-print-directory -k -j1 scale-runner scale-storage scale-history

scale-runner:
	$(BENCHMARK) -benchtime 1x -bench 'Faults|Rescue|Workers|Million|Queue|CoresFed' ./internal/runner/...

scale-storage:
	BENCH_TEST_FULL=1 $(BENCHMARK) -benchtime 1x -bench 'CompareScale|HistorySize' ./cmd/bench ./store

scale-history:
	$(BENCHMARK) -benchtime 20x -bench 'TrendScale|WebScale' ./internal/history ./internal/web -functions 100000

reference:
	@test -d "$$BENCH_TEST_DATA" || { echo "set BENCH_TEST_DATA to the folder of reference data" >&2; exit 2; }

.PHONY: dist test-dist

# Packages and tarballs; see docs/install.md.
dist:
	packaging/dist.sh dist

test-dist: dist
	@scripts/install-deps.sh demo
	packaging/test.sh dist
