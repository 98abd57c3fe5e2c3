check_PROGRAMS += tests/op/test_numbers
TESTS += tests/op/test_numbers
tests_op_test_numbers_SOURCES = tests/op/test_numbers.c tests/op/floats.h
tests_op_test_numbers_CFLAGS = $(test_cflags)
tests_op_test_numbers_LDADD = $(test_libs)

check_PROGRAMS += tests/op/test_environment
TESTS += tests/op/test_environment
tests_op_test_environment_SOURCES = tests/op/test_environment.c tests/op/floats.h
tests_op_test_environment_CFLAGS = $(test_cflags)
tests_op_test_environment_LDADD = $(test_libs)

check_PROGRAMS += tests/op/test_sections
TESTS += tests/op/test_sections
tests_op_test_sections_SOURCES = tests/op/test_sections.c
tests_op_test_sections_CFLAGS = $(test_cflags)
tests_op_test_sections_LDADD = $(test_libs)
