#!/bin/sh
# bundle.sh ARCHIVE PROGRAM...: packs the programs of "make check-gpu" and "make bench-gpu" for a
# machine with a GPU, but no MPI, compiler or network. They come with MPICH's launcher, and with
# every shared library but the C and C++ libraries, which must be no older there than here. NVRTC
# needs that machine's own.
set -eu
# shellcheck source=tests/device/common.sh
. "${top_srcdir:?}/tests/device/common.sh"
archive=$1
shift

launcher=$(readlink -f "$(command -v "${MPIEXEC:?}")")
proxy=${launcher%/*}/hydra_pmi_proxy
if ! "$launcher" --version 2>&1 | grep -q HYDRA || [ ! -x "$proxy" ]; then
  echo "The bundle needs a build with MPICH, and $MPIEXEC is not its launcher." >&2
  exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bundle=$work/crosstide-gpu
mkdir -p "$bundle/bin" "$bundle/lib" "$bundle/tests/.libs" "$bundle/tests/support"

# add FILE PLACE: copies a program or a module, and the libraries that it needs.
add() {
  mkdir -p "$(dirname "$bundle/$2")"
  cp "$1" "$bundle/$2"
  LD_LIBRARY_PATH="$top_builddir/.libs:${LD_LIBRARY_PATH:-}" ldd "$1" |
    awk '$2 == "=>" { print $1, $3 }' |
    grep -vE '^lib(c|m|dl|rt|pthread|resolv|util|mvec|gcc_s|stdc\+\+)\.so' |
    while read -r name path; do [ -f "$bundle/lib/$name" ] || cp "$path" "$bundle/lib/$name"; done
}

add "$launcher" bin/mpiexec
add "$proxy" bin/hydra_pmi_proxy
add tests/.libs/libyield.so tests/.libs/libyield.so
for program; do
  # Where a program needs a library that is not installed, libtool leaves a script in its place.
  binary=${program%/*}/.libs/${program##*/}
  [ -f "$binary" ] || binary=$program
  add "$binary" "$program"
done
for script in support/mpirun.sh device/common.sh device/suite.sh device/check_gpu.sh; do
  cp "$top_srcdir/tests/$script" "$bundle/tests/$script"
done
cp "$top_srcdir/tests/device/run_bundle.sh" "$bundle/run"
chmod +x "$bundle/run"
tar -czf "$archive" -C "$work" crosstide-gpu
echo "Unpack $archive on the other machine, and start crosstide-gpu/run."
