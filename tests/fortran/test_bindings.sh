#!/bin/sh
# Every public C function is bound or called by src/fortran, or is listed here with the reason.
set -eu
cd "${top_srcdir:?}"
c_only='
xt_convert_indices_to_stripes  xt_idxlist_get_index_stripes of a vector does it
xt_idxempty_unpack             the same as xt_idxlist_unpack
xt_idxvec_unpack               the same as xt_idxlist_unpack
xt_idxstripes_unpack           the same as xt_idxlist_unpack
xt_idxsection_unpack           the same as xt_idxlist_unpack
xt_idxlist_collection_unpack   the same as xt_idxlist_unpack
'
# Comments go first: a name in one is neither a declaration nor a use.
used=$({
  sed 's/!.*//' src/fortran/*.f90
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
exit $status
