#!/bin/sh
# The library exports exactly what its headers declare, and those compile as C99, C11 and C++.
set -eu
cd "${top_srcdir:?}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

library=${top_builddir:?}/.libs/libcrosstide.so
if [ -f "$library" ]; then
  sh tests/support/declared.sh include/yaxt.h include/crosstide/*.h >"$work/declared"
  nm -D --defined-only "$library" | awk '$3 !~ /^_/ { print $3 }' | sort | diff "$work/declared" -
fi

# compile LANGUAGE STANDARD HEADER...: each on its own.
compile() {
  language=$1 standard=$2
  shift 2
  ${CC:-mpicc} -x "$language" -std="$standard" -Wall -Wextra -Wpedantic -Werror -Wno-unused-command-line-argument \
    -DMPICH_SKIP_MPICXX -DOMPI_SKIP_MPICXX -Iinclude -fsyntax-only "$@"
}
compile c c99 include/*.h include/crosstide/*.h
compile c c11 include/yaxt.h
if echo | ${CC:-mpicc} -x c++ -E - >/dev/null 2>&1; then compile c++ c++11 include/yaxt.h; fi
