usage_sources = tests/shm/usage.c tests/shm/usage.h

check_PROGRAMS += tests/shm/test_arena
TESTS += tests/shm/test_arena
tests_shm_test_arena_SOURCES = tests/shm/test_arena.c $(usage_sources)
tests_shm_test_arena_CFLAGS = $(test_cflags)
tests_shm_test_arena_LDADD = $(contract_libs)

check_PROGRAMS += tests/shm/test_pingpong
TESTS += tests/shm/test_pingpong
tests_shm_test_pingpong_SOURCES = tests/shm/test_pingpong.c $(usage_sources)
tests_shm_test_pingpong_CFLAGS = $(test_cflags)
tests_shm_test_pingpong_LDADD = $(contract_libs)

check_PROGRAMS += tests/shm/test_cancel
TESTS += tests/shm/test_cancel
tests_shm_test_cancel_CFLAGS = $(test_cflags)
tests_shm_test_cancel_LDADD = $(contract_libs)

check_PROGRAMS += tests/shm/halos
TESTS += tests/shm/halos.sh
tests_shm_halos_SOURCES = tests/shm/halos.c $(usage_sources)
tests_shm_halos_CFLAGS = $(test_cflags)
tests_shm_halos_LDADD = $(test_libs)

check_PROGRAMS += tests/shm/test_backlog
TESTS += tests/shm/test_backlog
tests_shm_test_backlog_SOURCES = tests/shm/test_backlog.c $(usage_sources)
tests_shm_test_backlog_CFLAGS = $(test_cflags)
tests_shm_test_backlog_LDADD = $(test_libs)

check_PROGRAMS += tests/shm/peer_writes
TESTS += tests/shm/valgrind.sh
tests_shm_peer_writes_LDADD = libcore.la
EXTRA_DIST += tests/shm/halos.sh tests/shm/valgrind.sh

.PHONY: check-valgrind
check-valgrind: all tests/libyield.la tests/shm/peer_writes$(EXEEXT)
	$(AM_TESTS_ENVIRONMENT) $(SHELL) $(top_srcdir)/tests/shm/valgrind.sh all
