#!/bin/sh
# No two internal headers use one name: a file that includes them all must compile.
set -eu
cd "${top_srcdir:?}"

# A header without a guard is a template for one source file. The Fortran glue's headers need those
# of a Fortran compiler.
headers=$(find src -name '*.h' ! -path 'src/fortran/*' -exec grep -l '^#ifndef .*_H$' {} + | sort)
[ "$(echo "$headers" | wc -l)" -gt 40 ]
# shellcheck disable=SC2086 # the list is split into words
printf '#include "%s"\n' $headers |
  ${CC:-mpicc} -x c -std=c11 -pedantic-errors -Werror -Wredundant-decls \
    -Wno-unused-command-line-argument -include "${top_builddir:?}/config.h" -I. -Iinclude -Isrc \
    -fsyntax-only -

# Two headers with one guard would hide each other.
# shellcheck disable=SC2086
if grep -h -m1 '^#ifndef' $headers | sort | uniq -d | grep .; then exit 1; fi
