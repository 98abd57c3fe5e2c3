#!/bin/sh
# What must not compile, and that module yaxt is plain Fortran 2008.
set -eu
[ "${FC:-no}" != no ] || exit 77
source=$(cd "${top_srcdir:?}/src/fortran" && pwd)
build=$(cd "${top_builddir:?}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# compiles MODULE STATEMENT
compiles() {
  cat >try.f90 <<END
subroutine try(list, xmap)
  use $1
  type(xt_idxlist) :: list
  type(xt_xmap) :: xmap
  $2
end subroutine
END
  $FC -I"$build" -c try.f90 >log 2>&1
}

# differ MODULE RIGHT WRONG
differ() {
  compiles "$1" "$2" || { cat log && echo "$1 refuses: $2" && exit 1; }
  if compiles "$1" "$3"; then echo "$1 accepts: $3" && exit 1; fi
}

for module in yaxt crosstide; do
  [ -f "$build/$module.mod" ] || continue
  differ $module 'list = xt_idxvec_new([1, 2])' 'list = xt_idxvec_new([1.0, 2.0])'
  differ $module 'list = xt_idxvec_new([1, 2], 2)' 'list = xt_idxvec_new([1, 2], [1, 2])'
  differ $module 'xmap = xt_xmap_dist_dir_new(list, list, 0)' \
    'xmap = xt_xmap_dist_dir_new(list, list, list)'
  differ $module 'list = xt_idxsection_new(0, [4], [2], [0])' \
    'list = xt_idxsection_new(0, [4], [2_xt_int_kind], [0])'
done
if [ -f "$build/crosstide.mod" ]; then
  differ crosstide 'xmap = xt_xmap_restrict(xmap, [.true.])' 'xmap = xt_xmap_restrict(xmap, [1.0])'
fi

set -- "$build/src/fortran/types.f90" "$source/support.f90" "$source/common.f90" \
  "$source/user_xmap.f90" "$source/legacy.f90" "$build/src/fortran/yaxt_procedures.f90" \
  "$source/untyped.f90" "$source/yaxt.f90"
if sed 's/!.*//' "$@" | grep -iE 'type\(\*\)|\(\.\.\)|use mpi|mpif\.h'; then exit 1; fi
if $FC --version | grep -q 'GNU Fortran'; then $FC -std=f2008 -fsyntax-only "$@"; fi
