check_PROGRAMS += tests/sum/test_sum
TESTS += tests/sum/test_sum
tests_sum_test_sum_SOURCES = tests/sum/test_sum.c tests/op/floats.h
tests_sum_test_sum_CFLAGS = $(test_cflags)
tests_sum_test_sum_LDADD = $(test_libs) $(MPFR_LIBS)
