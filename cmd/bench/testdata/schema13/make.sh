#!/bin/bash
# Usage: make.sh RELEASED-BENCH
#
# Has the release with schema 13 fill a database, and writes three files beside this script:
# database.sql.gz, a dump of it; backup.dump, the release's own backup; and answers.txtar.gz, what it says about it.
# It needs llc-19, llc-22, git, jq and PostgreSQL 15. Paths end up in the dump, so it works in /tmp/fixture.
set -euo pipefail
released=$(realpath "$1")
output=$(dirname "$(realpath "$0")")
work=/tmp/fixture
mkdir $work
trap 'rm -rf $work' EXIT
cd $work
unset "${!BENCH_@}" "${!GITHUB_@}"
export BENCH_HOME=$work/home GITHUB_ACTOR=author GIT_CONFIG_GLOBAL=$work/gitconfig PGTZ=UTC
git config --global user.name author
git config --global user.email author@example.invalid

# expect STATUS ARGS... runs the release.
expect() {
	local want=$1 got=0
	shift
	"$released" "$@" >$work/log 2>&1 || got=$?
	if [ $got != "$want" ]; then
		echo "bench $* exits $got, not $want:" >&2
		cat $work/log >&2
		exit 1
	fi
}
bench() { expect 0 "$@"; }
sql() { bench db psql -X -v ON_ERROR_STOP=1 -c "$1"; }
project() { mkdir $work/"$1" && cd $work/"$1"; }

# import SERIES N [FUNCTION=FIGURES]... stores the run SERIES-N of 24 functions, f1 to f24, a file for each.
# FIGURES is status,occupancy,vgpr_spills,input_hash. $size is added to all code sizes; $functions cuts the list short.
day=0
import() {
	local series=$1 name=$1-$2 i figures change
	shift 2
	echo target,file,function,code_bytes,status,occupancy,vgpr_spills,input_hash >run.csv
	for i in $(seq "${functions:-24}"); do
		figures=ok,8,0,input$i
		for change; do
			if [ "${change%=*}" = "f$i" ]; then figures=${change#*=}; fi
		done
		echo "gfx906,f$i.ll,f$i,$((1000 + i + ${size:-0})),$figures" >>run.csv
	done
	day=$((day + 1))
	local place=(--series "$series" --revision "$name")
	if [ "$series" = alone ]; then place=(); fi
	bench import run.csv --name "$name" --date "$(date -I -d "2024-01-01 + $day days")" "${place[@]}"
}

project imports
# Regressions in every state. Of the acceptances, that of f2 lapses, and its second loss is open.
import life 1
import life 2 f1=ok,6,0,input1 f2=ok,4,0,input2 f3=crashed,,,input3 f4=ok,8,5,input4 f5=ok,7,0,input5 f24=ok,2,0,input24
bench accept life-1 life-2 --function 'f[123]' --reason 'a fix for a miscompile'
functions=23 import life 3 f1=ok,6,0,input1 f3=crashed,,,input3 f4=ok,8,5,input4 f5=ok,7,0,edited5
functions=23 import life 4 f1=ok,6,0,input1 f2=ok,4,0,input2 f3=crashed,,,input3 f4=ok,8,3,input4 f5=ok,7,0,edited5

import shift 1
size=50 import shift 2
bench accept shift-1 shift-2 --reason 'a longer prologue'
size=100 import shift 3

# The release takes a file that was cut short for the removal of f20, and so ends its regression.
import cut 1
import cut 2 f20=ok,4,0,input20
functions=3 import cut 3

# Outside a series. One function has no hash in the head, and one has none at all.
import alone 1 f3=ok,8,0,
import alone 2 f1=ok,6,0,input1 f2=ok,6,0, f3=ok,6,0,
bench accept alone-1 alone-2 --reason 'an experiment'
import alone 3 f1=ok,6,0,input1 f2=ok,6,0, f3=ok,6,0,
import alone 4 f1=ok,4,0,input1

# Under the default rules, the spills of f1 and the waves of f2 would be regressions, and the code sizes would not.
project gated
cat >bench.toml <<'END'
[gates.function]
vgpr_spills = 4
code_bytes = 1
[gates.shift]
code_bytes = "off"
[[ignore]]
function = "f2"
reason = "known to be unstable"
END
import gated 1
size=2 import gated 2 f1=ok,8,3,input1 f2=ok,4,0,input2 f3=ok,8,9,input3

# Kernels that need scratch at -O0 alone.
mkdir $work/first $work/second
for kernel in first/add first/sub second/mul; do
	cat >$work/$kernel.ll <<END
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @${kernel#*/}(ptr addrspace(1) %out, i32 %n) {
  %slot = alloca i32, addrspace(5)
  store i32 %n, ptr addrspace(5) %slot
  %value = load i32, ptr addrspace(5) %slot
  %result = ${kernel#*/} i32 %value, 3
  store i32 %result, ptr addrspace(1) %out
  ret void
}
END
done
corpora='
corpora.first = { path = "../first", targets = ["gfx906"] }
corpora.second = { path = "../second", targets = ["gfx90a"] }'

project corpora
echo "$corpora" >bench.toml
cat >wrapper <<'END'
#!/bin/sh
case "$*" in *gfx90a*) [ -e hang ] && touch hanging && exec sleep 60 ;; esac
exec llc-22 $(cat flags) "$@"
END
chmod +x wrapper

# between_corpora ARGS... leaves what a command does that is killed after its first corpus.
between_corpora() {
	sql "ALTER TABLE runs ADD CONSTRAINT stop CHECK (corpus <> 'second') NOT VALID"
	expect 2 "$@"
	sql "ALTER TABLE runs DROP CONSTRAINT stop"
}

# interrupted ARGS... stops a command while the wrapper has the second corpus.
interrupted() {
	touch hang
	"$released" "$@" >$work/log 2>&1 &
	timeout 60 sh -c 'until [ -e hanging ]; do sleep 0.1; done'
	kill -TERM $!
	wait $! || true
	rm hang hanging
}

bench run --engine llc-19 --name plain-base
bench run --engine 'llc-22 -O0' --name plain-worse
bench run --engine llc-22 --name plain-again
between_corpora run --engine llc-22 --name plain-again
between_corpora run --engine llc-22 --name plain-half

echo -O0 >flags
bench run --engine ./wrapper --name wrapped-twice
between_corpora run --engine ./wrapper --name wrapped-retried
echo >flags
bench run --engine ./wrapper --name wrapped-twice
bench run --engine ./wrapper --name wrapped-retried
# The release joins the first corpus of the bad build to the second of the good one.
bench run --engine ./wrapper --name wrapped-mixed
echo -O0 >flags
between_corpora run --engine ./wrapper --name wrapped-mixed
echo >flags
interrupted run --engine ./wrapper --name wrapped-resumed --cache-key resumed
bench run --engine ./wrapper --name wrapped-resumed --cache-key resumed
interrupted run --engine ./wrapper --name interrupted

# commit SUBJECT FLAGS makes a revision of an engine that is llc with those flags.
commit() {
	day=$((day + 1))
	echo "$2" >repo/flags
	git -C repo add flags
	local date="$(date -I -d "2024-01-01 + $day days")T12:00:00Z"
	GIT_AUTHOR_DATE=$date GIT_COMMITTER_DATE=$date git -C repo commit -q --allow-empty -m "$1"
}

# Runs labelled by git, and pull requests: 7 is squashed into the branch, and 8 stays open.
project pulls
git init -q -b main repo
measure() { bench run ../first --engine "llc-22 $(cat repo/flags)" --target gfx906 --series main --repo repo "$@"; }
commit Start ''
measure --name main-1
git -C repo checkout -q -b seven
commit 'Optimise less' -O0
measure --name pr-7 --pr 7
bench accept pr-7 --function add --reason 'easier to debug'
git -C repo checkout -q -b eight main
commit 'Never to be merged' '-O0 -verify-machineinstrs'
measure --name pr-8 --pr 8
bench accept pr-8 --function sub --reason 'only a trial'
git -C repo checkout -q main
commit 'Reword a comment' ''
measure --name main-2
commit 'Optimise less (#7)' -O0
measure --name main-3
echo >repo/flags
measure --name dirty

# A nightly with a release, a commit that does not build, and a night that a force-push strands.
project nightly
git init -q -b main repo
cat >bench.toml <<END
$corpora
[engines.llvm]
repo = "repo"
command = "build/llc"
release = "v1"
build = '''
if grep -q broken flags; then exit 1; fi
mkdir -p build
printf '#!/bin/sh\nexec llc-22 %s "\$@"\n' "\$(cat flags)" >build/llc
chmod +x build/llc
'''
END
commit Release ''
git -C repo tag v1
commit 'After the release' ''
bench nightly
commit 'To be dropped' -O0
expect 1 nightly
git -C repo reset -q --hard HEAD~
commit 'Break the build' broken
expect 2 nightly
commit 'Mend the build' ''
bench nightly
commit 'Optimise less' -O0
expect 1 nightly
last_night=nightly-llvm-$(git -C repo rev-parse --short=12 HEAD)

cd $work
sql 'CREATE ROLE web LOGIN; CREATE ROLE ci LOGIN'
bench db grant --reader web --pull-request ci

query() { "$released" db psql -X "$@"; }
section() { echo "-- $* --"; }
{
	for view in $(query -Atc "SELECT viewname FROM pg_views WHERE viewname LIKE 'v\_%' ORDER BY 1"); do
		section view "$view"
		query --csv -c "SELECT * FROM $view"
	done
	section runs
	"$released" runs --format csv
	for id in $(query -Atc 'SELECT run_id FROM v_runs WHERE ok > 0 ORDER BY 1'); do
		section show "id:$id"
		"$released" show "id:$id" --format csv 2>/dev/null
	done
	while read -r runs; do
		section compare "$runs"
		status=0
		"$released" compare $runs --format json >report.json 2>/dev/null || status=$?
		echo "exit $status"
		jq -r '(.corpora // [.])[] | select(.base) | "\(.base.id) \(.head.id) \(.verdict)"' report.json
	done <<END
life-2
life-3
life-4
life-1 life-4
shift-2
shift-3
cut-2
cut-3
alone-1 alone-2
alone-1 alone-3
alone-1 alone-4
plain-base plain-worse
plain-base plain-again
plain-base plain-half
plain-base wrapped-twice
plain-base wrapped-retried
plain-base wrapped-mixed
plain-base wrapped-resumed
plain-base interrupted
pr-7
pr-8
main-2
main-3
dirty
$last_night
llvm@v1 $last_night
END
} | gzip -9n >"$output/answers.txtar.gz"

# The server is up only while the release runs, so psql starts pg_dump. Without COPY and psql's own commands, any client can load the dump.
query -c "\\! pg_dump -h $BENCH_HOME/postgres -U bench --rows-per-insert=100 postgres" | grep -v '^\\\(un\)\?restrict ' | gzip -9n >"$output/database.sql.gz"

bench db backup backup.dump
install -m 644 backup.dump "$output/backup.dump"
