#!/bin/sh
# Real weights files, with the MPAS mesh on its parts. Skipped without the folder ../shared/data.
set -eu
data=${top_srcdir:?}/../shared/data
[ -f "$data/weights/ocn2wav_weights_consv.nc" ] || exit 77
[ -f "$data/mpas/oQU240.graph.info.part.16" ] || exit 77
cd "${top_builddir:?}"
TEST_DATA=1 sh "$top_srcdir/tests/support/mpirun.sh" 16/4 tests/remap/test_files </dev/null
