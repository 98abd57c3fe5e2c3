noinst_PROGRAMS += examples/tripolar_ocean examples/spectral_transpose examples/named_grids
examples_tripolar_ocean_SOURCES = examples/tripolar_ocean.c
examples_tripolar_ocean_LDADD = libcrosstide.la -lm
examples_spectral_transpose_SOURCES = examples/spectral_transpose.c
examples_spectral_transpose_LDADD = libcrosstide.la
examples_named_grids_SOURCES = examples/named_grids.c
examples_named_grids_LDADD = libcrosstide.la

noinst_PROGRAMS += examples/tutorial
examples_tutorial_SOURCES = examples/tutorial.c
examples_tutorial_LDADD = libcrosstide.la

noinst_PROGRAMS += examples/collectives
examples_collectives_SOURCES = examples/collectives.c
examples_collectives_LDADD = libcrosstide.la

noinst_PROGRAMS += examples/mesh
examples_mesh_SOURCES = examples/mesh.c
examples_mesh_LDADD = libcrosstide.la

noinst_PROGRAMS += examples/own_map/own_map
examples_own_map_own_map_SOURCES = examples/own_map/own_map.c
examples_own_map_own_map_LDADD = libcrosstide.la

noinst_PROGRAMS += examples/coupled
examples_coupled_SOURCES = examples/coupled.c
examples_coupled_LDADD = libcrosstide.la

# Open MPI would refuse to run in a container: as root, or on one core.
.PHONY: run-example
run-example: examples/coupled$(EXEEXT)
	OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
	  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe $(MPIEXEC) -n 2 examples/coupled

if FORTRAN_F08
noinst_PROGRAMS += examples/coupled_fortran examples/smoothing
examples_coupled_fortran_SOURCES = examples/coupled_fortran.f90
examples_coupled_fortran_LDADD = $(fortran_libs)
examples_smoothing_SOURCES = examples/smoothing.f90
examples_smoothing_LDADD = $(fortran_libs)
examples/coupled_fortran.$(OBJEXT) examples/smoothing.$(OBJEXT): src/fortran/yaxt.lo

noinst_PROGRAMS += examples/ice_halo
examples_ice_halo_SOURCES = examples/ice_halo.f90
examples_ice_halo_LDADD = $(fortran_libs)
examples/ice_halo.$(OBJEXT): src/fortran/yaxt.lo

noinst_PROGRAMS += examples/icon_halo examples/output_servers
examples_icon_halo_SOURCES = examples/icon_halo.f90
examples_icon_halo_LDADD = $(fortran_libs)
examples_output_servers_SOURCES = examples/output_servers.f90
examples_output_servers_LDADD = $(fortran_libs)
examples/icon_halo.$(OBJEXT) examples/output_servers.$(OBJEXT): src/fortran/yaxt.lo
endif

noinst_PROGRAMS += examples/halo
examples_halo_SOURCES = examples/halo.c
examples_halo_LDADD = libcrosstide.la

noinst_PROGRAMS += examples/remap
examples_remap_SOURCES = examples/remap.c
examples_remap_CPPFLAGS = $(AM_CPPFLAGS) $(NETCDF_CFLAGS)
examples_remap_LDADD = $(weights_file_libs) libcrosstide.la $(NETCDF_LIBS) -lm
if FORTRAN_F08
if HAVE_NETCDF
noinst_PROGRAMS += examples/remap_fortran
examples_remap_fortran_SOURCES = examples/remap_fortran.f90
examples_remap_fortran_LDADD = libcrosstide-netcdf_fortran.la $(fortran_libs)
examples/remap_fortran.$(OBJEXT): src/fortran/yaxt.lo src/fortran/netcdf.lo
endif
endif
noinst_PROGRAMS += examples/cubed_sphere
examples_cubed_sphere_SOURCES = examples/cubed_sphere.c
examples_cubed_sphere_LDADD = libcrosstide.la -lm
