#!/bin/sh
# The Fortran reference describes every public name, and the compiler accepts each call that it lists.
set -eu
source=$(cd "${top_srcdir:?}" && pwd)
build=$(cd "${top_builddir:?}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

features=$(sed -n 's/^FORTRAN_FEATURES = //p' "$build/Makefile")
[ ! -f "$build/crosstide_netcdf.mod" ] || features="$features netcdf"

# compile FILE COMPLAINT
compile() {
  $FC -I"$build" -c -fsyntax-only "$1" >log 2>&1 || { head -60 log && echo "$2" && exit 1; }
}

# check PAGE MODULE
check() {
  uses="use $2"
  case "$2 $features" in crosstide*netcdf*) uses="$uses; use crosstide_netcdf" ;; esac
  mpi=
  case $features in *mpi_f08*) mpi='; use mpi_f08, only: MPI_Comm, MPI_Datatype' ;; esac
  awk -v work=. -v uses="$uses$mpi" -v features="$features" -f "$source/tests/fortran/reference.awk" \
    "$build/docs/$1"
  [ -f "$build/$2.mod" ] || return 0
  compile calls.f90 "$1 lists a call that the compiler refuses"

  # A scope may not declare a name that it gets from a module. So this compiles only if no word of
  # the modules' source is public without being on the page.
  sed 's/!.*//' "$source"/src/fortran/*.f90 "$build"/src/fortran/*.f90 | tr -c 'A-Za-z0-9_' '\n' |
    tr '[:upper:]' '[:lower:]' | grep '^[a-z]' | sort -u >words
  {
    echo "subroutine no_other_names; $uses"
    grep -vxFf names words | while read -r word; do
      [ -f "$build/$word.mod" ] || echo "integer :: $word"
    done
    echo 'end subroutine'
  } >others.f90
  compile others.f90 "$1 lacks a public name"
}

check fortran-reference.md crosstide
check fortran-reference-yaxt.md yaxt
