mosaic_tests = tests/mosaic/test_tiles tests/mosaic/test_poles tests/mosaic/test_signed
check_PROGRAMS += $(mosaic_tests)
TESTS += $(mosaic_tests) tests/mosaic/test_examples.sh
EXTRA_DIST += tests/mosaic/test_examples.sh

tests_mosaic_test_tiles_SOURCES = tests/mosaic/test_tiles.c tests/mosaic/surface.c \
  tests/mosaic/surface.h
tests_mosaic_test_tiles_CFLAGS = $(test_cflags)
tests_mosaic_test_tiles_LDADD = $(test_libs)
tests_mosaic_test_poles_SOURCES = tests/mosaic/test_poles.c
tests_mosaic_test_poles_CFLAGS = $(test_cflags)
tests_mosaic_test_poles_LDADD = $(test_libs) -lm
tests_mosaic_test_signed_SOURCES = tests/mosaic/test_signed.c
tests_mosaic_test_signed_CFLAGS = $(test_cflags)
tests_mosaic_test_signed_LDADD = $(test_libs)
