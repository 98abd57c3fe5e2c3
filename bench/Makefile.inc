# "make bench" builds each program in `benchmarks` and runs it on two ranks.
EXTRA_LTLIBRARIES = bench/libtiming.la
bench_libtiming_la_SOURCES = bench/timing.c bench/timing.h
bench_libs = bench/libtiming.la libcrosstide.la
benchmarks =
EXTRA_PROGRAMS += $(benchmarks)
CLEANFILES += $(EXTRA_LTLIBRARIES)

.PHONY: bench bench-programs
bench-programs: $(benchmarks)
bench: $(benchmarks)
	@for program in $(benchmarks); do echo "== $$program"; \
	  $(MPIEXEC) -bind-to core -n 2 ./$$program || exit; done

benchmarks += bench/index_lists
bench_index_lists_SOURCES = bench/index_lists.c
bench_index_lists_LDADD = $(bench_libs)

benchmarks += bench/short_lived
bench_short_lived_SOURCES = bench/short_lived.c
bench_short_lived_LDADD = $(bench_libs)

benchmarks += bench/output
bench_output_SOURCES = bench/output.c
bench_output_LDADD = $(bench_libs)

benchmarks += bench/decomp_maps
bench_decomp_maps_SOURCES = bench/decomp_maps.c
bench_decomp_maps_LDADD = $(bench_libs)

benchmarks += bench/remap
bench_remap_SOURCES = bench/remap.c
bench_remap_LDADD = $(bench_libs) -lm

benchmarks += bench/map_setup
bench_map_setup_SOURCES = bench/map_setup.c
bench_map_setup_LDADD = $(bench_libs)

benchmarks += bench/exact_sum bench/collectives
bench_exact_sum_SOURCES = bench/exact_sum.c
bench_exact_sum_LDADD = $(bench_libs)
bench_collectives_SOURCES = bench/collectives.c
bench_collectives_LDADD = $(bench_libs)

benchmarks += bench/gather bench/transposes
bench_gather_SOURCES = bench/gather.c
bench_gather_LDADD = $(bench_libs) -lm
bench_transposes_SOURCES = bench/transposes.c
bench_transposes_CPPFLAGS = $(AM_CPPFLAGS) $(FFTW_CFLAGS)
bench_transposes_LDADD = $(bench_libs) $(FFTW_LIBS) -lm

if FORTRAN_F08
benchmarks += bench/from_fortran
bench_from_fortran_SOURCES = bench/from_fortran.f90 bench/from_fortran_c.c bench/timing_fortran.f90
bench_from_fortran_LDADD = bench/libtiming.la $(fortran_libs)
bench/from_fortran.$(OBJEXT): src/fortran/yaxt.lo bench/timing_fortran.$(OBJEXT)
endif

# These two need an installed FMS or ESMF, so "make bench" leaves them out: see docs/comparisons.md.
if FORTRAN_F08
EXTRA_PROGRAMS += bench/halos_fms
bench_halos_fms_SOURCES = bench/halos_fms.f90 bench/timing_fortran.f90
bench_halos_fms_LDADD = bench/libtiming.la $(fortran_libs) $(PEER_LIBS)
bench/halos_fms.$(OBJEXT): src/fortran/yaxt.lo bench/timing_fortran.$(OBJEXT)
endif
if FORTRAN
AM_FCFLAGS += $(PEER_FCFLAGS)
EXTRA_PROGRAMS += bench/remap_esmf
bench_remap_esmf_SOURCES = bench/remap.c bench/esmf_calls.f90
bench_remap_esmf_CPPFLAGS = $(AM_CPPFLAGS) -DWITH_ESMF
bench_remap_esmf_LDADD = $(bench_libs) $(PEER_LIBS) -lm
endif

benchmarks += bench/exchanges bench/accumulations
EXTRA_LTLIBRARIES += bench/libjobs.la
bench_libjobs_la_SOURCES = bench/exchange/by_hand.c bench/exchange/by_petsc.c \
  bench/exchange/by_xt.c bench/exchange/job.c bench/exchange/job.h bench/exchange/jobs.c \
  bench/exchange/real_jobs.c bench/exchange/shapes.c
bench_libjobs_la_CPPFLAGS = $(AM_CPPFLAGS) $(PETSC_CFLAGS) \
  -DDATA_FOLDER='"$(abs_top_srcdir)/../shared/data"'
bench_libjobs_la_LIBADD = tools/libreplay.la $(PETSC_LIBS) -ldl -lm
bench_exchanges_SOURCES = bench/exchange/main.c
bench_exchanges_LDADD = bench/libjobs.la $(bench_libs)
bench_accumulations_SOURCES = bench/exchange/accumulate.c
bench_accumulations_LDADD = bench/libjobs.la $(bench_libs)

include bench/simulated/Makefile.inc
include bench/gpu/Makefile.inc
