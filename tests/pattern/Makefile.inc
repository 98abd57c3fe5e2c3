check_PROGRAMS += tests/pattern/test_pattern
TESTS += tests/pattern/test_pattern
tests_pattern_test_pattern_SOURCES = tests/pattern/test_pattern.c tests/pattern/samples.c \
  tests/pattern/samples.h
tests_pattern_test_pattern_CFLAGS = $(test_cflags)
tests_pattern_test_pattern_LDADD = $(test_libs)


check_PROGRAMS += tests/pattern/test_alias
TESTS += tests/pattern/test_alias
tests_pattern_test_alias_SOURCES = tests/pattern/test_alias.c
tests_pattern_test_alias_CFLAGS = $(test_cflags)
tests_pattern_test_alias_LDADD = $(test_libs)
tests_pattern_test_alias_LDFLAGS = -Wl,--wrap=xti_conflicts_by_runs,--wrap=xti_pattern_intersects

check_PROGRAMS += tests/pattern/test_plan
TESTS += tests/pattern/test_plan
tests_pattern_test_plan_SOURCES = tests/pattern/test_plan.c tests/pattern/samples.c
tests_pattern_test_plan_CFLAGS = $(test_cflags)
tests_pattern_test_plan_LDADD = $(test_libs)
