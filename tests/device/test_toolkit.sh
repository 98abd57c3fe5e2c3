#!/bin/sh
# Holds the library's declarations and the stand-in's against the CUDA toolkit's, and has its NVRTC
# compile the kernels. Skipped without a toolkit; CUDA_HOME says where that is.
set -eu
# shellcheck source=tests/device/common.sh
. "${top_srcdir:?}/tests/device/common.sh"
toolkit=${CUDA_HOME:-/usr/local/cuda}
nvrtc=$toolkit/lib64/libnvrtc.so
for file in "$toolkit/include/cuda.h" "$toolkit/include/nvrtc.h" "$nvrtc"; do
  [ -f "$file" ] || { echo "There is no $file" && exit 77; }
done
command -v "${CXX:=c++}" >/dev/null || { echo "There is no C++ compiler" && exit 77; }

constants=$(sed -n 's/^ *XTI_\([A-Z_]*\) = .*/CHECK_CONSTANT(\1)/p' \
  "$top_srcdir/src/device/cuda_api.h" | tr '\n' ' ')
[ -n "$constants" ]
"$CXX" -std=c++17 -fsyntax-only -I"$top_srcdir/src" -isystem "$toolkit/include" \
  -DCONSTANTS="$constants" "$top_srcdir/tests/device/declarations.cc"
# shellcheck disable=SC2086 # the compiler is split into words
$CC -fsyntax-only -DWITH_TOOLKIT -isystem "$toolkit/include" \
  "$top_srcdir/tests/device/cuda_client.c"

export LD_LIBRARY_PATH="$toolkit/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
use_stand_ins
export CROSSTIDE_NVRTC="$nvrtc"
run 1 tests/device/real_ptx
run 1 bench/gpu/packing --verify
