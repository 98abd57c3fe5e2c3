#!/bin/sh
# The library exports exactly what its headers declare, and those compile as C99, C11 and C++.
set -eu
cd "${top_srcdir:?}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

library=${top_builddir:?}/.libs/libcrosstide.so
if [ -f "$library" ]; then
  sh tests/support/declared.sh include/crosstide/weights_file.h >"$work/reader"
  sh tests/support/declared.sh include/yaxt.h include/crosstide/*.h |
    grep -vxFf "$work/reader" >"$work/declared"
  nm -D --defined-only "$library" | awk '$3 !~ /^_/ { print $3 }' | sort | diff "$work/declared" -
fi

# Loading a library must not turn on flush-to-zero, as the compilers' crtfastmath.o does.
if nm "$top_builddir"/.libs/libcrosstide*.so 2>/dev/null | grep set_fast_math; then exit 1; fi

# compile LANGUAGE STANDARD HEADER: a file that includes only that header.
compile() {
  echo "#include <${3#include/}>" |
    ${CC:-mpicc} -x "$1" -std="$2" -Wall -Wextra -Wpedantic -Werror \
      -Wno-unused-command-line-argument -DMPICH_SKIP_MPICXX -DOMPI_SKIP_MPICXX -Iinclude \
      -fsyntax-only -
}
for header in include/*.h include/crosstide/*.h; do compile c c99 "$header"; done
compile c c11 yaxt.h
if echo | ${CC:-mpicc} -x c++ -E - >/dev/null 2>&1; then compile c++ c++11 yaxt.h; fi
