check_PROGRAMS += tests/remap/test_remap tests/remap/test_coupling
TESTS += tests/remap/test_remap tests/remap/test_coupling
remap_problem = tests/remap/problem.c tests/remap/problem.h
tests_remap_test_remap_SOURCES = tests/remap/test_remap.c $(remap_problem)
tests_remap_test_remap_CFLAGS = $(test_cflags)
tests_remap_test_remap_LDADD = $(test_libs)
tests_remap_test_coupling_SOURCES = tests/remap/test_coupling.c $(remap_problem)
tests_remap_test_coupling_CFLAGS = $(test_cflags)
tests_remap_test_coupling_LDADD = $(test_libs)

check_PROGRAMS += tests/remap/test_layouts
TESTS += tests/remap/test_layouts
tests_remap_test_layouts_SOURCES = tests/remap/test_layouts.c $(remap_problem)
tests_remap_test_layouts_CFLAGS = $(test_cflags)
tests_remap_test_layouts_LDADD = $(test_libs)

TESTS += tests/remap/test_examples.sh
EXTRA_DIST += tests/remap/test_examples.sh tests/remap/test_real_files.sh

if HAVE_NETCDF
check_PROGRAMS += tests/remap/test_files
TESTS += tests/remap/test_files tests/remap/test_real_files.sh
tests_remap_test_files_SOURCES = tests/remap/test_files.c $(remap_problem) $(netcdf_sources)
tests_remap_test_files_CFLAGS = $(test_cflags) $(NETCDF_CFLAGS)
tests_remap_test_files_LDADD = $(test_libs) $(NETCDF_LIBS)
endif
