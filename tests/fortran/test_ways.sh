#!/bin/sh
# Every procedure that takes an array, on each way of writing one in ways/ways.txt, at -O0 and -O2.
set -eu
[ -x "${top_builddir:?}/tests/fortran/ways_O0" ] || exit 77
for level in O0 O2; do
  sh "${top_srcdir:?}/tests/support/mpirun.sh" 2 "$top_builddir/tests/fortran/ways_$level" </dev/null
done
