#!/bin/sh
# Each measurement is a job of its own, since MPI and malloc would reuse what an earlier one left.
set -eu

# measure RANKS[/NODES] TRANSPORT large|small
measure() {
  echo "== $*"
  CROSSTIDE_TRANSPORT=$2 TEST_ONLY=$3_messages_share_their_buffers \
    sh "${top_srcdir:?}/tests/support/mpirun.sh" "$1" "${top_builddir:?}/tests/shm/halos" </dev/null
}

measure 9 shared large
measure 9 shared small
measure 9/3 auto large
measure 9 packed small
# MPI itself keeps a datatype for each message, which with 8 peers would pass the limit.
measure 4 datatype small
