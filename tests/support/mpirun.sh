#!/bin/sh
# mpirun.sh RANKS[/NODES] PROGRAM [ARGUMENT...]: runs an MPI job with more ranks than cores.
# NODES is the number of nodes that MPICH pretends to have; Open MPI ignores it.
# With TEST_LEAKS=1, a program that leaks an MPI object fails. TEST_PRELOAD is one more module.
set -eu
ranks=${1%/*}
case $1 in */*) export MPIR_CVAR_NUM_CLIQUES="${1#*/}" ;; esac
shift
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_btl="${OMPI_MCA_btl:-^tcp}" # one machine needs no network, and may have none
export OMP_WAIT_POLICY=passive
export ASAN_OPTIONS="verify_asan_link_order=0:${ASAN_OPTIONS:-}"
modules=${top_builddir:-$PWD}/tests/.libs
preloads=$modules/libyield.so${TEST_PRELOAD:+:$TEST_PRELOAD}${TEST_LEAKS:+:$modules/libleaks.so}
exec timeout "${TEST_TIMEOUT:-300}" "${MPIEXEC:-mpiexec}" -n "$ranks" env LD_PRELOAD="$preloads" "$@"
