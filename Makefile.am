ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include config.h -I$(top_srcdir)/include -I$(top_srcdir)/src
AM_CFLAGS = $(XT_CFLAGS) $(STRICT_CFLAGS) $(OPENMP_CFLAGS)

# Results must not depend on the user's flags, so ours go after them; see m4/xt_arithmetic.m4.
# Automake has no variable for that place. The pattern hides these assignments from it.
%: override CFLAGS := $(CFLAGS:-Ofast=-O3) $(ARITHMETIC_CFLAGS)
%: override FCFLAGS := $(FCFLAGS:-Ofast=-O3)
%: override LDFLAGS := $(filter-out -Ofast -ffast-math -funsafe-math-optimizations,$(LDFLAGS))

# Each folder's Makefile.inc adds to these.
lib_LTLIBRARIES = libcrosstide.la
noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES =
libcore_la_LIBADD =
include_HEADERS = include/crosstide.h
pkginclude_HEADERS = include/crosstide/argument_checks.h
bin_PROGRAMS =
noinst_PROGRAMS =
EXTRA_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
TESTS =
EXTRA_DIST = LICENSE README.md quickstart
CLEANFILES = $(EXTRA_PROGRAMS)

# The tests link libcore, where they can reach the internal names too.
libcrosstide_la_SOURCES =
libcrosstide_la_LIBADD = libcore.la
libcrosstide_la_LDFLAGS = -version-info 1:0:0 -no-undefined -export-symbols-regex '^xt_' \
  $(ARITHMETIC_LDFLAGS)

include src/base/Makefile.inc
include src/index/Makefile.inc
include src/pattern/Makefile.inc
include src/op/Makefile.inc
include src/plan/Makefile.inc
include src/device/Makefile.inc
include src/sum/Makefile.inc
include src/comm/Makefile.inc
include src/xmap/Makefile.inc
include src/transport/Makefile.inc
include src/shm/Makefile.inc
include src/redist/Makefile.inc
include src/runtime/Makefile.inc
include src/decomp/Makefile.inc
include src/registry/Makefile.inc
include src/array/Makefile.inc
include src/mosaic/Makefile.inc
include src/mesh/Makefile.inc
include src/remap/Makefile.inc
include src/netcdf/Makefile.inc
include src/context/Makefile.inc
include src/yaxt/Makefile.inc
include src/fortran/Makefile.inc
include pkg/Makefile.inc
include tools/Makefile.inc
include examples/Makefile.inc
include examples/recipes/Makefile.inc
include bench/Makefile.inc
include docs/Makefile.inc
include tests/Makefile.inc
