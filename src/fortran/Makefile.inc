# The Fortran modules, in a library of their own so that the C library needs no Fortran runtime.
# Compilers write module files to the top of the build folder, and look for them there.
AM_FCFLAGS = $(STRICT_FCFLAGS)
EXTRA_DIST += src/fortran/start.inc

if FORTRAN
fortran_parts = src/fortran/array.f90 src/fortran/compound.f90 src/fortran/context.f90 \
  src/fortran/core.f90 src/fortran/decomp.f90 src/fortran/exchange.f90 src/fortran/field.f90 \
  src/fortran/index.f90 src/fortran/iterator.f90 src/fortran/mesh.f90 src/fortran/redist.f90 \
  src/fortran/registry.f90 src/fortran/start.f90 src/fortran/xmap.f90
fortran_base = src/fortran/text.f90 src/fortran/types.f90

lib_LTLIBRARIES += libcrosstide_fortran.la
libcrosstide_fortran_la_SOURCES = $(fortran_base) $(fortran_parts) src/fortran/crosstide.f90 \
  src/fortran/legacy.f90 src/fortran/yaxt.f90 src/fortran/glue/array.c src/fortran/glue/call.c \
  src/fortran/glue/call.h src/fortran/glue/context.c src/fortran/glue/core.c \
  src/fortran/glue/decomp.c src/fortran/glue/exchange.c src/fortran/glue/field.c \
  src/fortran/glue/index.c src/fortran/glue/iterator.c src/fortran/glue/legacy.c \
  src/fortran/glue/mesh.c src/fortran/glue/redist.c src/fortran/glue/registry.c \
  src/fortran/glue/sum.c src/fortran/glue/xmap.c
libcrosstide_fortran_la_LIBADD = libcrosstide.la
libcrosstide_fortran_la_LDFLAGS = -version-info 0:0:0
fortran_libs = libcrosstide_fortran.la libcrosstide.la

$(fortran_parts:.f90=.lo): $(fortran_base:.f90=.lo)
src/fortran/start.lo: src/fortran/start.inc
src/fortran/legacy.lo: src/fortran/core.lo
src/fortran/crosstide.lo: $(fortran_parts:.f90=.lo)
src/fortran/yaxt.lo: src/fortran/crosstide.lo src/fortran/legacy.lo

# Some compilers read the modules behind the one that a program uses, so all are installed.
inner_modules = $(patsubst src/fortran/%.f90,crosstide_%.mod,$(fortran_base) $(fortran_parts))
nodist_include_HEADERS = crosstide.mod $(inner_modules)
yaxt_modules = yaxt.mod crosstide_legacy.mod $(nodist_include_HEADERS)
$(yaxt_modules): src/fortran/yaxt.lo ; @:
CLEANFILES += *.mod
endif
