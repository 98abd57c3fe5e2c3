#!/bin/sh
# How jobs end: by the default handler, by a rank's death, and with the run report.
set -eu
out=$(mktemp)
trap 'rm -f "$out"' EXIT

run() { sh "${top_srcdir:?}/tests/support/mpirun.sh" "$1" tests/contract/ending "$2" >"$out" 2>&1 </dev/null; }
fail() { cat "$out"; echo "FAILED: $1"; exit 1; }
expect() { grep -Eq "$1" "$out" || fail "no line matches $1"; }
run_to_failure() {
  status=0
  run "$@" || status=$?
  case $status in 0 | 124) fail "$2 gave status $status" ;; esac
}

run_to_failure 1 early
expect '^xt_initialize: rank 0 called it before MPI_Init$'

run_to_failure 3 mistake
expect '^xt_redist_s_exchange1: rank 1 passed NULL for source array 1 of 1$'

# A segment has no name, so it is gone with the last process that maps it.
run_to_failure 3 killed
pids=$(sed -n 's/^pid //p' "$out")
[ "$(echo "$pids" | wc -l)" -eq 3 ] || fail "not all ranks started"
for pid in $pids; do
  tries=0
  while grep -qs crosstide- "/proc/$pid/maps"; do
    [ $((tries += 1)) -le 5 ] || fail "process $pid still maps a segment"
    sleep 1
  done
done
for file in /dev/shm/*crosstide*; do [ ! -e "$file" ] || fail "$file is left"; done

# Hangs end the job within 10 seconds.
TEST_TIMEOUT=20 run_to_failure 3 circle
expect 'is in a circle of 3 ranks.*rank 1 in xt_redist_s_exchange1 on redist "wind"'
TEST_TIMEOUT=20 run_to_failure 3 skipped
expect '^xt_xmap_dist_dir_new: rank [02] waits for rank 1, which has finalised without making'

run 3 unfinalised || fail "a run without xt_finalize"
expect '^crosstide: rank 2 never received 1 message that rank 1 sent on redist 1$'

# The twin is kept for good, since an answer could still come.
(unset TEST_LEAKS && export ASAN_OPTIONS=detect_leaks=0 && run 2 unanswered) ||
  fail "a run in which each rank made a redist that the other did not"
expect '^crosstide: rank 0 never made its side of a redist in which rank 1 has a message'

tests/contract/ending_other_mpi >"$out" 2>&1 || fail "a program with a symbol of another MPI"
expect '^crosstide: the library was built for (MPICH|Open MPI), but this program is linked with'

run 2 quiet || fail "a plain run"
! grep -qi crosstide "$out" || fail "a report that nobody asked for"

# Rank 1 waits 200 ms for rank 0. Redists of one name share a row, and so do late unnamed ones.
export CROSSTIDE_REPORT=1 CROSSTIDE_TRANSPORT=packed
run 2 report || fail "the report"
expect '^ocean halo +2 +7 +0\.112( +[0-9.]+){5} +[0-9]{3,}\.[0-9]+ +packed$'
expect '^remade +2 +4 +0\.064 '
expect '^\(redist 7\) +2 +1 +0\.016 '
expect '^\(later redists\) +2 +951 '
[ "$(grep -c '^Crosstide' "$out")" -eq 1 ] || fail "not one table"
