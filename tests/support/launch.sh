#!/bin/sh
# Runs a test program once for each word of the "RANKS:" line in its source, such as "RANKS: 8 8/3".
set -eu
for source in "${top_srcdir:?}/$1.c" "$top_srcdir/$1.f90"; do
  [ -f "$source" ] && break
done
runs=$(sed -n 's|.*RANKS: *\([0-9/ ]*[0-9]\).*|\1|p' "$source")
for run in ${runs:-1}; do
  echo "== $1 on $run"
  sh "$top_srcdir/tests/support/mpirun.sh" "$run" "$@" </dev/null
done
