#!/bin/sh
# The stand-in catches each kind of mistake that the other tests rely on it to catch.
set -eu
# shellcheck source=tests/device/common.sh
. "${top_srcdir:?}/tests/device/common.sh"
use_stand_ins

# expect MISTAKE PATTERN
expect() {
  output=$(tests/device/misuse "$1" 2>&1 && echo "status 0" || echo "status $?")
  echo "$1: $output"
  echo "$output" | tr '\n' ' ' | grep -qE "$2"
}

expect none 'the kernel has run status 0'
expect haste 'the kernel has not run'
expect touch 'status 139|SEGV'
expect context 'cuLaunchKernel.* failed with error 201'
expect leak 'ends with a live allocation'
for mistake in overrun pageable free; do expect $mistake "outside the device's memory"; done
expect misalignment 'not aligned'
expect race 'which another thread writes'

echo "== nothing that needs a real GPU passes on the stand-in"
if bench/gpu/packing || sh "$top_srcdir/tests/device/check_gpu.sh"; then exit 1; fi
