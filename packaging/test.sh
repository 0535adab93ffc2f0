#!/usr/bin/env bash
# Usage: packaging/test.sh DIR
#
# Tests what dist.sh wrote into DIR, without installing it. Under root, the demo is run as the user nobody.
set -euo pipefail
dist=$(realpath -- "${1:?usage: $0 DIR}")
cd "$(dirname "${BASH_SOURCE[0]}")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
trap 'echo "$0:$LINENO: failed: $BASH_COMMAND" >&2' ERR

echo "The checksums hold, and each package has the files of its tarball."
(cd "$dist" && sha256sum --check --quiet SHA256SUMS)
for arch in amd64 arm64; do
	mkdir -p "$work/$arch/tarball"
	dpkg-deb --extract "$dist"/*_$arch.deb "$work/$arch"
	tar -C "$work/$arch/tarball" --strip-components=1 -xf "$dist"/*_$arch.tar.gz
	diff -r "$work/$arch/usr" "$work/$arch/tarball"
	test "$(dpkg-deb --field "$dist"/*_$arch.deb Architecture)" = $arch
	go version -m "$work/$arch/usr/bin/bench" | grep "GOARCH=$arch" >/dev/null
done
usr=$work/$(go env GOHOSTARCH)/usr
test -s "$usr/share/man/man1/bench-run.1.gz"
bash -n "$usr/share/bash-completion/completions/bench"

echo "The package names this commit."
"$usr/bin/bench" --version | grep -F ", commit $(scripts/commit.sh), schema "

echo "A copy of the checkout, with other times and modes, gives the same bytes."
(
	umask 077
	git clone --quiet --no-checkout . "$work/copy"
	git -C "$work/copy" reset --quiet "$(git rev-parse HEAD)"
	git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$work/copy"
	TZ=Asia/Tokyo "$work/copy/packaging/dist.sh" "$work/again" | diff "$dist/SHA256SUMS" -
)

echo "The demo runs outside the checkout, for a user who is not root."
mkdir "$work/home"
cd "$work/home"
as_user=()
if ((EUID == 0)); then
	chown nobody .
	as_user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi
"${as_user[@]}" env -i HOME="$PWD" PATH="$usr/bin:/usr/local/bin:/usr/bin:/bin" bench demo | grep Verdict
