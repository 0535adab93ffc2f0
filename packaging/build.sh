#!/bin/sh
# Usage: packaging/build.sh ARCH FILE, from the top of the checkout
#
# Builds bench for the packages and the image. One commit and one version of Go give the same bytes
# in any folder and on any machine, which matters because a worker serves only runs of its own executable.
set -eu

# These override what the builder's own settings might change in the code.
export CGO_ENABLED=0 GOOS=linux GOARCH="$1" GOAMD64=v1 GOARM64=v8.0 GOFLAGS=-mod=readonly GOWORK=off
commit=$(scripts/commit.sh)
go build -trimpath -buildvcs=false -ldflags "-s -w -X main.linkedCommit=$commit" -o "$2" ./cmd/bench
