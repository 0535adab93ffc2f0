#!/bin/sh
# Compiles src/*.cl to kernels/*.ll. It takes clang 15 because an llc reads older IR but not newer.
# Then it freezes them with llc 22 as frozen/*.mir.gz, and builds some before and after an edit as built/*/*.s.gz.
set -eu
cd "$(dirname "$0")"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for source in src/*.cl; do
	name=$(basename "$source" .cl)
	clang-15 --target=amdgcn-amd-amdhsa -nogpulib -cl-std=CL1.2 -cl-no-stdinc -O3 -Wall -Werror \
		-fno-strict-aliasing -fno-slp-vectorize -fdiscard-value-names \
		-Xclang -opaque-pointers -S -emit-llvm -o "$work/raw" "$source"
	# A processor named in the IR would override llc's -mcpu. The rest is only bulk.
	sed -E \
		-e 's/ "target-(cpu|features)"="[^"]*"//g' \
		-e 's/ !kernel_arg_[a-z_]+ ![0-9]+//g' \
		-e 's/ *;.*//' \
		-e '/^(source_filename|!llvm\.ident|!opencl\.)/d' \
		"$work/raw" >"$work/stripped"
	# Reading it back drops the metadata that nothing refers to any more.
	opt-15 -S -o "$work/raw" <"$work/stripped"
	{
		echo "; Generated from $name.cl by go generate. Do not edit."
		sed -E -e 's/ *;.*//' -e '/^(source_filename|$)/d' "$work/raw"
	} >"$work/$name.ll"
done

rm -f kernels/*.ll
mv "$work"/*.ll kernels/

go run ../../cmd/bench lower kernels --engine llc-22 --target gfx906 -o "$work/frozen"
gzip -9n "$work"/frozen/*.mir
rm -f frozen/*.mir.gz
mv "$work"/frozen/*.mir.gz frozen/

# The edit asks for eight waves of the factorizations, which they pay for with spills.
rm -rf built
mkdir -p built/before built/after
assemble() { llc-22 -mcpu=gfx942 -o - | gzip -9n >"built/$1.s.gz"; }
sed -E 's/ "amdgpu-waves-per-eu"="[^"]*"//' kernels/cholesky.ll | assemble before/cholesky
assemble after/cholesky <kernels/cholesky.ll
assemble before/sgemm <kernels/sgemm.ll
assemble after/sgemm <kernels/sgemm.ll
