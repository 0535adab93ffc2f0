#!/bin/sh
# Installs the system packages that are missing for the demo, the tests or CI.
# With nothing missing it prints nothing, and needs neither root nor a network.
# Tests of an absent LLVM version or browser are skipped, but CI fails unless it gets every package.
# The package postgresql also starts a system server, which `systemctl disable --now postgresql` turns off.
set -eu

case "$*" in
demo | test | ci) purpose=$1 ;;
*)
	echo "usage: $0 demo|test|ci" >&2
	exit 2
	;;
esac

# The demo's choice of LLVM versions, best first.
preferred="22 19 21 20 18 17 16 15"
tested="15 16 19 22"

say() { echo "install-deps: $*" >&2; }
have() { command -v "$1" >/dev/null 2>&1; }

contains() {
	case " $1 " in *" $2 "*) return 0 ;; esac
	return 1
}

have_postgres() {
	for initdb in /usr/lib/postgresql/*/bin/initdb; do
		[ -x "$initdb" ] && return 0
	done
	have initdb
}

# An llc without a suffix, as other distributions and source builds name it.
plain_llc_version() {
	about=$(llc --version 2>/dev/null) || return 0
	case $about in *amdgcn*) echo "$about" | sed -n 's/.*LLVM version \([0-9]*\).*/\1/p' ;; esac
}

# Sets what is absent: $required packages, $optional ones, and the number of $engines present.
survey() {
	required='' optional='' engines=0 absent=''
	have_postgres || required=" postgresql"

	plain=$(plain_llc_version)
	for v in $preferred; do
		if have "llc-$v" || [ "$v" = "$plain" ]; then
			engines=$((engines + 1))
		else
			absent="$absent llvm-$v"
		fi
	done
	[ "$purpose" != demo ] || return 0

	have xz || required="$required xz-utils"
	have diff || required="$required diffutils"
	have prlimit || required="$required util-linux"
	have git || required="$required git"
	if [ "$purpose" = test ]; then
		have chromium || optional="$optional chromium"
		have FileCheck-22 || optional="$optional llvm-22-tools"
		for v in $tested; do have "llc-$v" || optional="$optional llvm-$v"; done
		return 0
	fi

	for v in 14 $tested; do have "llc-$v" || required="$required llvm-$v"; done
	have FileCheck-22 || required="$required llvm-22-tools"
	have chromium || required="$required chromium"
	have docker-compose || required="$required docker-compose"
	have make || required="$required make"
}

# Sets $packages to the required ones and the LLVM versions worth adding. Reads only apt's local lists.
plan() {
	# shellcheck disable=SC2086 # a list of package names
	offered=$(LC_ALL=C apt-cache policy $optional $absent 2>/dev/null |
		awk '/^[^ ].*:$/ { name = substr($1, 1, length($1) - 1) }
			$1 == "Candidate:" && $2 != "(none)" { printf "%s ", name }')
	packages=$required
	for p in $optional; do
		if contains "$offered" "$p"; then packages="$packages $p"; fi
	done
	count=$engines
	for p in $absent; do
		if contains "$packages" "$p"; then count=$((count + 1)); fi
	done
	for p in $absent; do
		if [ "$count" -lt 2 ] && contains "$offered" "$p" && ! contains "$packages" "$p"; then
			packages="$packages $p" count=$((count + 1))
		fi
	done
}

# Container images come without package lists, and then apt seems to offer nothing.
have_lists() {
	# shellcheck disable=SC2016 # apt expands this itself
	[ -n "$(apt-get indextargets --format '$(FILENAME)' 'Created-By: Packages' 2>/dev/null)" ]
}

apt_get() {
	# sudo drops the caller's environment, so it is set on the other side.
	$sudo env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
		apt-get -q -o DPkg::Lock::Timeout=300 "$@" </dev/null >&2
}

can_work() { [ -z "$required" ] && [ "$engines" -gt 0 ]; }

# Further LLVM versions are welcome, but nothing stops for want of them.
give_up() {
	say "$1"
	survey
	if can_work; then
		say "carrying on with the LLVM versions that are installed"
		exit 0
	fi
	[ -z "$required" ] || say "still missing:$required"
	[ "$engines" -gt 0 ] || say "still missing: llc, from LLVM 15 to 22"
	say "see docs/install.md"
	exit 1
}

survey
if [ -z "$required$optional" ] && [ "$engines" -ge 2 ]; then exit 0; fi

if ! have apt-get; then
	can_work || give_up "cannot install anything: this system has no apt-get"
	exit 0
fi

plan
if [ -z "$packages" ] && can_work && have_lists; then exit 0; fi

sudo=''
if [ "$(id -u)" -ne 0 ]; then
	advice="as root, run: $0 $purpose"
	have sudo || give_up "packages are missing, and installing them takes root or sudo; $advice"
	sudo=sudo
fi

say "packages are missing; refreshing the package lists with ${sudo:+sudo }apt-get update"
[ -z "$sudo" ] || sudo true || give_up "sudo was refused; $advice"
# One broken source fails the update, though the others may have all that is needed.
apt_get update || say "apt-get update failed; using the lists as they are"

plan
if [ -n "$packages" ]; then
	say "installing with ${sudo:+sudo }apt-get:$packages"
	# shellcheck disable=SC2086 # a list of package names
	apt_get install -y --no-install-recommends --no-remove $packages || give_up "apt-get install failed"
fi

survey
can_work || give_up "apt-get did not provide everything"
