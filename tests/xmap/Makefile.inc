xmap_oracle = tests/xmap/oracle.c tests/xmap/oracle.h

check_PROGRAMS += tests/xmap/test_directory
TESTS += tests/xmap/test_directory
tests_xmap_test_directory_SOURCES = tests/xmap/test_directory.c $(xmap_oracle)
tests_xmap_test_directory_CFLAGS = $(test_cflags)
tests_xmap_test_directory_LDADD = $(test_libs)

check_PROGRAMS += tests/xmap/test_algebra
TESTS += tests/xmap/test_algebra
tests_xmap_test_algebra_SOURCES = tests/xmap/test_algebra.c tests/xmap/intersections.c \
  tests/xmap/own_map.c tests/xmap/suites.h $(xmap_oracle)
tests_xmap_test_algebra_CFLAGS = $(test_cflags)
tests_xmap_test_algebra_LDADD = $(test_libs)

check_PROGRAMS += tests/xmap/test_resources
TESTS += tests/xmap/test_resources
tests_xmap_test_resources_SOURCES = tests/xmap/test_resources.c $(heap_sources)
tests_xmap_test_resources_CFLAGS = $(test_cflags)
tests_xmap_test_resources_LDFLAGS = $(heap_flags)
tests_xmap_test_resources_LDADD = $(test_libs)

check_PROGRAMS += tests/xmap/test_identity
TESTS += tests/xmap/test_identity
tests_xmap_test_identity_SOURCES = tests/xmap/test_identity.c
tests_xmap_test_identity_CFLAGS = $(test_cflags)
tests_xmap_test_identity_LDADD = $(test_libs)

check_PROGRAMS += tests/xmap/test_sort
TESTS += tests/xmap/test_sort
tests_xmap_test_sort_SOURCES = tests/xmap/test_sort.c
tests_xmap_test_sort_CFLAGS = $(test_cflags)
tests_xmap_test_sort_LDADD = $(test_libs)
