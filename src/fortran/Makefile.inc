# The Fortran modules, in a library of their own so that the C library needs no Fortran runtime.
# Compilers write module files to the top of the build folder, and look for them there.
AM_FCFLAGS = $(STRICT_FCFLAGS)
fortran_api = src/fortran/api/array.api src/fortran/api/context.api src/fortran/api/core.api \
  src/fortran/api/decomp.api src/fortran/api/exchange.api src/fortran/api/field.api \
  src/fortran/api/index.api src/fortran/api/legacy.api src/fortran/api/mesh.api \
  src/fortran/api/redist.api src/fortran/api/xmap.api
fortran_api += src/fortran/api/device.api src/fortran/api/mosaic.api src/fortran/api/remap.api
fortran_expanded = src/fortran/any.f90 src/fortran/procedures.f90 src/fortran/types.f90 \
  src/fortran/yaxt_procedures.f90 src/fortran/netcdf.f90
fortran_expander = src/fortran/template.awk src/fortran/expand.awk
EXTRA_DIST += src/fortran/api/README.md $(fortran_expander) $(fortran_api) $(fortran_expanded:.f90=.f90.in)
CLEANFILES += $(fortran_expanded)

expand_fortran = $(MKDIR_P) $(@D) && $(AWK) -v features='$(FORTRAN_FEATURES)' \
  -v integer8='$(FORTRAN_INTEGER8)' $(addprefix -f $(srcdir)/,$(fortran_expander)) $< >$@.tmp && \
  mv $@.tmp $@
$(fortran_expanded): %.f90: %.f90.in $(fortran_expander) config.status
	$(AM_V_GEN)$(expand_fortran)
src/fortran/procedures.f90 src/fortran/yaxt_procedures.f90: $(fortran_api)

if FORTRAN
lib_LTLIBRARIES += libcrosstide_fortran.la
libcrosstide_fortran_la_SOURCES = src/fortran/common.f90 src/fortran/legacy.f90 \
  src/fortran/support.f90 src/fortran/untyped.f90 src/fortran/user_xmap.f90 \
  src/fortran/yaxt.f90 src/fortran/glue/array.c \
  src/fortran/glue/call.c src/fortran/glue/call.h src/fortran/glue/context.c \
  src/fortran/glue/core.c src/fortran/glue/decomp.c src/fortran/glue/exchange.c \
  src/fortran/glue/exchange.h src/fortran/glue/field.c src/fortran/glue/index.c \
  src/fortran/glue/iterator.c src/fortran/glue/legacy.c src/fortran/glue/mesh.c \
  src/fortran/glue/redist.c src/fortran/glue/registry.c src/fortran/glue/sum.c \
  src/fortran/glue/view.c src/fortran/glue/view.h src/fortran/glue/xmap.c
libcrosstide_fortran_la_SOURCES += src/fortran/glue/array.h src/fortran/glue/mosaic.c
libcrosstide_fortran_la_SOURCES += src/fortran/glue/device.c src/fortran/glue/remap.c
nodist_libcrosstide_fortran_la_SOURCES = src/fortran/types.f90 src/fortran/yaxt_procedures.f90
libcrosstide_fortran_la_LIBADD = libcrosstide.la
libcrosstide_fortran_la_LDFLAGS = -version-info 1:0:0
fortran_libs = libcrosstide_fortran.la libcrosstide.la

src/fortran/common.lo src/fortran/user_xmap.lo: src/fortran/types.lo src/fortran/support.lo
src/fortran/untyped.lo: src/fortran/types.lo
src/fortran/legacy.lo: src/fortran/common.lo
src/fortran/yaxt_procedures.lo: src/fortran/legacy.lo src/fortran/user_xmap.lo
# A program may depend on yaxt.lo for both modules.
src/fortran/yaxt.lo: src/fortran/yaxt_procedures.lo $(own_module_objects)

# Some compilers read the modules behind the one that a program uses, so all are installed.
shared_modules = crosstide_common.mod crosstide_support.mod crosstide_types.mod \
  crosstide_user_xmap.mod
yaxt_modules = yaxt.mod crosstide_legacy.mod crosstide_yaxt_procedures.mod $(shared_modules)
$(yaxt_modules): src/fortran/yaxt.lo ; @:
CLEANFILES += *.mod

if FORTRAN_2018
libcrosstide_fortran_la_SOURCES += src/fortran/crosstide.f90
nodist_libcrosstide_fortran_la_SOURCES += src/fortran/any.f90 src/fortran/procedures.f90
if GFORTRAN
libcrosstide_fortran_la_SOURCES += src/fortran/glue/gfortran.c
endif
src/fortran/any.lo: src/fortran/support.lo
src/fortran/procedures.lo: src/fortran/any.lo src/fortran/user_xmap.lo
src/fortran/crosstide.lo: src/fortran/procedures.lo src/fortran/common.lo

own_modules = crosstide.mod crosstide_any.mod crosstide_procedures.mod
nodist_include_HEADERS = $(own_modules) $(shared_modules)
yaxt_modules += $(own_modules)
own_module_objects = src/fortran/crosstide.lo

# The helpers of glue/call.c are hidden in their library, so this one links them too.
if HAVE_NETCDF
lib_LTLIBRARIES += libcrosstide-netcdf_fortran.la
libcrosstide_netcdf_fortran_la_SOURCES = src/fortran/glue/netcdf.c src/fortran/glue/call.c
nodist_libcrosstide_netcdf_fortran_la_SOURCES = src/fortran/netcdf.f90
libcrosstide_netcdf_fortran_la_LIBADD = libcrosstide-netcdf.la $(fortran_libs)
libcrosstide_netcdf_fortran_la_LDFLAGS = -version-info 0:0:0
nodist_include_HEADERS += crosstide_netcdf.mod
src/fortran/netcdf.lo: src/fortran/any.lo src/fortran/types.lo
crosstide_netcdf.mod: src/fortran/netcdf.lo ; @:
endif
endif
endif
