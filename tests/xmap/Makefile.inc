xmap_oracle = tests/xmap/oracle.c tests/xmap/oracle.h

check_PROGRAMS += tests/xmap/test_directory
TESTS += tests/xmap/test_directory
tests_xmap_test_directory_SOURCES = tests/xmap/test_directory.c $(xmap_oracle)
tests_xmap_test_directory_CFLAGS = $(test_cflags)
tests_xmap_test_directory_LDADD = $(test_libs)
