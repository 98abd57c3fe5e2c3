check_LTLIBRARIES += tests/contract/libring.la
tests_contract_libring_la_SOURCES = tests/contract/ring.c tests/contract/ring.h
tests_contract_libring_la_CFLAGS = $(test_cflags)
contract_libs = tests/contract/libring.la $(test_libs)

check_PROGRAMS += tests/contract/test_contract
TESTS += tests/contract/test_contract
tests_contract_test_contract_SOURCES = tests/contract/test_contract.c tests/contract/topics.h \
  tests/contract/arrays.c tests/contract/call_mistakes.c tests/contract/constructor_mistakes.c \
  tests/contract/datatypes.c tests/contract/lifetimes.c tests/contract/waiting.c
tests_contract_test_contract_CFLAGS = $(test_cflags)
tests_contract_test_contract_LDADD = $(contract_libs)

check_PROGRAMS += tests/contract/test_faults
TESTS += tests/contract/test_faults
tests_contract_test_faults_SOURCES = tests/contract/test_faults.c tests/contract/fault_jobs.c \
  tests/contract/faults.h $(heap_sources)
tests_contract_test_faults_CFLAGS = $(test_cflags)
tests_contract_test_faults_LDFLAGS = $(heap_flags) -Wl,--wrap=xti_arena_alloc,--wrap=xti_arena_free
tests_contract_test_faults_LDADD = $(contract_libs)

check_PROGRAMS += tests/contract/test_system
TESTS += tests/contract/test_system
tests_contract_test_system_SOURCES = tests/contract/test_system.c
tests_contract_test_system_CFLAGS = $(test_cflags)
tests_contract_test_system_LDFLAGS = -Wl,--wrap=memfd_create,--wrap=fchmod,--wrap=ftruncate \
  -Wl,--wrap=mmap,--wrap=readlink,--wrap=open,--wrap=madvise,--wrap=sched_yield \
  -Wl,--wrap=process_vm_readv,--wrap=process_vm_writev,--wrap=xti_arena_open
tests_contract_test_system_LDADD = $(contract_libs)

check_PROGRAMS += tests/contract/test_hangs
TESTS += tests/contract/test_hangs
tests_contract_test_hangs_CFLAGS = $(test_cflags)
tests_contract_test_hangs_LDADD = $(contract_libs)

check_PROGRAMS += tests/contract/test_stress
TESTS += tests/contract/test_stress
tests_contract_test_stress_CFLAGS = $(test_cflags)
tests_contract_test_stress_LDADD = $(contract_libs)

check_PROGRAMS += tests/contract/test_scale
TESTS += tests/contract/test_scale
tests_contract_test_scale_SOURCES = tests/contract/test_scale.c $(heap_sources)
tests_contract_test_scale_CFLAGS = $(test_cflags)
tests_contract_test_scale_LDFLAGS = $(heap_flags)
tests_contract_test_scale_LDADD = $(contract_libs)

check_PROGRAMS += tests/contract/test_e3sm
TESTS += tests/contract/test_e3sm
tests_contract_test_e3sm_CFLAGS = $(test_cflags)
tests_contract_test_e3sm_LDADD = $(test_libs)

check_PROGRAMS += tests/contract/ending
TESTS += tests/contract/endings.sh tests/contract/model.sh
check_PROGRAMS += tests/contract/ending_other_mpi
tests_contract_ending_other_mpi_SOURCES = tests/contract/other_mpi.c
tests_contract_ending_other_mpi_LDADD = libcrosstide.la
tests_contract_ending_CFLAGS = $(test_cflags)
tests_contract_ending_LDADD = $(contract_libs)
EXTRA_DIST += tests/contract/endings.sh tests/contract/model.sh tests/contract/channel.pml

EXTRA_PROGRAMS += tests/contract/test_slow
tests_contract_test_slow_CFLAGS = $(test_cflags)
tests_contract_test_slow_LDADD = $(contract_libs)

# Some minutes, and 5 GB of memory.
run_slow = $(AM_TESTS_ENVIRONMENT) TEST_TIMEOUT=1800 $(SHELL) $(top_srcdir)/tests/support/mpirun.sh
.PHONY: check-slow
check-slow: tests/libyield.la tests/contract/test_slow$(EXEEXT) tests/contract/test_scale$(EXEEXT) \
  tests/contract/test_stress$(EXEEXT) tests/contract/test_faults$(EXEEXT)
	$(run_slow) 2 tests/contract/test_slow
	$(run_slow) 128/16 tests/contract/test_scale
	$(run_slow) 3 env TEST_ROUNDS=5000 tests/contract/test_stress
	$(run_slow) 3/2 env TEST_VICTIM=0 tests/contract/test_faults
	$(AM_TESTS_ENVIRONMENT) $(SHELL) $(top_srcdir)/tests/contract/model.sh all || test $$? = 77
