# "make bench-simulated" compiles the library anew with SimGrid's smpicc, and runs it on simulated
# clusters. SIMULATED_RANKS="256 1024" gives the larger ones, and SIMULATED_JOBS picks jobs.
SMPICC = smpicc
SIMULATED_RANKS = 16 64
simulated_own = bench/simulated/by_crosstide.c bench/simulated/by_hand.c bench/simulated/clock.c \
  bench/simulated/jobs.c bench/simulated/main.c bench/simulated/stand_ins.c
simulated_headers = bench/simulated/simulated.h bench/simulated/stand_ins.h
EXTRA_DIST += $(simulated_own) $(simulated_headers) bench/simulated/run.sh

simulated_library = $(patsubst %.c,simulated/%.o,$(filter %.c,$(filter-out src/context/% \
  src/fortran/% src/mesh/% src/registry/% src/yaxt/%,$(libcore_la_SOURCES) \
  $(nodist_libcore_la_SOURCES))))
if AVX2
simulated_library += simulated/avx2_kernels.o simulated/avx2_multiply.o
endif
simulated_objects = $(patsubst %.c,simulated/%.o,$(simulated_own) bench/timing.c)
simulated_compile = $(MKDIR_P) $(@D) && $(SMPICC) -DSMPI_NO_OVERRIDE_MALLOC -D_GNU_SOURCE= -I. \
  $(AM_CPPFLAGS) $(XT_CFLAGS) $(CFLAGS) -w -MMD -MP -c -o $@
simulated_stand_ins = -include $(top_srcdir)/bench/simulated/stand_ins.h

simulated/src/%.o: src/%.c
	$(AM_V_CC)$(simulated_compile) $(simulated_stand_ins) $<
simulated/avx2_%.o: src/plan/%.c
	$(AM_V_CC)$(simulated_compile) -mavx2 -DKERNELS=xti_avx2_$* $<
simulated/bench/%.o: bench/%.c
	$(AM_V_CC)$(simulated_compile) -O3 -march=native $<
-include $(wildcard $(simulated_library:.o=.d) $(simulated_objects:.o=.d))

simulated/cluster: $(simulated_objects) $(simulated_library)
	$(AM_V_at)rm -f simulated/library.a && $(AR) crs simulated/library.a $(simulated_library)
	$(AM_V_CCLD)$(SMPICC) -o $@ $(simulated_objects) simulated/library.a -lm \
	  -Wl,--wrap=xti_view_copy
CLEANFILES += simulated/cluster simulated/library.a $(simulated_objects) $(simulated_library) \
  $(simulated_objects:.o=.d) $(simulated_library:.o=.d)

.PHONY: bench-simulated
bench-simulated: simulated/cluster
	$(SHELL) $(top_srcdir)/bench/simulated/run.sh simulated/cluster "$(SIMULATED_RANKS)" \
	  $(SIMULATED_JOBS)
