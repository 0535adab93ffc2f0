#!/bin/sh
# Runs every fuzz target for the given time. go test fuzzes only one target at once.
set -eu
cd "$(dirname "$0")/.."
fuzztime=${1:?usage: $0 DURATION}

# go test prints a package's matching names, then a line "ok PACKAGE".
listing=$(go test -list '^Fuzz' ./...) || {
	echo "$listing" >&2
	exit 1
}
echo "$listing" |
	awk '/^Fuzz/ { names[n++] = $1 } $1 == "ok" { for (i = 0; i < n; i++) print $2, names[i]; n = 0 }' |
	while read -r package target; do
		echo "$package: $target"
		go test -run '^$' -fuzz "^$target\$" -fuzztime "$fuzztime" "$package" </dev/null
	done
