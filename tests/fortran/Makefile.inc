TESTS += tests/fortran/test_bindings.sh tests/fortran/test_examples.sh
EXTRA_DIST += tests/fortran/test_bindings.sh tests/fortran/test_examples.sh

if FORTRAN
check_PROGRAMS += tests/fortran/test_crosstide tests/fortran/test_yaxt
TESTS += tests/fortran/test_crosstide tests/fortran/test_yaxt
check_LTLIBRARIES += tests/fortran/libchecks.la
tests_fortran_libchecks_la_SOURCES = tests/fortran/checks.f90
fortran_checks = tests/fortran/collectives.f90 tests/fortran/exchanges.f90 tests/fortran/grids.f90 \
  tests/fortran/lists.f90
tests_fortran_test_crosstide_SOURCES = tests/fortran/test_crosstide.f90 $(fortran_checks)
tests_fortran_test_crosstide_LDADD = tests/fortran/libchecks.la $(fortran_libs)
tests_fortran_test_yaxt_SOURCES = tests/fortran/test_yaxt.f90
tests_fortran_test_yaxt_LDADD = tests/fortran/libchecks.la $(fortran_libs)

tests/fortran/checks.lo: src/fortran/yaxt.lo
$(fortran_checks:.f90=.$(OBJEXT)) tests/fortran/test_yaxt.$(OBJEXT): tests/fortran/checks.lo
tests/fortran/test_crosstide.$(OBJEXT): $(fortran_checks:.f90=.$(OBJEXT))
endif
