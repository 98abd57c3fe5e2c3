#!/bin/sh
# The examples of structured grids. The ocean's checksum depends on neither ranks nor transport.
set -eu
run() { sh "${top_srcdir:?}/tests/support/mpirun.sh" "$@" </dev/null; }

picture=$(mktemp)
trap 'rm -f "$picture"' EXIT
expected=$(run 1 examples/tripolar_ocean --size 27 --picture "$picture")
echo "$expected" | grep -Ex 'checksum [0-9a-f]{16}'
[ "$(wc -c <"$picture")" -eq $((13 + 27 * 36 * 3)) ]

for transport in auto datatype packed shared; do
  for ranks in 1 2 3 4 6 7; do
    got=$(CROSSTIDE_TRANSPORT=$transport run "$ranks" examples/tripolar_ocean --size 27)
    echo "$ranks ranks, $transport: $got"
    [ "$got" = "$expected" ]
  done
done

run 6 examples/spectral_transpose
run 3 examples/named_grids
