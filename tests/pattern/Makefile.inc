check_PROGRAMS += tests/pattern/test_pattern
TESTS += tests/pattern/test_pattern
tests_pattern_test_pattern_SOURCES = tests/pattern/test_pattern.c
tests_pattern_test_pattern_CFLAGS = $(test_cflags)
tests_pattern_test_pattern_LDADD = $(test_libs)

