#!/bin/sh
# Runs Crosstide's tests or its benchmark on this machine's GPU, with the MPI in this folder.
#
#     run check        as "make check-gpu"
#     run bench        as "make bench-gpu"
#     run COMMAND...   anything else, in this folder and with its MPI
#
# The machine provides NVIDIA's driver and NVRTC. CUDA_HOME says where the toolkit is.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
export top_srcdir="$here" top_builddir="$here" MPIEXEC="$here/bin/mpiexec" HYDRA_LAUNCHER=fork
export PATH="$here/bin:$PATH"
toolkit=${CUDA_HOME:-/usr/local/cuda}
export LD_LIBRARY_PATH="$here/lib:${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$toolkit/lib64"
# One machine needs no network, and these two ways work in any container.
export UCX_TLS="${UCX_TLS:-self,posix}" UCX_POSIX_USE_PROC_LINK="${UCX_POSIX_USE_PROC_LINK:-n}"
cd "$here"
case ${1:-} in
"") sed -n '2,8s/^# \{0,1\}//p' run >&2 && exit 2 ;;
check) exec sh tests/device/check_gpu.sh ;;
bench) exec "$MPIEXEC" -n 1 bench/gpu/packing ;;
*) exec "$@" ;;
esac
