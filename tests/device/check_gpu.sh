#!/bin/sh
# "make check-gpu": the suite on the machine's first NVIDIA GPU, which all ranks share.
set -eu
# shellcheck source=tests/device/common.sh
. "${top_srcdir:?}/tests/device/common.sh"
name=$(tests/device/gpu_name) || exit
echo "== on $name"
sh "$top_srcdir/tests/device/suite.sh"
run 1 bench/gpu/packing --verify
echo "All tests passed on $name."
