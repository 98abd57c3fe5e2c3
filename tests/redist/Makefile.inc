check_PROGRAMS += tests/redist/test_random
TESTS += tests/redist/test_random
tests_redist_test_random_SOURCES = tests/redist/test_random.c \
  tests/redist/scenario.c tests/redist/scenario.h
tests_redist_test_random_CFLAGS = $(test_cflags)
tests_redist_test_random_LDADD = $(test_libs)


check_PROGRAMS += tests/redist/test_builder
TESTS += tests/redist/test_builder
tests_redist_test_builder_CFLAGS = $(test_cflags)
tests_redist_test_builder_LDADD = $(test_libs)

check_PROGRAMS += tests/redist/test_convert
TESTS += tests/redist/test_convert
tests_redist_test_convert_CFLAGS = $(test_cflags)
tests_redist_test_convert_LDADD = $(test_libs) -lm

check_PROGRAMS += tests/redist/test_columns
TESTS += tests/redist/test_columns
tests_redist_test_columns_CFLAGS = $(test_cflags)
tests_redist_test_columns_LDADD = $(test_libs)
