#!/bin/sh
# Runs crosstide-replay on netCDF decompositions and weights that are small enough to check on paper.
set -eu
command -v ncgen >/dev/null || { echo "ncgen is missing"; exit 77; }
# shellcheck source=tests/tools/replay_helpers.sh
. "${top_srcdir:?}/tests/tools/replay_helpers.sh"

# make_file FILE FORMAT [SED-SCRIPT]: from the text in $cdl.
make_file() { echo "netcdf file { $cdl }" | sed "${3:-}" | ncgen -k "$2" -o "$1"; }

# A grid of 4 by 2 points in two bands, whose indices do not show the order of the sizes.
cdl='dimensions: dims = 2; task = 2; map_element = 5;
  variables: int global_size(dims); int maplen(task); int map(task, map_element);
  :array_order = "C";
  data: global_size = 2, 4; maplen = 4, 5; map = 0, 1, 2, 3, _, 4, 5, -1, 6, 7;'
printf 'version 2001 npes 2 ndims 1\n8\n0 3\n8 1 2\n1 5\n3 4 5 6 7\n' >other.dat
make_file bands.nc classic
replay 0 2 --svg picture.svg other.dat bands.nc
expect out 'all 9 values are right' '1 hole, and 0 points' 'Received by a rank 8 B 12 B 16 B 24 B'
expect picture.svg 'scale(112 -94)'
replay 0 1 --traffic bands.nc other.dat
mv out classic
for format in 64-bit-offset cdf5 netCDF-4; do
  make_file bands.nc $format 's/int map(/double map(/'
  replay 0 1 --traffic bands.nc other.dat
  diff classic out
done
make_file label.nc classic 's/"C"/"Fortran"/'
replay 0 1 --traffic --svg picture.svg label.nc
expect err 'give --sizes'

# faulty TEXT SED-SCRIPT
faulty() {
  make_file faulty.nc classic "$2"
  refused "faulty.nc: $1" faulty.nc
}
faulty 'value 10 of map is 8, which is no whole number from 0 to 7' 's/6, 7;/6, 8;/'
faulty 'value 2 of maplen is 6' 's/= 4, 5/= 4, 6/'
faulty 'has no variable map' 's/ map\([( ]\)/ chart\1/'
faulty 'the grid claims 8000000000 points' 's/= 2, 4/= 2000000000, 4/'
faulty 'is a classic netCDF file with neither' 's/maplen/a/; s/global_size/b/'
for format in classic netCDF-4; do
  make_file whole.nc $format
  head -c $(($(wc -c <whole.nc) - 1)) whole.nc >cut.nc
  refused 'cut off' cut.nc
  head -c 30 whole.nc >cut.nc
  refused 'cut off' cut.nc
done

# Four sources of area 1 go to destinations of areas 2, 4, 1 and 1. The second is half covered, the
# third has no links, and the fourth is masked.
cdl='dimensions: n_a = 4; n_b = 4; n_s = 4;
  variables: int col(n_s); int row(n_s); double S(n_s); double area_a(n_a); double area_b(n_b);
  int mask_b(n_b); double xc_b(n_b); double yc_b(n_b);
  data: col = 4, 1, 2, 3; row = 1, 1, 2, 2; S = 0.5, 0.5, 0.25, 0.25; area_a = 1, 1, 1, 1;
  area_b = 2, 4, 1, 1; mask_b = 1, 1, 1, 0; xc_b = 0, 9, 0, 9; yc_b = 0, 0, 9, 9;'
make_file map.nc classic
replay 0 2 --levels 2 --fields 3 --svg picture.svg map.nc
expect out '(ESMF, 4 links)' 'Destinations 1 masked, 1 fully covered, 1 partly covered, 1 without' \
  'Sources 4 used' 'Row sums 0.5 to 1,' 'integral changes by 0 of' 'Received by a rank 0 B 48 B 96 B'
expect out 'all 24 values are right'
expect picture.svg 'Coverage of the destination'
well_formed xmllint picture.svg

printf 'version 2001 npes 3 ndims 1\n4\n0 2\n4 0\n1 2\n2 1\n2 2\n3 1\n' >sources.dat
printf '2\n0\n1\n1\n' >mesh.part.3
predicted 3 --type float map.nc sources.dat mesh.part.3
expect out '"received_bytes": {"min": 0, "mean": 5.333333333, "max": 8, "total": 16,'
replay 0 2 map.nc - mesh.part.3
expect out 'Source even blocks' '(3 ranks, folded onto 2)'

# Point 3 hands on 2 of its area of 1, and so the integral of 4 grows by 1.
make_file leaky.nc netCDF-4 's/0.25, 0.25/0.25, 0.5/'
replay 0 1 leaky.nc
expect out 'changes by 0.25 of itself; the worst source, point 3, by 1 of its area'

sed 's/^3 1$/0 1/' sources.dat >gap.dat
refused 'gap.dat: no rank holds point 3, which link 4 of the weights needs' map.nc gap.dat
refused "the grid has 8 points, but the weights' source grid has 4" map.nc other.dat
refused 'map.nc: holds weights, which must be the first file' other.dat map.nc
refused 'weights need --type double or float' --type int map.nc
faulty 'value 1 of col is 5' 's/col = 4/col = 5/'
faulty 'the weight of link 2 is nan' 's/0.5, 0.5/0.5, NaN/'

# The same map as SCRIP writes it, with gradients, and divided by the covered part of each area.
cdl='dimensions: src_grid_size = 4; dst_grid_size = 2; num_links = 4; num_wgts = 3;
  variables: int src_address(num_links); int dst_address(num_links);
  double remap_matrix(num_links, num_wgts); double src_grid_area(src_grid_size);
  double dst_grid_area(dst_grid_size); double dst_grid_frac(dst_grid_size);
  :normalization = "fracarea"; :map_method = "Conservative remapping";
  data: src_address = 4, 1, 2, 3; dst_address = 1, 1, 2, 2;
  remap_matrix = 0.5, 7, 7, 0.5, 7, 7, 0.5, 7, 7, 0.5, 7, 7;
  src_grid_area = 1, 1, 1, 1; dst_grid_area = 2, 4; dst_grid_frac = 1, 0.5;'
make_file scrip.nc 64-bit-offset
replay 0 2 scrip.nc
expect out '(SCRIP, 4 links)' 'Destinations 2 fully covered' 'integral changes by 0 of' \
  'all 2 values are right'
make_file cubic.nc classic 's/Conservative/Bicubic/'
replay 2 2 cubic.nc
expect err 'gradients' '--traffic shows'

# In a group, with neither sizes nor areas, and with a fixed value as YAC writes them.
cdl='group: ocean { dimensions: num_links = 2; one = 1;
  variables: int src_address(num_links); int dst_address(num_links); double remap_matrix(num_links);
  double fixed_values(one); int num_dst_per_fixed_value(one); int dst_address_fixed(one);
  data: src_address = 2, 1; dst_address = 1, 2; remap_matrix = 1, 1.5;
  fixed_values = 7; num_dst_per_fixed_value = 1; dst_address_fixed = 3; }'
make_file group.nc netCDF-4
replay 0 2 group.nc
expect out 'all 3 values are right' '1 fully covered, 1 with a fixed value, 1 over-covered' \
  'Conservation unknown'
