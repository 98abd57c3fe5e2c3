# A test program is tests/FOLDER/test_NAME.c; support/launch.sh reads its "RANKS:" line.
LOG_COMPILER = $(SHELL) $(top_srcdir)/tests/support/launch.sh
AM_TESTS_ENVIRONMENT = export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' \
  MPIEXEC='$(MPIEXEC)' CC='$(CC)' FC='$(FC)' LDFLAGS='$(LDFLAGS)';
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = $(SHELL)

test_cflags = $(XT_CFLAGS) $(OPENMP_CFLAGS) $(CHECK_CFLAGS) -I$(top_srcdir)/tests
test_libs = tests/libsupport.la libcore.la $(CHECK_LIBS)

check_LTLIBRARIES += tests/libsupport.la tests/libyield.la
tests_libsupport_la_SOURCES = tests/support/harness.c tests/support/harness.h \
  tests/device/placed_arrays.c tests/device/placed_arrays.h $(cuda_client)
tests_libsupport_la_LIBADD = -ldl
tests_libsupport_la_CFLAGS = $(test_cflags)
tests_libyield_la_SOURCES = tests/support/yield.c
tests_libyield_la_LDFLAGS = -module -avoid-version -shared -rpath /nowhere
tests_libyield_la_LIBADD = -ldl
heap_sources = tests/support/heap.c tests/support/heap.h
heap_flags = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=free \
  -Wl,--wrap=emalloc,--wrap=_mark_point
check_LTLIBRARIES += tests/libleaks.la
tests_libleaks_la_SOURCES = tests/support/leaks.c
tests_libleaks_la_LDFLAGS = $(tests_libyield_la_LDFLAGS)
tests_libleaks_la_LIBADD = -ldl
EXTRA_DIST += tests/support/launch.sh tests/support/mpirun.sh

TESTS += tests/support/test_headers.sh tests/support/test_real_data.sh
EXTRA_DIST += tests/support/test_headers.sh tests/support/test_real_data.sh

include tests/index/Makefile.inc
include tests/pattern/Makefile.inc
include tests/op/Makefile.inc
include tests/sum/Makefile.inc
include tests/xmap/Makefile.inc
include tests/redist/Makefile.inc
include tests/decomp/Makefile.inc
include tests/array/Makefile.inc
include tests/mosaic/Makefile.inc
include tests/mesh/Makefile.inc
include tests/remap/Makefile.inc
include tests/context/Makefile.inc
include tests/yaxt/Makefile.inc
include tests/fortran/Makefile.inc
include tests/tools/Makefile.inc
include tests/contract/Makefile.inc
include tests/transport/Makefile.inc
include tests/shm/Makefile.inc
include tests/device/Makefile.inc

# The quick part of the suite that reaches the vector kernels, to run with CROSSTIDE_VECTOR=0.
kernel_tests = tests/pattern/test_pattern tests/redist/test_random tests/array/test_large \
  tests/sum/test_sum tests/op/test_numbers tests/context/test_accumulate \
  tests/remap/test_remap
.PHONY: check-kernels
check-kernels:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(kernel_tests)'

# "make check-only ONLY=PATTERN" builds and runs the tests whose paths match a regular expression.
matching = $(shell printf '%s\n' $(1) | grep -E '$(ONLY)')
.PHONY: check-only
check-only:
	@test -n '$(call matching,$(TESTS))' || { echo 'No test matches $(ONLY)'; exit 1; }
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(call matching,$(TESTS))' \
	  check_PROGRAMS='$(call matching,$(check_PROGRAMS))'
