#!/bin/sh
# Runs each C and Fortran block of the manual, on 4 ranks. A block is either an excerpt of a program
# under examples/, white space aside, or a whole program.
set -eu
: "${top_srcdir:?}" "${top_builddir:?}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$top_srcdir"

# Writes each block to a file that is named after its page and line.
awk -v work="$work" '
  /^ *```/ {
    if (inside) { inside = 0; if (out) close(out); next }
    inside = 1; out = ""; page = FILENAME; sub(/.*\//, "", page)
    if (tolower($0) ~ /``` *c *$/) out = work "/" page "-" FNR ".c"
    if (tolower($0) ~ /``` *(fortran|f90) *$/) out = work "/" page "-" FNR ".f90"
    next
  }
  inside && out { print > out }' README.md docs/*.md

squeeze() { tr -d '[:space:]' <"$1"; }

example_holding() {
  find examples -name "*.${1##*.}" | sort | while read -r example; do
    case $(squeeze "$example") in *"$(squeeze "$1")"*) echo "${example%.*}" && break ;; esac
  done
}

# build SOURCE TAG COMPILER LIBRARY...
# shellcheck disable=SC2086 # the compiler and the flags are split into words
build() (
  source=$1 tag=$2 compiler=$3
  shift 3
  cd "$work"
  $compiler -I"$top_srcdir/include" -I"$top_builddir" -c "$source" -o block.o &&
    "$top_builddir/libtool" --quiet --tag="$tag" --mode=link $compiler ${LDFLAGS:-} -no-install \
      block.o "$@" "$top_builddir/libcrosstide.la" -lm -o "$source.run"
)

# add_program SOURCE TAG COMPILER LIBRARY...: builds it as it is, and once more for each kind of
# directive that it has and the compiler knows.
add_program() {
  build "$@"
  echo "$1.run" >>"$work/programs"
  source=$1 tag=$2 compiler=$3
  shift 3
  for kind in acc:-fopenacc omp:-fopenmp; do
    grep -qE "^ *(#pragma |![$])${kind%:*} " "$source" || continue
    variant=$work/${kind%:*}-${source##*/}
    if [ "$tag" = CC ]; then echo 'int main(void) { return 0; }'; else echo end; fi >"$variant"
    $compiler "${kind#*:}" "$variant" -o "$work/probe" 2>/dev/null || continue
    cp "$source" "$variant"
    build "$variant" "$tag" "$compiler ${kind#*:}" "$@"
    echo "$variant.run" >>"$work/programs"
  done
}

status=0
for block in "$work"/*.md-*; do
  # The Fortran blocks need mpi_f08, as the Fortran examples do.
  case $block in *.f90) [ -x "$top_builddir/examples/smoothing" ] || continue ;; esac
  example=$(example_holding "$block")
  if [ -n "$example" ]; then
    # Some examples have a test of their own.
    grep -qE "^[^#]*run .* $example( |\$)" tests/*/test_examples.sh ||
      echo "$top_builddir/$example" >>"$work/programs"
  elif grep -q '^int main(' "$block"; then
    add_program "$block" CC "$CC"
  elif grep -qi '^end program' "$block"; then
    add_program "$block" FC "$FC" "$top_builddir/libcrosstide_fortran.la"
  else
    echo "${block##*/}: neither an excerpt of an example nor a whole program"
    status=1
  fi
done

cd "$work"
sort -u -o programs programs
while read -r program; do
  echo "== $program"
  sh "$top_srcdir/tests/support/mpirun.sh" 4 "$program" </dev/null
done <programs
exit $status
