cuda_client = tests/device/cuda_client.c tests/device/cuda_client.h tests/device/cuda_subset.h \
  tests/device/stand_in/controls.h

# The stand-ins have the file names of the real libraries.
stand_ins = tests/device/stand_in/libcuda.la tests/device/stand_in/libnvrtc.la \
  tests/device/stand_in/libamdhip64.la tests/device/stand_in/libaware_mpi.la
check_LTLIBRARIES += tests/device/stand_in/libkernels.la $(stand_ins)
stand_in_flags = -shared -rpath /nowhere -version-info

# The driver is built without the user's flags, as sanitizers would slow each access of a kernel
# tenfold. The kernels' own flag must not reach the linker; see stand_in/access.c.
stand_in_cflags = -g -O2 -frounding-math $(ARITHMETIC_CFLAGS)
tests/device/stand_in/libcuda_la-%: override CFLAGS := $(stand_in_cflags)
tests/device/stand_in/libkernels_la-%: override CFLAGS := $(stand_in_cflags) -fsanitize=thread

tests_device_stand_in_libkernels_la_SOURCES = tests/device/stand_in/kernels.c \
  tests/device/stand_in/kernels.h
tests_device_stand_in_libkernels_la_CFLAGS = $(test_cflags)

tests_device_stand_in_libcuda_la_SOURCES = tests/device/stand_in/access.c \
  tests/device/stand_in/context.c tests/device/stand_in/launch.c tests/device/stand_in/memory.c \
  tests/device/stand_in/state.h tests/device/stand_in/stream.c
tests_device_stand_in_libcuda_la_CFLAGS = $(test_cflags)
tests_device_stand_in_libcuda_la_LDFLAGS = $(stand_in_flags) 1 $(ARITHMETIC_LDFLAGS)
tests_device_stand_in_libcuda_la_LIBADD = tests/device/stand_in/libkernels.la -lm

tests_device_stand_in_libnvrtc_la_SOURCES = tests/device/stand_in/nvrtc.c
tests_device_stand_in_libnvrtc_la_CFLAGS = $(test_cflags)
tests_device_stand_in_libnvrtc_la_LDFLAGS = $(stand_in_flags) 13
tests_device_stand_in_libnvrtc_la_LIBADD = tests/device/stand_in/libcuda.la

tests_device_stand_in_libamdhip64_la_SOURCES = tests/device/stand_in/hip.c \
  tests/device/stand_in/hip.h
tests_device_stand_in_libamdhip64_la_LDFLAGS = $(stand_in_flags) 6

tests_device_stand_in_libaware_mpi_la_SOURCES = tests/device/stand_in/aware_mpi.c
tests_device_stand_in_libaware_mpi_la_LDFLAGS = $(tests_libyield_la_LDFLAGS)

check_LTLIBRARIES += tests/device/libgpu_ring.la
tests_device_libgpu_ring_la_SOURCES = tests/device/gpu_ring.c tests/device/gpu_ring.h
tests_device_libgpu_ring_la_CFLAGS = $(test_cflags)
device_libs = tests/device/libgpu_ring.la $(contract_libs)

# The programs of suite.sh: this folder's, and the host's tests that place their arrays.
suite_programs = tests/device/calls tests/device/arithmetic tests/device/refusals tests/device/sweep
placed_programs = tests/redist/test_random tests/redist/test_convert tests/context/test_accumulate \
  tests/op/test_environment tests/array/test_array tests/array/test_weights \
  tests/array/test_own_grids tests/mosaic/test_tiles tests/decomp/test_coupling \
  tests/remap/test_remap tests/remap/test_coupling
suite_programs += tests/device/meeting
tests_device_meeting_CFLAGS = $(test_cflags)
tests_device_meeting_LDADD = $(device_libs)
tests_device_calls_CFLAGS = $(test_cflags)
tests_device_calls_LDADD = $(device_libs)
tests_device_arithmetic_CFLAGS = $(test_cflags)
tests_device_arithmetic_LDADD = $(device_libs)
tests_device_refusals_CFLAGS = $(test_cflags)
tests_device_refusals_LDADD = $(device_libs)
tests_device_sweep_CFLAGS = $(test_cflags)
tests_device_sweep_LDADD = $(device_libs)
tests_device_amd_CFLAGS = $(test_cflags)
tests_device_amd_LDADD = $(device_libs)
tests_device_real_ptx_CFLAGS = $(test_cflags)
tests_device_real_ptx_LDADD = $(device_libs)
tests_device_driver_events_SOURCES = tests/device/driver_events.c $(heap_sources)
tests_device_driver_events_CFLAGS = $(test_cflags)
tests_device_driver_events_LDFLAGS = $(heap_flags)
tests_device_driver_events_LDADD = $(device_libs)
tests_device_misuse_SOURCES = tests/device/misuse.c $(cuda_client)
tests_device_gpu_name_SOURCES = tests/device/gpu_name.c $(cuda_client)

if FORTRAN_2018
suite_programs += tests/device/addresses
tests_device_addresses_SOURCES = tests/device/addresses.f90 $(cuda_client)
tests_device_addresses_LDADD = $(fortran_test_libs)
tests/device/addresses.$(OBJEXT): tests/fortran/checks.lo
endif

check_PROGRAMS += $(suite_programs) tests/device/amd tests/device/driver_events \
  tests/device/gpu_name tests/device/misuse tests/device/real_ptx
device_tests = tests/device/test_exchanges.sh tests/device/test_drivers.sh \
  tests/device/test_strictness.sh tests/device/test_toolkit.sh
TESTS += $(device_tests)
EXTRA_DIST += $(device_tests) tests/device/bundle.sh tests/device/check_gpu.sh \
  tests/device/common.sh tests/device/declarations.cc tests/device/run_bundle.sh \
  tests/device/suite.sh

gpu_programs = $(addsuffix $(EXEEXT),$(suite_programs) $(placed_programs) tests/device/gpu_name \
  bench/gpu/packing)
$(device_tests:.sh=.log): $(gpu_programs) libcrosstide.la

# For a real GPU. "make gpu-bundle" packs this and "make bench-gpu" for another machine.
.PHONY: check-gpu gpu-bundle
check-gpu: $(gpu_programs) tests/libyield.la
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(top_srcdir)/tests/device/check_gpu.sh
gpu-bundle: $(gpu_programs) tests/libyield.la
	@$(AM_TESTS_ENVIRONMENT) $(SHELL) $(top_srcdir)/tests/device/bundle.sh crosstide-gpu.tar.gz \
	  $(gpu_programs)
CLEANFILES += crosstide-gpu.tar.gz
