#!/bin/sh
# The tests on real models' grids and decompositions. Skipped without the folder ../shared/data.
set -eu
data=${top_srcdir:?}/../shared/data
graph=$data/mpas/oQU240.graph.info
for file in "$data/cice/global_gx1.kmt" "$graph" "$graph.part.16" "$data"/e3sm/*_51[46].dat; do
  [ -f "$file" ] || exit 77
done
cd "${top_builddir:?}"

for program in tests/array/test_array tests/array/test_own_grids tests/mesh/test_mesh tests/mesh/test_layers; do
  TEST_DATA=1 sh "$top_srcdir/tests/support/launch.sh" $program
done

# replay TEXT ARGUMENT...: crosstide-replay must print that text, and find all values right.
replay() {
  text=$1
  shift
  output=$(sh "$top_srcdir/tests/support/mpirun.sh" 4 tools/crosstide-replay "$@" </dev/null)
  echo "$output" | grep "$text"
  echo "$output" | grep 'values are right'
}
replay '866 points' "$data"/e3sm/*_514.dat "$data"/e3sm/*_516.dat
replay '7,153 cells' --depth 3 "$graph" "$graph.part.16"
