# A prefix of our own that looks like an installed YAXT, so that a real one is never overwritten.
yaxt_prefix = $(pkglibdir)/yaxt
yaxtincludedir = $(yaxt_prefix)/include
yaxtpkgincludedir = $(yaxtincludedir)/crosstide
yaxtlibdir = $(yaxt_prefix)/lib
yaxtpkgconfigdir = $(yaxtlibdir)/pkgconfig

yaxtinclude_HEADERS = include/crosstide.h include/yaxt.h
yaxtpkginclude_HEADERS = $(pkginclude_HEADERS)
pkgconfig_DATA = pkg/crosstide.pc
yaxtpkgconfig_DATA = pkg/yaxt_c.pc

# Each pair is one of our libraries and the name that YAXT's clients link it by.
yaxt_libraries = libcrosstide:libyaxt_c
# Clients may include any of these from xt/; each is all of yaxt.h.
yaxt_headers = mergesort quicksort sort_common xt_config xt_core xt_idxempty xt_idxlist \
  xt_idxlist_collection xt_idxmod xt_idxsection xt_idxstripes xt_idxvec xt_mpi xt_redist \
  xt_redist_collection xt_redist_collection_static xt_redist_p2p xt_redist_repeat \
  xt_redist_single_array_base xt_request xt_request_msgs xt_request_msgs_ebuf \
  xt_request_msgs_packed xt_sort xt_stripe xt_xmap xt_xmap_all2all xt_xmap_dist_dir \
  xt_xmap_dist_dir_bucket_gen xt_xmap_dist_dir_bucket_gen2 xt_xmap_dist_dir_intercomm \
  xt_xmap_intersection

if FORTRAN
nodist_yaxtinclude_HEADERS = $(yaxt_modules)
pkgconfig_DATA += pkg/crosstide-fortran.pc
yaxtpkgconfig_DATA += pkg/yaxt.pc
yaxt_libraries += libcrosstide_fortran:libyaxt
endif

if HAVE_NETCDF
pkgconfig_DATA += pkg/crosstide-netcdf.pc
if FORTRAN_2018
pkgconfig_DATA += pkg/crosstide-netcdf-fortran.pc
endif
endif

cmakedir = $(libdir)/cmake/Crosstide
cmake_DATA = pkg/CrosstideConfig.cmake pkg/CrosstideConfigVersion.cmake

configured = pkg/crosstide.pc pkg/crosstide-fortran.pc pkg/yaxt.pc pkg/yaxt_c.pc $(cmake_DATA) \
  pkg/crosstide-netcdf.pc pkg/crosstide-netcdf-fortran.pc
EXTRA_DIST += $(configured:=.in) pkg/yaxt-links.sh
CLEANFILES += $(configured)

$(configured): %: %.in Makefile
	$(AM_V_GEN)$(MKDIR_P) pkg && sed -e 's|@prefix[@]|$(prefix)|' -e 's|@libdir[@]|$(libdir)|' \
	  -e 's|@includedir[@]|$(includedir)|' -e 's|@yaxt_prefix[@]|$(yaxt_prefix)|' \
	  -e 's|@CC[@]|$(firstword $(CC))|' -e 's|@FC[@]|$(firstword $(FC))|' \
	  -e 's|@netcdf_libs[@]|$(NETCDF_LIBS)|' \
	  -e 's|@VERSION[@]|$(VERSION)|g' -e 's|@private_libs[@]|$(OPENMP_CFLAGS) $(LIBS)|' $< >$@

yaxt_links = $(SHELL) $(srcdir)/pkg/yaxt-links.sh
install-data-local: $(lib_LTLIBRARIES)
	$(yaxt_links) install '$(DESTDIR)$(yaxt_prefix)' '$(yaxt_libraries)' '$(yaxt_headers)'
uninstall-local:
	$(yaxt_links) uninstall '$(DESTDIR)$(yaxt_prefix)' '$(yaxt_libraries)' '$(yaxt_headers)'
