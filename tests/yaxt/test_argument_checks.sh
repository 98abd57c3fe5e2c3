#!/bin/sh
# What crosstide/argument_checks.h makes the compiler refuse, what it accepts without a warning, and
# that the rest of a client's file compiles as it does without those checks.
set -eu
cd "${top_srcdir:?}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
status=0

# compile STATEMENTS FLAG...
compile() {
  cat >"$work/client" <<END
#include <yaxt.h>
struct cell { double depth; };
extern Xt_redist redist;
extern Xt_idxlist list;
extern int ints[4];
extern Xt_int indices[4];
extern const Xt_int fixed[4];
extern double values[4], table[4][4], *fields[4], *const fixed_fields[4], (*rows[4])[8];
extern const float *inputs[4];
extern void *untyped[4], *anything;
extern const void *plain[4];
extern struct cell *cells[4];
void client(void) {
$1
}
END
  shift
  ${CC:-mpicc} -x "$language" -Wno-unused-command-line-argument -DMPICH_SKIP_MPICXX \
    -DOMPI_SKIP_MPICXX -Iinclude -fsyntax-only "$@" "$work/client" >"$work/log" 2>&1
}

fail() {
  echo "$language: $1"
  cat "$work/log"
  status=1
}

accepted() {
  compile "$1" -std="$standard" -Wall -Wextra -Wpedantic -Wcast-qual -Werror || fail "refused: $1"
}

# It is an error even with all warnings off.
refused() { if compile "$1" -w; then fail "accepted: $1"; fi; }

both_languages() {
  accepted '
    xt_idxvec_new(indices, 4);
    xt_idxvec_new(fixed, 4);
    xt_idxvec_new(NULL, 0);
    xt_idxlist_get_index_at_position(list, 0, &indices[1]);
    xt_sort_index(indices, 4, ints, 0);
    xt_sort_index = xt_mergesort_index;
    Xt_idxlist (*make)(const Xt_int *, int) = xt_idxvec_new;
    int (*run)(Xt_redist, int, const void **, void **) = &xt_redist_s_exchange;
    struct { Xt_idxlist (*xt_idxvec_new)(const Xt_int *, int); } calls = {make};
    calls.xt_idxvec_new(indices, 4);
    run(redist, 4, plain, untyped);
    xt_redist_s_exchange(redist, 4, plain, untyped);
    xt_redist_s_exchange(redist, 4, untyped, untyped);
    xt_redist_s_exchange(redist, 4, fields, fixed_fields);
    xt_redist_s_exchange(redist, 4, rows, rows);
    xt_redist_s_exchange(redist, 0, NULL, NULL);
    xt_redist_a_exchange(redist, 4, inputs, NULL, NULL);
    xt_redist_accumulate(redist, 4, fields, fields, XT_SUM, NULL);
    xt_redist_put(redist, 4, fields, NULL);
    xt_redist_get(redist, 4, fields, NULL);
    xt_sum_exact_fields(4, fields, NULL, values, MPI_COMM_WORLD);'
  refused 'xt_idxvec_new(ints, 4);'
  refused 'xt_idxlist_get_indices(list, ints);'
  refused 'xt_idxsection_new(0, 1, indices, ints, ints);'
  refused 'xt_sort_index(ints, 4, ints, 0);'
  refused 'xt_redist_s_exchange(redist, 1, values, fields);'
  refused 'xt_redist_s_exchange(redist, 4, fields, table);'
  refused 'xt_redist_get(redist, 4, inputs, NULL);'
}

language=c standard=c99
both_languages
accepted '
  xt_idxvec_new((Xt_int[]){1, 2, 3}, 3);
  xt_idxvec_new((Xt_int[][2]){{1, 2}, {3, 4}}, 4);
  xt_idxvec_new(anything, 3);
  xt_redist_s_exchange(redist, 2, (double *[]){values, values}, anything);'

# Another slip of the same kind gets the same messages with and without the checks.
slip='int *own = indices; MPI_Comm_rank(MPI_COMM_WORLD, indices); (void)own;'
compile "$slip" -DXT_NO_ARGUMENT_CHECKS || true
mv "$work/log" "$work/without"
compile "$slip" || true
cmp "$work/without" "$work/log" || fail "the checks changed the messages for: $slip"

# Each function with an Xt_int * parameter has a check, which agrees with its prototype.
cat include/yaxt.h include/crosstide/*.h | sed 's|/\*.*||; /^ \*/d; /^#/d' | tr '\n;' ' \n' |
  sed -n '/typedef/!s/^[^(]*[ *(]\(xt_[a-z0-9_]*\))\{0,1\}(.*Xt_int \*.*/\1/p' >"$work/names"
[ "$(wc -l <"$work/names")" -gt 20 ] || fail "found too few functions that take indices"
accepted "$(sed 's/.*/#ifndef &\n#error & has no check\n#endif/' "$work/names")"
sed -n 's/^#define \(xt_[a-z0-9_]*\) xt_.*_checked$/\1/p; s/^#define \(xt_[a-z0-9_]*\)  *\\$/\1/p' \
  include/yaxt.h include/crosstide/argument_checks.h | while read -r name; do
  echo "#undef $name"
  echo "(void)sizeof(char[__builtin_types_compatible_p(__typeof__($name),"
  echo "                                               __typeof__(${name}_checked)) ? 1 : -1]);"
done >"$work/agreement"
compile "$(cat "$work/agreement")" || fail "a check differs from its prototype"

language=c++ standard=c++11
if compile ''; then
  both_languages
  accepted 'xt_redist_s_exchange(redist, 4, cells, cells); xt_redist_put(redist, 4, nullptr, 0);'
fi
exit $status
