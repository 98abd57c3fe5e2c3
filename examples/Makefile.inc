# Each example checks its own values. tests/support/doc_blocks.sh runs those that the manual quotes.
noinst_PROGRAMS += examples/collectives examples/coupled examples/cube_to_ocean/cube_to_ocean \
  examples/cubed_sphere examples/error_handler examples/halo examples/mesh examples/named_grids \
  examples/output_servers examples/own_arrays examples/own_map/own_map examples/own_mesh \
  examples/remap examples/spectral_transpose examples/tripolar_ocean examples/tutorial \
  examples/two_tiles
examples_collectives_SOURCES = examples/collectives.c
examples_collectives_LDADD = libcrosstide.la
examples_coupled_SOURCES = examples/coupled.c
examples_coupled_LDADD = libcrosstide.la
examples_cubed_sphere_SOURCES = examples/cubed_sphere.c
examples_cubed_sphere_LDADD = libcrosstide.la -lm
examples_error_handler_SOURCES = examples/error_handler.c
examples_error_handler_LDADD = libcrosstide.la
examples_halo_SOURCES = examples/halo.c
examples_halo_LDADD = libcrosstide.la
examples_mesh_SOURCES = examples/mesh.c
examples_mesh_LDADD = libcrosstide.la
examples_named_grids_SOURCES = examples/named_grids.c
examples_named_grids_LDADD = libcrosstide.la
examples_output_servers_SOURCES = examples/output_servers.c
examples_output_servers_LDADD = libcrosstide.la
examples_own_arrays_SOURCES = examples/own_arrays.c
examples_own_arrays_LDADD = libcrosstide.la
examples_own_map_own_map_SOURCES = examples/own_map/own_map.c
examples_own_map_own_map_LDADD = libcrosstide.la
examples_own_mesh_SOURCES = examples/own_mesh.c
examples_own_mesh_LDADD = libcrosstide.la
examples_spectral_transpose_SOURCES = examples/spectral_transpose.c
examples_spectral_transpose_LDADD = libcrosstide.la
examples_tripolar_ocean_SOURCES = examples/tripolar_ocean.c
examples_tripolar_ocean_LDADD = libcrosstide.la -lm
examples_tutorial_SOURCES = examples/tutorial.c
examples_tutorial_LDADD = libcrosstide.la
examples_two_tiles_SOURCES = examples/two_tiles.c
examples_two_tiles_LDADD = libcrosstide.la
examples_cube_to_ocean_cube_to_ocean_SOURCES = examples/cube_to_ocean/cube_to_ocean.c \
  examples/cube_to_ocean/grids.c examples/cube_to_ocean/grids.h examples/cube_to_ocean/picture.c \
  examples/cube_to_ocean/picture.h
examples_cube_to_ocean_cube_to_ocean_LDADD = libcrosstide.la -lm
examples_remap_SOURCES = examples/remap.c
examples_remap_CPPFLAGS = $(AM_CPPFLAGS) $(NETCDF_CFLAGS)
examples_remap_LDADD = $(weights_file_libs) libcrosstide.la $(NETCDF_LIBS) -lm

if FORTRAN_F08
fortran_examples = examples/collectives_fortran examples/coupled_fortran \
  examples/cube_to_ocean/cube_to_ocean_fortran examples/cubed_sphere_fortran \
  examples/error_handler_fortran examples/halo_fortran examples/ice_halo examples/icon_halo \
  examples/mesh_fortran examples/named_grids_fortran examples/output_servers_fortran \
  examples/own_arrays_fortran examples/own_map/own_map_fortran examples/smoothing \
  examples/spectral_transpose_fortran examples/tutorial_fortran examples/two_tiles_fortran
noinst_PROGRAMS += $(fortran_examples)
fortran_example_objects = $(addsuffix .$(OBJEXT),$(fortran_examples))
$(fortran_example_objects): src/fortran/yaxt.lo
examples_collectives_fortran_SOURCES = examples/collectives_fortran.f90
examples_collectives_fortran_LDADD = $(fortran_libs)
examples_coupled_fortran_SOURCES = examples/coupled_fortran.f90
examples_coupled_fortran_LDADD = $(fortran_libs)
examples_cube_to_ocean_cube_to_ocean_fortran_SOURCES = \
  examples/cube_to_ocean/cube_to_ocean_fortran.f90
examples_cube_to_ocean_cube_to_ocean_fortran_LDADD = $(fortran_libs)
examples_cubed_sphere_fortran_SOURCES = examples/cubed_sphere_fortran.f90
examples_cubed_sphere_fortran_LDADD = $(fortran_libs)
examples_error_handler_fortran_SOURCES = examples/error_handler_fortran.f90
examples_error_handler_fortran_LDADD = $(fortran_libs)
examples_halo_fortran_SOURCES = examples/halo_fortran.f90
examples_halo_fortran_LDADD = $(fortran_libs)
examples_ice_halo_SOURCES = examples/ice_halo.f90
examples_ice_halo_LDADD = $(fortran_libs)
examples_icon_halo_SOURCES = examples/icon_halo.f90
examples_icon_halo_LDADD = $(fortran_libs)
examples_mesh_fortran_SOURCES = examples/mesh_fortran.f90
examples_mesh_fortran_LDADD = $(fortran_libs)
examples_named_grids_fortran_SOURCES = examples/named_grids_fortran.f90
examples_named_grids_fortran_LDADD = $(fortran_libs)
examples_output_servers_fortran_SOURCES = examples/output_servers_fortran.f90
examples_output_servers_fortran_LDADD = $(fortran_libs)
examples_own_arrays_fortran_SOURCES = examples/own_arrays_fortran.f90
examples_own_arrays_fortran_LDADD = $(fortran_libs)
examples_own_map_own_map_fortran_SOURCES = examples/own_map/own_map_fortran.f90
examples_own_map_own_map_fortran_LDADD = $(fortran_libs)
examples_smoothing_SOURCES = examples/smoothing.f90
examples_smoothing_LDADD = $(fortran_libs)
examples_spectral_transpose_fortran_SOURCES = examples/spectral_transpose_fortran.f90
examples_spectral_transpose_fortran_LDADD = $(fortran_libs)
examples_tutorial_fortran_SOURCES = examples/tutorial_fortran.f90
examples_tutorial_fortran_LDADD = $(fortran_libs)
examples_two_tiles_fortran_SOURCES = examples/two_tiles_fortran.f90
examples_two_tiles_fortran_LDADD = $(fortran_libs)
if HAVE_NETCDF
noinst_PROGRAMS += examples/remap_fortran examples/remap_layouts
examples_remap_fortran_SOURCES = examples/remap_fortran.f90
examples_remap_fortran_LDADD = libcrosstide-netcdf_fortran.la $(fortran_libs)
examples_remap_layouts_SOURCES = examples/remap_layouts.f90
examples_remap_layouts_LDADD = libcrosstide-netcdf_fortran.la $(fortran_libs)
examples/remap_fortran.$(OBJEXT) examples/remap_layouts.$(OBJEXT): src/fortran/yaxt.lo \
  src/fortran/netcdf.lo
endif
endif

# Open MPI would refuse to run in a container: as root, or on few cores.
example_mpiexec = OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
  $(MPIEXEC)
.PHONY: run-example picture
run-example: examples/coupled$(EXEEXT)
	$(example_mpiexec) -n 2 examples/coupled

# The README's picture. tests/remap/test_examples.sh fails if it is out of date.
picture: examples/cube_to_ocean/cube_to_ocean$(EXEEXT)
	$(example_mpiexec) -n 7 examples/cube_to_ocean/cube_to_ocean $(srcdir)/docs/cube_to_ocean.svg
