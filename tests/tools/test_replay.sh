#!/bin/sh
# Runs crosstide-replay as a user would, on small files whose traffic can be worked out on paper.
set -eu
# shellcheck source=tests/tools/replay_helpers.sh
. "${top_srcdir:?}/tests/tools/replay_helpers.sh"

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

# All ranks from one process. Each column but the last gets two points from two rows.
predicted 4 --levels 3 "$rows" columns.dat
expect out '"ranks": 4,' '"received_bytes": {"min": 24, "mean": 30, "max": 48, "total": 120,'
predicted 3 --depth 2 ring ring.part.3
replay 0 1 --ranks-per-node 2 --svg picture.svg "$rows" columns.dat
expect out 'on 4 ranks of 2 nodes' 'Between nodes of 2 ranks: 60% of' 'Messages from a node 0 1.5 3 3' \
  'Received by a node 0 B 12 B 24 B 24 B 2.00'
expect picture.svg 'by nodes of 2 ranks' '>node<' '<title>0 to 2: 24 B</title>'

# Ranks 0 and 2 each take a row, of which they hold one point.
predicted 4 --io-ranks 2 columns.dat
replay 0 1 --traffic --io-ranks 2 --svg picture.svg columns.dat
expect out 'Destination points a rank 0 2 4 8' 'Received by a rank 0 B 12 B 24 B 48 B'
expect picture.svg '<title>3 to 2: 8 B</title>'
# Ranks 0 and 1 are folded into one.
replay 0 2 --io-ranks 2 --io-stride 1 columns.dat
expect out 'Destination points a rank 0 4 8 8'
refused '3 I/O ranks at a stride of 2 do not fit in 4 ranks' --io-ranks 3 --io-stride 2 columns.dat
refused '--io-ranks takes the place of a destination' --io-ranks 2 columns.dat columns.dat

# Version 1001 has no sizes, so the other file may have more points.
printf '  1001  2\n  0  2\n  1\n -1\n  1  2\n  7\n  2\n' >old.dat
replay 0 2 old.dat columns.dat
expect out '8 points' '1 hole, and 5 points that no source rank holds'

# Sizes. The columns show their order, either way round; whole rows do not.
replay 0 1 --traffic --svg picture.svg columns.dat
sed 's/^4.2/2 4/' columns.dat >slowest.dat
replay 0 1 --traffic --svg other.svg slowest.dat
sed 's/slowest.dat/columns.dat/' other.svg | cmp - picture.svg
printf 'version 2001 npes 2 ndims 2\n2 4\n0 4\n1 2 3 4\n1 4\n5 6 7 8\n' >bands.dat
replay 0 1 --svg picture.svg bands.dat
expect err 'give --sizes fastest-first or --sizes slowest-first'
if grep -q 'who owns what' picture.svg; then exit 1; fi
replay 0 1 --svg picture.svg --sizes slowest-first bands.dat
expect picture.svg 'scale(112 -94)'

gzip -c columns.dat >packed.dat
refused 'packed.dat: is compressed with gzip: unpack it first' packed.dat
printf 'CDF\001' >stump.nc
refused 'stump.nc: is a classic netCDF file' stump.nc

head -n 5 columns.dat >short.dat
replay 2 2 columns.dat short.dat
expect err "crosstide-replay: short.dat:5: the file ends after 0 of rank 1's 3 indices"
printf 'version 2001 npes 1 ndims 1\n9\n0 0\n' >nine.dat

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
sed -n 's/^  --\([a-z-]*\) .*/\1/p' out | sed 's/-/\\-/g' >options
expect options svg
while read -r option; do expect "$top_srcdir/tools/crosstide-replay.1" "\\-\\-$option"; done <options
