fortran_scripts = tests/fortran/test_bindings.sh tests/fortran/test_compile.sh \
  tests/fortran/test_examples.sh tests/fortran/test_reference.sh tests/fortran/test_ways.sh
fortran_programs =
ways_programs =
ways_tables = tests/fortran/ways/expand.awk tests/fortran/ways/ways.txt tests/fortran/ways/calls.txt
EXTRA_DIST += $(fortran_scripts) $(ways_tables) tests/fortran/reference.awk
CLEANFILES += tests/fortran/ways_O0.f90 tests/fortran/ways_O2.f90

if FORTRAN
check_LTLIBRARIES += tests/fortran/libchecks.la
tests_fortran_libchecks_la_SOURCES = tests/fortran/checks.f90
fortran_test_libs = tests/fortran/libchecks.la $(fortran_libs)
tests/fortran/checks.lo: src/fortran/yaxt.lo

fortran_programs += tests/fortran/test_yaxt
tests_fortran_test_yaxt_SOURCES = tests/fortran/test_yaxt.f90
tests_fortran_test_yaxt_LDADD = $(fortran_test_libs)
tests/fortran/test_yaxt.$(OBJEXT): tests/fortran/checks.lo
endif

if FORTRAN_2018
fortran_programs += tests/fortran/test_crosstide
fortran_checks = tests/fortran/collectives.f90 tests/fortran/contradictions.f90 \
  tests/fortran/exchanges.f90 tests/fortran/grids.f90 tests/fortran/lists.f90
fortran_checks += tests/fortran/remaps.f90
fortran_checks += tests/fortran/coupling.f90
fortran_checks += tests/fortran/models.f90 tests/fortran/tiles.f90
tests_fortran_test_crosstide_SOURCES = tests/fortran/test_crosstide.f90 $(fortran_checks)
tests_fortran_test_crosstide_LDADD = $(fortran_test_libs)
$(fortran_checks:.f90=.$(OBJEXT)): tests/fortran/checks.lo
tests/fortran/test_crosstide.$(OBJEXT): $(fortran_checks:.f90=.$(OBJEXT))

check_LTLIBRARIES += tests/fortran/libways.la
tests_fortran_libways_la_SOURCES = tests/fortran/ways/fixture.f90
tests/fortran/ways/fixture.lo: tests/fortran/checks.lo
ways_programs += tests/fortran/ways_O0 tests/fortran/ways_O2
nodist_tests_fortran_ways_O0_SOURCES = tests/fortran/ways_O0.f90
nodist_tests_fortran_ways_O2_SOURCES = tests/fortran/ways_O2.f90
tests_fortran_ways_O0_LDADD = tests/fortran/libways.la $(fortran_test_libs)
tests_fortran_ways_O2_LDADD = tests/fortran/libways.la $(fortran_test_libs)
tests/fortran/ways_O0.f90 tests/fortran/ways_O2.f90: tests/fortran/ways_%.f90: $(ways_tables) config.status
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	  $(AWK) -v features='$(FORTRAN_FEATURES)' -v level=$* -f $(filter-out config.status,$^) >$@
ways_objects = $(addsuffix .$(OBJEXT),$(ways_programs))
# The level comes last, so that it overrides the one in FCFLAGS.
$(ways_objects): tests/fortran/ways_%.$(OBJEXT): tests/fortran/ways_%.f90 \
  tests/fortran/ways/fixture.lo
	$(AM_V_FC)$(FC) $(FCFLAGS) $(WAYS_FCFLAGS) -$* -c -o $@ $<
endif

if FORTRAN_F08
fortran_programs += tests/fortran/test_f08
tests_fortran_test_f08_SOURCES = tests/fortran/test_f08.f90
tests_fortran_test_f08_LDADD = $(fortran_test_libs)
tests/fortran/test_f08.$(OBJEXT): tests/fortran/checks.lo
endif

check_PROGRAMS += $(fortran_programs) $(ways_programs)
TESTS += $(fortran_scripts) $(fortran_programs)

.PHONY: check-fortran
check-fortran: tests/libyield.la $(fortran_programs) $(ways_programs) $(fortran_references)
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS check_PROGRAMS= check_LTLIBRARIES= \
	  TESTS='$(filter-out %examples.sh,$(fortran_scripts)) $(fortran_programs)'
