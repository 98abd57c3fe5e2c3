#!/bin/sh
# Runs crosstide-replay as a user would, on small files whose traffic can be worked out on paper.
set -eu
: "${top_srcdir:?}" "${top_builddir:?}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# replay STATUS RANKS ARGUMENT...: leaves the output in "out" and "err".
replay() {
  wanted=$1 ranks=$2 status=0
  shift 2
  sh "$top_srcdir/tests/support/mpirun.sh" "$ranks" "$top_builddir/tools/crosstide-replay" \
    --repeat 1 "$@" </dev/null >out 2>err || status=$?
  [ "$status" = "$wanted" ] && return
  cat out err
  echo "exit status $status, not $wanted, for: $*"
  exit 1
}

# expect FILE TEXT...: runs of spaces count as one.
expect() {
  file=$1
  shift
  for text; do
    tr -s ' ' <"$file" | grep -qF -- "$text" && continue
    cat "$file"
    echo "missing: $text"
    exit 1
  done
}

well_formed() {
  if command -v "$1" >/dev/null; then "$@" >/dev/null; else echo "not checked: $1 is missing"; fi
}

# A 4 by 2 grid, from rows to columns. The rows lack point 8, and both sides have a hole.
rows=$(printf 'r<o>w&"s'"'"'\\ ]]>--\t\033\377\303\251.dat')
printf 'version 2001 npes 2 ndims 2\n4 2\n0 4\n1 2 3 4\n1 4\n5 0 6 7\n' >"$rows"
printf 'version 2001 npes 4 ndims 2\r\n4\t2\r\n0 2\r\n1 5\r\n1 3\r\n2 0 6\r\n2 2\r\n3 7\r\n3 2\r\n4 8' >columns.dat

replay 0 2 --levels 3 --fields 2 --type float --json --svg picture.svg --progress "$rows" columns.dat
expect out '"points": 8,' '"holes": 1,' '"unheld_points": 1,' '"checked_values": 54,' \
  '"wrong_values": 0,' '"sent_bytes": {"min": 48, "mean": 48, "max": 48, "total": 96,' \
  '"kept_bytes": {"min": 24, "mean": 36, "max": 48, "total": 72,' \
  '{"datatype": 2, "packed": 0, "shared": 0}' '{"datatype": 0, "packed": 2, "shared": 0}'
expect err 'timing packed'
expect picture.svg 'r&#60;o&#62;w&#38;' '<title>0 to 1: 48 B</title>' 'who owns what'
well_formed xmllint picture.svg
well_formed jq . out

replay 0 5/2 --levels 2 columns.dat
expect out 'Destination even blocks' 'all 16 values are right' 'Source points a rank 0 1.6 2 8 1.25'
[ ! -s err ]

# A ring of 12 cells in 3 arcs.
awk 'BEGIN { print 12, 12; for (i = 0; i < 12; i++) print (i + 11) % 12 + 1, (i + 1) % 12 + 1 }' >ring
awk 'BEGIN { for (i = 0; i < 12; i++) print int(i / 4) }' >ring.part.3
replay 0 3 --depth 2 --levels 5 --fields 2 --type int64 --svg picture.svg ring ring.part.3
expect out 'all 240 values are right' 'Halo cells a rank 4 4 4 12 1.00' 'Peers a rank 2 2 2 6' \
  'Message size 160 B 160 B 160 B 960 B'
well_formed xmllint picture.svg
replay 0 1 ring ring.part.3
expect out '(3 ranks, folded onto 1)' 'Peers a rank 0 0 0 0'

head -n 5 columns.dat >short.dat
replay 2 2 columns.dat short.dat
expect err "crosstide-replay: short.dat:5: the file ends after 0 of rank 1's 3 indices"
printf 'version 2001 npes 1 ndims 1\n9\n0 0\n' >nine.dat

# refused TEXT ARGUMENT...
refused() {
  cause=$1
  shift
  replay 2 1 "$@"
  expect err "$cause"
}
refused "nine.dat:2: the grid has 9 points, but the source's has 8" columns.dat nine.dat
refused 'absent.dat: No such file' absent.dat
refused 'ring: a graph needs its partition file' ring
refused "--levels takes a whole number from 1 to 100000, not '0'" --levels 0 columns.dat
refused "ends in .svg, not 'nine.dat'" --svg nine.dat columns.dat
refused 'absent/picture.svg: No such file' --svg absent/picture.svg columns.dat
refused "unknown option '--colour'" --colour columns.dat
replay 0 1 --version
expect out 'crosstide-replay 1.'
replay 0 1 --help
sed -n 's/^  --\([a-z]*\) .*/\1/p' out >options
expect options svg
while read -r option; do expect "$top_srcdir/tools/crosstide-replay.1" "\\-\\-$option"; done <options
