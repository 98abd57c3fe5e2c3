check_PROGRAMS += tests/tools/test_parts
TESTS += tests/tools/test_parts tests/tools/test_replay.sh
EXTRA_DIST += tests/tools/test_replay.sh tests/tools/fuzz_readers.c \
  tests/tools/replay_helpers.sh tests/tools/test_replay_netcdf.sh
if HAVE_NETCDF
TESTS += tests/tools/test_replay_netcdf.sh
endif

check_PROGRAMS += tests/tools/reported_job
TESTS += tests/tools/test_report.sh
EXTRA_DIST += tests/tools/test_report.sh
tests_tools_reported_job_CFLAGS = $(test_cflags)
tests_tools_reported_job_LDADD = libcore.la

tests_tools_test_parts_SOURCES = tests/tools/test_parts.c
tests_tools_test_parts_CFLAGS = $(test_cflags)
tests_tools_test_parts_LDADD = tools/libreplay.la $(test_libs)
