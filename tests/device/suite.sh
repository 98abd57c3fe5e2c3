#!/bin/sh
# The tests that run both on a real GPU and on the stand-in, with whichever driver is found.
set -eu
# shellcheck source=tests/device/common.sh
. "${top_srcdir:?}/tests/device/common.sh"

# placed RANKS PROGRAM [TEST...]: a test of the host's exchanges, with its arrays placed at random.
placed() (
  ranks=$1 program=$2
  shift 2
  export TEST_DEVICE=1 TEST_WHOLE_JOB=1
  [ $# = 0 ] || export TEST_ONLY="$*"
  run "$ranks" "tests/$program"
)

run 3/2 tests/device/calls
run 2 tests/device/arithmetic
run 2 tests/device/meeting
run 3/2 tests/device/refusals
run 1 tests/device/sweep
[ ! -x tests/device/addresses ] || run 2 tests/device/addresses
placed 1 redist/test_random small_scenarios
placed 3/2 redist/test_random small_scenarios

# Three ranks on two nodes have messages to themselves, through shared memory and through MPI.
export CROSSTIDE_TRANSPORT=auto
placed 3/2 redist/test_random scenarios_of_many_chunks repeats_with_levels_fastest_or_slowest
placed 3/2 redist/test_convert
placed 4/2 context/test_accumulate every_kind_and_operator one_datatype_of_several_types
placed 3/2 op/test_environment operators seam_means
placed 5/2 array/test_array halos folds gathers_and_scatters transposes
placed 3/2 array/test_weights reverse_is_the_transpose operators_see_whole_means
placed 3/2 array/test_own_grids halos_of_several_fields
placed 3/2 mosaic/test_tiles cubed_sphere random_mosaics
placed 3/2 decomp/test_coupling random_pairs
placed 3/2 remap/test_remap
placed 3/2 remap/test_coupling
