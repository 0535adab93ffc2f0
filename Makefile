export CGO_ENABLED := 0

FUZZTIME ?= 30s

# Tests run in their package's folder, where a relative path would not resolve.
ifneq ($(BENCH_TEST_DATA),)
override BENCH_TEST_DATA := $(shell realpath -m -- "$(BENCH_TEST_DATA)")
export BENCH_TEST_DATA
endif

.PHONY: build deps demo test test-full lint fuzz benchmark

build:
	go build -o bin/bench ./cmd/bench

# Everything that the tests use. The demo installs less.
deps:
	@scripts/install-deps.sh test

demo:
	@scripts/install-deps.sh demo
	@$(MAKE) --no-print-directory build
	bin/bench demo

test: deps
	go test -timeout 30m ./...

# All of the reference data, where `test` takes a sample.
test-full:
	@test -d "$$BENCH_TEST_DATA" || { echo "set BENCH_TEST_DATA to the folder of reference data" >&2; exit 2; }
	@$(MAKE) --no-print-directory deps
	BENCH_TEST_FULL=1 go test -timeout 6h ./...

# gofmt -l exits 0 when it finds something.
lint:
	@files=$$("$$(go env GOROOT)/bin/gofmt" -l .) || exit; \
	test -z "$$files" || { printf 'not formatted with gofmt:\n%s\n' "$$files" >&2; exit 1; }
	go vet ./...
	go tool staticcheck ./...

fuzz: deps
	scripts/fuzz.sh $(FUZZTIME)

benchmark: deps
	go test -run '^$$' -bench . -benchtime 1x -timeout 2h ./...
