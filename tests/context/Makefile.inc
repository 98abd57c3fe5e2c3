check_LTLIBRARIES += tests/context/libkinds.la
tests_context_libkinds_la_SOURCES = tests/context/kinds.c tests/context/kinds.h
tests_context_libkinds_la_CFLAGS = $(test_cflags)

check_PROGRAMS += tests/context/test_context
TESTS += tests/context/test_context
tests_context_test_context_SOURCES = tests/context/test_context.c
tests_context_test_context_CFLAGS = $(test_cflags)
tests_context_test_context_LDADD = tests/context/libkinds.la $(test_libs)

check_PROGRAMS += tests/context/test_mistakes
TESTS += tests/context/test_mistakes
tests_context_test_mistakes_SOURCES = tests/context/test_mistakes.c
tests_context_test_mistakes_CFLAGS = $(test_cflags)
tests_context_test_mistakes_LDADD = tests/context/libkinds.la $(test_libs)

check_PROGRAMS += tests/context/test_accumulate
TESTS += tests/context/test_accumulate
tests_context_test_accumulate_SOURCES = tests/context/test_accumulate.c
tests_context_test_accumulate_CFLAGS = $(test_cflags)
tests_context_test_accumulate_LDADD = tests/context/libkinds.la $(test_libs)
