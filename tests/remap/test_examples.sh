#!/bin/sh
# The examples conserve their totals, and print the same on any ranks. The picture is current.
set -eu
cd "${top_builddir:?}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# run RANKS PROGRAM ARGUMENT...: the program prints the same on one rank and on RANKS, with two
# totals that are equal.
run() {
  ranks=$1
  shift
  sh "${top_srcdir:?}/tests/support/mpirun.sh" 1 "$@" </dev/null >"$work/one"
  sh "$top_srcdir/tests/support/mpirun.sh" "$ranks" "$@" </dev/null | diff "$work/one" -
  cat "$work/one"
  awk '/^sent/ { sent = $NF } /^conserved/ { kept = $NF } END { exit !(sent && sent == kept) }' \
    "$work/one"
}

# The picture is the README's. If the example has changed, "make picture" draws it again.
for ranks in 1 7; do
  for program in examples/cube_to_ocean/cube_to_ocean examples/cube_to_ocean/cube_to_ocean_fortran; do
    case $program in *_fortran) [ -x $program ] || continue ;; esac
    sh "${top_srcdir:?}/tests/support/mpirun.sh" $ranks $program "$work/picture.svg" </dev/null
  done
done
cmp "$work/picture.svg" "$top_srcdir/docs/cube_to_ocean.svg"

run 5 examples/remap
grep -q 'define HAVE_NETCDF' config.h && command -v ncgen >/dev/null || exit 0
ncgen -o "$work/map.nc" <<'END'
netcdf map {
dimensions: n_a = 3; n_b = 2; n_s = 4;
variables: int col(n_s); int row(n_s); double S(n_s);
data: col = 1, 2, 2, 3; row = 1, 1, 2, 2; S = 0.5, 0.5, 0.25, 0.75;
}
END
run 3 examples/remap "$work/map.nc"
[ -x examples/remap_fortran ] || exit 0
run 3 examples/remap_fortran "$work/map.nc"

# A file's grid_dims give the length of a row, unless they describe an unstructured grid.
write_cube_map() {
  ncgen -o "$work/cube.nc" <<END
netcdf cube {
dimensions: n_a = 24; n_b = 12; n_s = 5; src_grid_rank = 2; dst_grid_rank = 2;
variables: int col(n_s); int row(n_s); double S(n_s);
  int src_grid_dims(src_grid_rank); int dst_grid_dims(dst_grid_rank);
data: col = 1, 7, 14, 23, 24; row = 1, 1, 6, 12, 12; S = 0.5, 0.5, 1, 0.25, 0.75;
  src_grid_dims = 24, 1; dst_grid_dims = $1;
}
END
}
try_to_run() { sh "$top_srcdir/tests/support/mpirun.sh" "$@" </dev/null >"$work/out" 2>&1; }
write_cube_map '4, 3'
try_to_run 5 examples/remap_layouts "$work/cube.nc" 2 4 3 || { cat "$work/out" && exit 1; }
write_cube_map '3, 4'
if try_to_run 1 examples/remap_layouts "$work/cube.nc" 2 4 3; then exit 1; fi
grep 'destination grid with 4 points along x, but that of .*cube.nc has 3' "$work/out"
