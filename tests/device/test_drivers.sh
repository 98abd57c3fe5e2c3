#!/bin/sh
# What only stand-ins can show: drivers that fail, a GPU-aware MPI, and AMD's runtime.
set -eu
# shellcheck source=tests/device/common.sh
. "${top_srcdir:?}/tests/device/common.sh"
use_stand_ins

echo "== the library needs no driver to load"
# Only what it names itself counts, as a GPU-aware MPI brings the driver along.
needed=$(objdump -p .libs/libcrosstide.so | grep NEEDED)
if echo "$needed" | grep -iE 'cuda|nvrtc|nvidia|hip|hsa'; then exit 1; fi

run 2 tests/device/driver_events
# An abandoned send keeps its communicator on purpose, so leaks are not counted there.
(unset TEST_LEAKS && export ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0" &&
  run 2 tests/device/driver_events abandon)

export TEST_PRELOAD="$stand_ins/libaware_mpi.so"
run 2 tests/device/amd
(export TEST_ROCM_5=1 && run 2/2 tests/device/amd)
export TEST_ONLY=a_long_message
(export CROSSTIDE_NVRTC=/no/such/libnvrtc.so && run 2 tests/device/calls)
unset TEST_ONLY
export TEST_CONTIGUOUS=1
(export CROSSTIDE_TRANSPORT=packed && run 3/2 tests/device/calls)
export TEST_DEVICE=1 TEST_ONLY=small_scenarios
run 2/2 tests/redist/test_random
