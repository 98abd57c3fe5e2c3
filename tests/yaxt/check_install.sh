#!/bin/sh
# check_install.sh TARBALL: installs from the tarball, and from a clone if this is a git checkout,
# and then builds and runs clients through pkg-config, CMake and the prefix that stands in for YAXT.
# shellcheck disable=SC2046,SC2086 # compilers and flags are lists of words
set -eu
: "${top_srcdir:?}" "${CC:?}" "${FC:?}" "${MAKE:=make}"
tarball=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" && echo "failed: $*" && exit 1; }; }

# client COMPILER ARGUMENT...: builds a program and runs it on two ranks.
client() {
  quietly "$@" -o client
  run ./client
}
run() { quietly sh "$top_srcdir/tests/support/mpirun.sh" 2 "$1"; }

# check NAME: for the sources in the folder of that name.
check() {
  source=$work/$1 prefix=$work/$1-prefix
  cd "$source"
  quietly ./configure --enable-fortran --enable-static --disable-dependency-tracking \
    --prefix="$prefix" CC="$CC" FC="$FC" CFLAGS=-O0 FCFLAGS=-O0
  quietly "$MAKE" install DESTDIR="$work/stage"
  cp -a "$work/stage$prefix" "$prefix"
  quietly "$MAKE" uninstall DESTDIR="$work/stage"
  [ -z "$(find "$work/stage" ! -type d | tee /dev/stderr)" ]
  [ -z "$(find "$prefix/include" "$prefix/lib" -name '*yaxt*' ! -path '*/lib/crosstide/*' | tee /dev/stderr)" ]

  sh tests/support/test_manual.sh "$prefix/share/doc/crosstide"

  mkdir "$work/$1-clients"
  cp examples/coupled.c examples/coupled_fortran.f90 tests/yaxt/client/* tests/fortran/checks.f90 \
    tests/fortran/test_yaxt.f90 examples/remap_fortran.f90 "$work/$1-clients"
  cd "$work/$1-clients"
  rm -rf "$source"
  export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
  yaxt=$(pkg-config --variable=yaxt_prefix crosstide)
  PKG_CONFIG_PATH=$PKG_CONFIG_PATH:$yaxt/lib/pkgconfig

  client $CC coupled.c $(pkg-config --cflags --libs crosstide)
  if ldd client | grep fortran; then exit 1; fi
  client $FC coupled_fortran.f90 $(pkg-config --cflags --libs crosstide-fortran)
  if pkg-config --exists crosstide-netcdf; then
    quietly $FC remap_fortran.f90 $(pkg-config --cflags --libs crosstide-netcdf-fortran) -o client
  fi
  client $CC yaxt_client.c $(pkg-config --cflags --libs yaxt_c)
  client $FC checks.f90 test_yaxt.f90 $(pkg-config --cflags --libs yaxt)
  client $CC yaxt_client.c -I"$yaxt/include" -L"$yaxt/lib" -Wl,-rpath,"$yaxt/lib" -lyaxt_c
  client $FC checks.f90 test_yaxt.f90 -I"$yaxt/include" "$yaxt/lib/libyaxt.a" "$yaxt/lib/libyaxt_c.a" \
    $(sed -n 's/^Libs.private://p' "$yaxt/lib/pkgconfig/yaxt.pc")
  quietly env -u CC -u FC cmake -B cmake -DCMAKE_PREFIX_PATH="$prefix"
  quietly cmake --build cmake
  run cmake/coupled
  run cmake/coupled_fortran
  echo "PASS: install from the $1"
}

mkdir "$work/tarball"
tar -xzf "$tarball" -C "$work/tarball" --strip-components=1
check tarball
[ -e "$top_srcdir/.git" ] || exit 0
git clone -q "file://$top_srcdir" "$work/clone"
quietly autoreconf -i "$work/clone"
check clone
