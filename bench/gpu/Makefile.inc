# It needs an NVIDIA GPU, so "make bench" leaves it out.
EXTRA_PROGRAMS += bench/gpu/packing
bench_gpu_packing_SOURCES = bench/gpu/packing.c bench/gpu/by_hand.h $(cuda_client)
bench_gpu_packing_LDADD = $(bench_libs)
bench-programs: bench/gpu/packing$(EXEEXT)

.PHONY: bench-gpu
bench-gpu: bench/gpu/packing$(EXEEXT)
	@$(MPIEXEC) -n 1 bench/gpu/packing
