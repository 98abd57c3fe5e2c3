#!/bin/sh
# The coupled example in both languages, and the program of docs/fortran.md.
set -eu
cd "${top_builddir:?}"

# expect RANKS PROGRAM TEXT...: the program succeeds, and prints each text.
expect() {
  output=$(sh "${top_srcdir:?}/tests/support/mpirun.sh" "$1" "examples/$2" </dev/null)
  echo "$output"
  shift 2
  for text; do echo "$output" | grep -qF "$text"; done
}

expect 3 coupled '4 fields, 1.35 MB' '3 fields, 1.01 MB' '0 wrong values'
[ -x examples/coupled_fortran ] || exit 0
expect 3 coupled_fortran '4 fields, 1.35 MB' '3 fields, 1.01 MB' '0 wrong values'
# 48 ghosts lie south of the grid and 76 around the land. 48 lie north of it, and each of the 2
# poles is in two blocks' arrays.
for ranks in 1 5; do
  expect $ranks ice_halo '16 blocks: 124 ghosts face land, 52 velocities turned, 0 values missed'
done
for ranks in 1 5; do expect $ranks icon_halo 'cells and edges have 0 wrong values'; done
# The land has 16 by 8 points on 3 levels.
for ranks in 2 5; do
  expect $ranks output_servers_fortran 'have 384 missing and 0 wrong values'
done
# Of the 4^10 walks of ten steps, 252 * 210 end one step back in both x and y.
for ranks in 1 4; do expect $ranks smoothing 'total 1.000000, far corner 0.050468'; done

# The manual's test runs the other recipes on 4 ranks, which make no cubed sphere of FV3's kind.
run() { expect "$1" "${2#examples/}" 'all values are right'; }
run 6 examples/recipes/fv3
run 12 examples/recipes/fv3
run 2 examples/recipes/oasis
run 5 examples/recipes/oasis
run 1 examples/recipes/ocean
run 6 examples/recipes/ocean
