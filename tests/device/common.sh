# shellcheck shell=sh
# What the scripts of this folder share. They work in the build folder.
cd "${top_builddir:?}" || exit
stand_ins=$top_builddir/tests/device/stand_in/.libs

# run RANKS[/NODES] PROGRAM [ARGUMENT...]
run() {
  echo "== $2 on $1"
  sh "${top_srcdir:?}/tests/support/mpirun.sh" "$@" </dev/null
}

use_stand_ins() {
  export LD_LIBRARY_PATH="$stand_ins${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
  unset CROSSTIDE_NVRTC CROSSTIDE_GPU_AWARE_MPI
}
