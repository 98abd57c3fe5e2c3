#!/bin/sh
# The cubed sphere's checksum depends on neither ranks nor transport.
set -eu
run() { sh "${top_srcdir:?}/tests/support/mpirun.sh" "$@" </dev/null; }

picture=$(mktemp)
trap 'rm -f "$picture"' EXIT
expected=$(run 1 examples/cubed_sphere --size 7 --picture "$picture")
echo "$expected" | grep -Ex 'checksum [0-9a-f]{16}'
[ "$(wc -c <"$picture")" -eq $((13 + 28 * 21 * 3)) ]

for job in 2:datatype 4:packed 5:shared 6:auto 13:auto; do
  got=$(CROSSTIDE_TRANSPORT=${job#*:} run "${job%:*}" examples/cubed_sphere --size 7)
  echo "$job: $got"
  [ "$got" = "$expected" ]
done
