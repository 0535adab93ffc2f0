#!/bin/sh
# Builds OUT/FOLDER/NAME.ll: kernels that the reference corpus lacks, as a hold-out for the native engine.
# The rules below were fixed before anything was measured. Do not adjust them to a result.
# Needs Debian 12 with clang-15 and g++. The other packages are unpacked, not installed.
set -eu
export LC_ALL=C
mkdir -p "${1:?usage: $0 OUT}"
out=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 2' INT TERM
cd "$work"

apt-get -qq download darktable hashcat-data libamdhip64-dev libclblast1 librocprim-dev rocm-device-libs
for package in *.deb; do dpkg -x "$package" .; done
libs=$(dirname "$(find usr -name ocml.bc)")

# compile FOLDER/NAME FLAGS... writes optimized IR with the device libraries linked and no processor pinned.
compile() {
	file=$out/$1.ll
	shift
	clang-15 -O3 -S -emit-llvm -w --rocm-device-lib-path="$libs" "$@" -o built.ll
	# A few huge files would take most of the time of every run.
	if [ "$(wc -c <built.ll)" -gt 2000000 ]; then
		echo "left out, over 2 MB: $file" >&2
		return
	fi
	mkdir -p "$(dirname "$file")"
	sed -E '/^(; ModuleID|source_filename)/d; s/ "target-(cpu|features)"="[^"]*"//g' built.ll >"$file"
}

opencl() { compile "$@" -cl-std=CL1.2 -target amdgcn-amd-amdhsa -mcpu=gfx906; }

# darktable: every program that the reference corpus leaves out.
for name in basic blendop bspline colorspaces demosaic_ppg denoiseprofile extended guided_filter \
	liquify negadoctor rgbcurve soften; do
	opencl "darktable/$name" -cl-fast-relaxed-math -DAMD=1 "usr/share/darktable/kernels/$name.cl"
done

# hashcat: every 50th file of the hash modes that the reference corpus leaves out.
hashcat=usr/share/hashcat/OpenCL
# As for AMD's runtime. Otherwise every unused helper stays in the module.
sed -i 's/^#define DECLSPEC$/& inline static/' "$hashcat/inc_vendor.h"
seen='00000|00100|00500|00600|01400|01500|01700|03200|06000|06100|07400|10800|11700|12200|13100|14000|15400|17400|17600'
for source in $(printf '%s\n' "$hashcat"/m[0-9]*.cl | grep -Ev "/m($seen)" | awk 'NR % 50 == 0'); do
	opencl "hashcat/$(basename "$source" .cl)" "$source" -I. -DINCLUDE_PATH="$hashcat" \
		'-DXM2S(x)=#x' '-DM2S(x)=XM2S(x)' -DKERNEL_STATIC -D_unroll -DVECT_SIZE=1 \
		-DVENDOR_ID=64 -DDEVICE_TYPE=4 -DLOCAL_MEM_TYPE=1 -DFIXED_LOCAL_SIZE=64 \
		-DDGST_R0=0 -DDGST_R1=1 -DDGST_R2=2 -DDGST_R3=3 -DDGST_ELEM=4
done

# tight: every third of those at HIP's default launch bound, where registers run out.
mkdir -p "$out/tight"
printf '%s\n' "$out"/hashcat/*.ll | awk 'NR % 3 == 0' | while read -r file; do
	sed 's/\(flat-work-group-size"="1\),256/\1,1024/' "$file" >"$out/tight/${file##*/}"
done

# rocPRIM: algorithms with kernels of their own that the reference corpus leaves out.
while read -r algorithm arguments; do
	for type in int double; do
		cat >call.hip <<-END
			#include <rocprim/rocprim.hpp>
			void call(void *storage, size_t n, $type *a, unsigned *u) { rocprim::$algorithm(storage, n, $arguments); }
		END
		compile "rocprim/${algorithm}_$type" -std=c++17 --cuda-device-only --offload-arch=gfx906 \
			--rocm-path=usr -Iusr/include call.hip
	done
done <<END
adjacent_difference a, a, n
histogram_even a, n, u, n, a[0], a[1]
histogram_range a, n, u, n, a
inclusive_scan_by_key u, a, a, n
lower_bound a, a, u, n, n
merge a, a, a, n, n
segmented_inclusive_scan a, a, n, u, u
segmented_radix_sort_keys a, a, n, n, u, u
segmented_reduce a, a, n, u, u
END

# CLBlast, a project that the reference corpus lacks. Its library holds the OpenCL source as strings.
# clblast NAME FLAGS TEXT... joins the first strings that hold each TEXT, and builds them in three precisions.
clblast() {
	name=$1 flags=$2
	shift 2
	for text in '#define PRECISION' "$@"; do
		grep -azF -m1 "$text" usr/lib/*/libclblast.so.1 | tr -d '\0'
	done >blas.cl
	# Plain inline would leave a call to a function that is defined nowhere.
	for precision in 32 64 3232; do
		# shellcheck disable=SC2086 # a list of flags
		opencl "clblast/${name}_$precision" -DPRECISION=$precision -DUSE_INLINE_KEYWORD $flags \
			'-Dinline=static __attribute__((always_inline))' blas.cl
	done
}
gemm='-DKWG=16 -DKWI=2 -DMDIMC=16 -DNDIMC=16 -DMDIMA=16 -DNDIMB=16 -DVWM=2 -DVWN=2 -DSA=1 -DSB=1'
clblast gemm64 "$gemm -DMWG=64 -DNWG=64" 'void StoreResults(' 'void XgemmBody('
clblast gemm128 "$gemm -DMWG=128 -DNWG=128" 'void StoreResults(' 'void XgemmBody('
clblast gemm_direct '-DWGD=32 -DKWID=2 -DVWMD=2 -DVWND=2' 'void XgemmDirect('
clblast gemv '-DWPT1=4 -DWPT2=4 -DVW2=4 -DWPT3=8 -DVW3=4' 'void Xgemv('
clblast invert -DROUTINE_INVERT 'void InvertDiagonalBlock(' 'void TripleMatMul16Part1Lower('
