#!/bin/sh
# Runs correct programs on two ranks under plain valgrind, which must find nothing. With the argument
# "all" it adds every example in C. Skipped without valgrind, and in a build with a sanitizer.
set -eu
command -v valgrind >/dev/null || exit 77
case ${LDFLAGS:-} in *-fsanitize*) exit 77 ;; esac
cd "${top_builddir:?}"
valgrind -q true || exit 77
# Valgrind cannot run AVX-512, which -march=native may have put into the library.
if objdump -d .libs/libcore.a 2>/dev/null | grep -qE '%(zmm|k[0-7])'; then exit 77; fi

programs=tests/shm/peer_writes
if [ "${1:-}" = all ]; then
  programs="$programs examples/own_map/own_map"
  for source in "${top_srcdir:?}"/examples/*.c; do
    programs="$programs examples/$(basename "$source" .c)"
  done
fi
for program in $programs; do
  echo "== $program"
  ./libtool --mode=execute sh "$top_srcdir/tests/support/mpirun.sh" 2 \
    valgrind -q --error-exitcode=1 "$program" </dev/null
done
