check_PROGRAMS += tests/array/test_array
TESTS += tests/array/test_array
tests_array_test_array_SOURCES = tests/array/test_array.c tests/array/field.c tests/array/field.h \
  tests/array/oracles.c tests/array/oracles.h
tests_array_test_array_CFLAGS = $(test_cflags)
tests_array_test_array_LDADD = tests/decomp/libmodel.la $(test_libs)

check_PROGRAMS += tests/array/test_large
TESTS += tests/array/test_large
tests_array_test_large_SOURCES = tests/array/test_large.c
tests_array_test_large_CFLAGS = $(test_cflags)
tests_array_test_large_LDADD = tests/decomp/libmodel.la $(test_libs)

TESTS += tests/array/test_examples.sh
EXTRA_DIST += tests/array/test_examples.sh

check_PROGRAMS += tests/array/test_weights
TESTS += tests/array/test_weights
tests_array_test_weights_SOURCES = tests/array/test_weights.c tests/array/field.c \
  tests/array/field.h tests/array/oracles.c tests/array/oracles.h
tests_array_test_weights_CFLAGS = $(test_cflags)
tests_array_test_weights_LDADD = tests/decomp/libmodel.la $(test_libs)

check_PROGRAMS += tests/array/test_own_grids
TESTS += tests/array/test_own_grids
tests_array_test_own_grids_SOURCES = tests/array/test_own_grids.c tests/array/own_grid.c \
  tests/array/own_grid.h
tests_array_test_own_grids_CFLAGS = $(test_cflags)
tests_array_test_own_grids_LDADD = $(test_libs)
