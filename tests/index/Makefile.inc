check_PROGRAMS += tests/index/test_queries tests/index/test_lists
TESTS += tests/index/test_queries tests/index/test_lists
EXTRA_DIST += tests/index/fuzz_unpack.c

check_LTLIBRARIES += tests/index/libsamples.la
tests_index_libsamples_la_SOURCES = tests/index/samples.c tests/index/samples.h
tests_index_libsamples_la_CFLAGS = $(test_cflags)

tests_index_test_queries_SOURCES = tests/index/test_queries.c
tests_index_test_queries_CFLAGS = $(test_cflags)
tests_index_test_queries_LDADD = tests/index/libsamples.la $(test_libs)

tests_index_test_lists_SOURCES = tests/index/test_lists.c
tests_index_test_lists_CFLAGS = $(test_cflags)
tests_index_test_lists_LDADD = tests/index/libsamples.la $(test_libs)
