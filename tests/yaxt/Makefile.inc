check_PROGRAMS += tests/yaxt/test_names
TESTS += tests/yaxt/test_names tests/yaxt/test_interface.sh tests/yaxt/test_argument_checks.sh
tests_yaxt_test_names_SOURCES = tests/yaxt/test_names.c
tests_yaxt_test_names_CFLAGS = $(test_cflags)
tests_yaxt_test_names_LDADD = $(test_libs)
EXTRA_DIST += tests/support/declared.sh tests/yaxt/test_interface.sh tests/yaxt/check_install.sh \
  tests/yaxt/test_argument_checks.sh tests/yaxt/client/CMakeLists.txt \
  tests/yaxt/client/yaxt_client.c

# Builds the library twice more, which is too slow for "make check".
.PHONY: check-install
check-install: dist tests/libyield.la
	$(AM_TESTS_ENVIRONMENT) MAKE='$(MAKE)' \
	  $(SHELL) $(srcdir)/tests/yaxt/check_install.sh $(abs_top_builddir)/$(distdir).tar.gz
