#!/usr/bin/env bash
# Usage: packaging/dist.sh DIR
#
# Writes a .deb and a tarball for each architecture into DIR, with SHA256SUMS. Both hold the same tree of bin and share.
# So that the bytes can be reproduced, every file has the commit's time, root as its owner and a fixed mode.
# The same bytes also take the same version of Go, and GNU tar and gzip.
set -euo pipefail
output=$(realpath -m -- "${1:?usage: $0 DIR}")
cd "$(dirname "${BASH_SOURCE[0]}")/.."

architectures=(amd64 arm64)
# nfpm is not in go.mod, where its many dependencies would be ours too.
nfpm=github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0

if [[ ! -e .git ]]; then
	echo "$0: packages are made from a git checkout, which gives them their commit and date" >&2
	exit 2
fi
export LC_ALL=C TZ=UTC
SOURCE_DATE_EPOCH=$(git log -1 --no-show-signature --format=%ct)
export SOURCE_DATE_EPOCH
umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/tree
mkdir "$work/made"

# The licences of Go and of the modules that are linked in ask to be passed on with the binary.
print_licences() {
	printf '==== Go ====\n\n'
	# Debian moves Go's own licence away. That of its x/sys module is the same text.
	cat "$(go list -m -f '{{.Dir}}' golang.org/x/sys)/LICENSE"
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/bench | sort -u |
		while read -r module version dir; do
			printf '\n==== %s %s ====\n\n' "$module" "$version"
			find "$dir" -maxdepth 1 -type f \( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -print0 |
				sort -z | xargs -0 -r cat
		done
}

# write_share BENCH writes all that is the same for every architecture.
write_share() {
	local share=$tree/share doc=$tree/share/doc/occubench
	mkdir -p "$doc" "$share"/{bash-completion/completions,zsh/vendor-completions,fish/vendor_completions.d}
	"$1" completion bash >"$share/bash-completion/completions/bench"
	"$1" completion zsh >"$share/zsh/vendor-completions/_bench"
	"$1" completion fish >"$share/fish/vendor_completions.d/bench.fish"
	"$1" help-pages --man "$share/man/man1"
	gzip -9n "$share"/man/man1/*.1
	git ls-files -z README.md CHANGELOG.md LICENSE docs examples ':!*.go' | xargs -0 cp --parents --no-preserve=mode -t "$doc"
	cp "$doc/LICENSE" "$doc/copyright" # where Debian looks for it
	print_licences >"$doc/THIRD-PARTY-LICENSES"
}

packaging/build.sh "$(go env GOHOSTARCH)" "$work/bench"
write_share "$work/bench"

# The date makes apt take a later commit of one release for an upgrade.
read -r _ _ release _ commit _ <<<"$("$work/bench" --version | tr -d ,)"
version=$release+$(date -d "@$SOURCE_DATE_EPOCH" +%Y%m%d%H%M%S).$commit

GOBIN=$work go install "$nfpm"
config=$PWD/packaging/nfpm.yaml
for arch in "${architectures[@]}"; do
	name=occubench_${version}_$arch
	packaging/build.sh "$arch" "$tree/bin/bench"
	find "$tree" -exec touch -d "@$SOURCE_DATE_EPOCH" {} +
	(cd "$tree" && ARCH=$arch VERSION=$version "$work/nfpm" package --config "$config" --target "$work/made/$name.deb" >/dev/null)
	tar -C "$tree" --format=gnu --sort=name --owner=0 --group=0 --numeric-owner --transform "s,^,$name/," -cf - bin share |
		gzip -n >"$work/made/$name.tar.gz"
done
(cd "$work/made" && sha256sum occubench_* >SHA256SUMS)

# Packages of an earlier commit go, so that dist/*_amd64.deb names one file.
mkdir -p "$output"
rm -f "$output"/occubench_*.{deb,tar.gz}
mv "$work"/made/* "$output"
cat "$output/SHA256SUMS"
