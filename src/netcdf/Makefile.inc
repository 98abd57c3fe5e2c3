# Weights from files, in a library of their own so that libcrosstide needs no netCDF.
pkginclude_HEADERS += include/crosstide/weights_file.h
netcdf_sources = src/netcdf/classic.c src/netcdf/classic.h src/netcdf/file.c src/netcdf/file.h \
  src/netcdf/read.c

if HAVE_NETCDF
lib_LTLIBRARIES += libcrosstide-netcdf.la
libcrosstide_netcdf_la_SOURCES = $(netcdf_sources)
libcrosstide_netcdf_la_CPPFLAGS = $(AM_CPPFLAGS) $(NETCDF_CFLAGS)
libcrosstide_netcdf_la_LIBADD = libcrosstide.la $(NETCDF_LIBS)
libcrosstide_netcdf_la_LDFLAGS = -version-info 0:0:0 -no-undefined -export-symbols-regex '^xt_' \
  $(ARITHMETIC_LDFLAGS)
weights_file_libs = libcrosstide-netcdf.la
endif
