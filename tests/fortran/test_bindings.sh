#!/bin/sh
# Every public C function is bound or called by src/fortran, or is listed here with the reason.
# And every procedure that takes an array is in ways/calls.txt.
set -eu
cd "${top_srcdir:?}"
c_only='
xt_convert_indices_to_stripes  xt_idxlist_get_index_stripes of a vector does it
xt_redist_repeat_asym_new      xt_redist_repeat_new with two vectors of displacements
xt_idxempty_unpack             the same as xt_idxlist_unpack
xt_idxvec_unpack               the same as xt_idxlist_unpack
xt_idxstripes_unpack           the same as xt_idxlist_unpack
xt_idxsection_unpack           the same as xt_idxlist_unpack
xt_idxlist_collection_unpack   the same as xt_idxlist_unpack
'
# Comments go first: a name in one is neither a declaration nor a use.
used=$({
  sed 's/!.*//' src/fortran/*.f90 src/fortran/api/*.api
  sed 's|/\*.*||; /^ \*/d' src/fortran/glue/*
} | tr -c 'A-Za-z0-9_' '\n' | sort -u)
status=0 count=0
for name in $(sh tests/support/declared.sh include/crosstide/*.h); do
  count=$((count + 1))
  bound=$(echo "$used" | grep -cx "$name" || true)
  listed=$(echo "$c_only" | grep -c "^$name " || true)
  case $bound$listed in
  00) echo "$name has no binding" && status=1 ;;
  11) echo "$name is listed as only for C, but has a binding" && status=1 ;;
  esac
done
[ "$count" -gt 200 ] || { echo "found only $count functions" && status=1; }

# The deletions share one helper with those of lists, maps and redists, which are there.
with_arrays=$(cat src/fortran/api/*.api | tr '\n' ' ' | tr '@' '\n' | sed 's/new [a-z0-9_]* [a-z_]*(:)//' |
  sed -n 's/^\(direct \)\{0,1\}[fs][a-z]* \(xt_[a-z0-9_]*\)[^(]*([^)]*([:.*0-9].*/\2/p' |
  grep -v '_delete$\|^xt_field_deallocate$' | sort -u)
[ "$(echo "$with_arrays" | wc -l)" -gt 70 ] || { echo "found too few procedures" && status=1; }
for name in $with_arrays; do
  grep -q "$name(.*@" tests/fortran/ways/calls.txt || { echo "$name is not in calls.txt" && status=1; }
done
exit $status
