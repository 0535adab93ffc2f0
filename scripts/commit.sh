#!/bin/sh
# Prints the commit that --version names, with +dirty if the checkout differs from it, as Go does.
# Where git cannot tell, it prints nothing.
set -eu
cd "$(dirname "$0")/.."

# Sources that were unpacked inside another repository must not take its commit.
[ -e .git ] || exit 0
hash=$(git rev-parse HEAD 2>/dev/null) || exit 0
changes=$(git status --porcelain --untracked-files=normal)
printf '%.12s%s\n' "$hash" "${changes:++dirty}"
