#!/bin/sh
# What the run report says of jobs whose calls and delays are known.
set -eu
out=$(mktemp)
trap 'rm -f "$out"' EXIT
export CROSSTIDE_REPORT=1 CROSSTIDE_TRANSPORT=auto
unset MPIR_CVAR_NUM_CLIQUES MPIR_CVAR_NOLOCAL

fail() { cat "$out"; echo "FAILED: $1"; exit 1; }
run() {
  sh "${top_srcdir:?}/tests/support/mpirun.sh" "$1" tests/tools/reported_job "$2" >"$out" 2>&1 \
    </dev/null || fail "$2"
}
# Runs of spaces count as one.
expect() { for line; do tr -s ' ' <"$out" | grep -Eq "$line" || fail "no line matches $line"; done; }
no_fallback() { ! grep -q 'fell back' "$out" || fail "$1 counts as a fallback"; }

run 4 kinds
expect '^\(halo 1\) 4 1 ' '^\(halo 2\) 4 2 ' '^\(tree gather 3\) 4 ' '^\(gather 4\) 4 4 0\.002 ' \
  '^\(scatter 5\) 4 5 ' '^\(transpose 6\) 4 6 ' '^\(mesh halo 7\) 4 1 ' '^whole process [1-9]'
[ "$(grep -c '^(' "$out")" -eq 14 ] || fail "not seven redists in each table"

run 4 components
expect '^\(halo 1\) on 0\.\.1 2 10 ' '^\(halo 1\) on 2\.\.3 2 1000 ' '^tracers on 0\.\.1 2 3 ' \
  '^tracers on 2\.\.3 2 5 ' '^\(gather 3\) on 0\.\.1 2 1 ' '^\(redist 1\) 4 7 '

# Errors call a redist what the report calls it, and do so without a report too.
lost='rank 3 never received 1 message that rank 2 sent on halo 2 \(ranks 2\.\.3\)$'
run 4 lost
expect "$lost" '^\(halo 2\) on 2\.\.3 1 1 '
(unset CROSSTIDE_REPORT && run 4 lost)
expect "$lost"

run 4 late
expect '^\(gather 1\) [0-9.]+ [0-9.]+ [0-9]+ rank 2 \(([5-9][0-9]|100)%\)$' \
  '^making maps ([2-9][0-9]{2}|[0-9]{4,})\.[0-9]+ ms on rank [013]$'

# The links of a ring into and out of rank 1 fall back, but not where MPI is asked for.
run 4 unshared
expect '^\(redist 1\) [0-9.]+ [0-9.]+ [24] ' '^[24] links within a node fell back'
if grep -q '^shared memory *0\.000' "$out"; then exit 0; fi # this system has none at all
expect '^2 links'
CROSSTIDE_TRANSPORT=packed run 4 unshared
no_fallback "the packed transport"
run 4/2 kinds
no_fallback "a link between nodes"
