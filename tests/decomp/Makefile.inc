EXTRA_DIST += tests/decomp/fuzz_distribution.c

check_LTLIBRARIES += tests/decomp/libmodel.la
tests_decomp_libmodel_la_SOURCES = tests/decomp/model.c tests/decomp/model.h
tests_decomp_libmodel_la_CFLAGS = $(test_cflags)

check_PROGRAMS += tests/decomp/test_distribution
TESTS += tests/decomp/test_distribution
tests_decomp_test_distribution_SOURCES = tests/decomp/test_distribution.c
tests_decomp_test_distribution_CFLAGS = $(test_cflags)
tests_decomp_test_distribution_LDADD = $(test_libs)

check_PROGRAMS += tests/decomp/test_decomp
TESTS += tests/decomp/test_decomp
tests_decomp_test_decomp_SOURCES = tests/decomp/test_decomp.c
tests_decomp_test_decomp_CFLAGS = $(test_cflags)
tests_decomp_test_decomp_LDADD = tests/decomp/libmodel.la $(test_libs) -lm

check_PROGRAMS += tests/decomp/test_registry
TESTS += tests/decomp/test_registry
tests_decomp_test_registry_SOURCES = tests/decomp/test_registry.c
tests_decomp_test_registry_CFLAGS = $(test_cflags)
tests_decomp_test_registry_LDFLAGS = -Wl,--wrap=strcmp
tests_decomp_test_registry_LDADD = tests/decomp/libmodel.la $(test_libs)

check_PROGRAMS += tests/decomp/test_coupling
TESTS += tests/decomp/test_coupling
tests_decomp_test_coupling_SOURCES = tests/decomp/test_coupling.c
tests_decomp_test_coupling_CFLAGS = $(test_cflags)
tests_decomp_test_coupling_LDADD = $(test_libs)
