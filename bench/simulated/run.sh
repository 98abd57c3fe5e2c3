#!/bin/sh
# run.sh PROGRAM "RANKS..." [JOB...]: runs the benchmark on a simulated cluster of each size.
#
# A node has 4 ranks and one full-duplex link of 25 GB/s to a switch that never blocks, with 1.5 us
# from node to node. Its own ranks reach each other at 10 GB/s a message, in 0.3 us. A send or a
# receive takes 0.2 us of the core, and messages of 16 KiB or more wait for their receive. Code
# between MPI calls takes CPU time as clock.c says; for that a node has a second, boundless speed.
# RANKS_PER_NODE and LINK_GB_PER_S in the environment change the node.
set -eu
program=$1
sizes=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
per_node=${RANKS_PER_NODE:-4}

printf '%-20s %32s %6s %21s %21s\n' '' 'exchange, us' '' 'of which copying' 'set-up, ms'
printf '%-14s %5s %10s %10s %10s %6s %10s %10s %10s %10s\n' job ranks Crosstide Isend Alltoallv \
  ratio Crosstide Isend Crosstide 'by hand'
for ranks in $sizes; do
  last=$(((ranks - 1) / per_node))
  cat >"$work/cluster.xml" <<END
<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-$last" speed="1Gf,1Ef" core="$per_node"
           bw="${LINK_GB_PER_S:-25}GBps" lat="0.75us" sharing_policy="SPLITDUPLEX"
           loopback_bw="10GBps" loopback_lat="0.3us"/>
</platform>
END
  seq -f "node%g:$per_node" 0 "$last" >"$work/hosts"
  # Events under 0.1 us apart are merged, as each shares out the links anew among all messages.
  # SimGrid's ranks are one process, in which the shared-memory transport cannot run.
  CROSSTIDE_TRANSPORT=packed "${SMPIRUN:-smpirun}" -np "$ranks" -platform "$work/cluster.xml" \
    -hostfile "$work/hosts" --cfg=smpi/tmpdir:"$work" --log=root.thresh:error \
    --cfg=network/model:CM02 --cfg=network/crosstraffic:0 --cfg=network/TCP-gamma:0 \
    --cfg=surf/precision:1e-7 --cfg=smpi/host-speed:1Gf --cfg=smpi/cpu-threshold:2e-6 \
    --cfg=smpi/send-is-detached-thresh:16384 --cfg=smpi/async-small-thresh:16384 \
    --cfg=smpi/os:0:2e-7:0 --cfg=smpi/ois:0:2e-7:0 --cfg=smpi/or:0:2e-7:0 \
    --cfg=smpi/test:0 --cfg=smpi/iprobe:0 --cfg=smpi/wtime:0 \
    --cfg=smpi/coll-selector:mpich \
    --cfg=contexts/stack-size:512 "$program" "$@"
done
