/* The stand-in's modules and launches. A module only has to hold a kernel's name; what runs is the
 * host's copy of that kernel, one thread after another and in a shuffled order. */
#include <elf.h>
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#include "kernels.h"
#include "state.h"

enum { MAX_KERNELS = 16, MAX_PARAMETER_SIZE = 4096, MAX_BLOCK_SIZE = 1024, MAX_BLOCKS_Y = 65535 };

/* What a CUfunction really points to. */
struct function {
  const struct CUfunc_st *kernel;
  CUmodule module;
};

struct CUmod_st {
  struct object object;
  char *image;
  size_t size;
  struct function functions[MAX_KERNELS];
};

static void release(struct object *object) {
  CUmodule module = (CUmodule)object;
  if (stand_in_controls.text == module->image) stand_in_controls.text = NULL;
  free(module->image);
  free(module);
}

/* Machine code from a real NVRTC is an ELF file, whose names lie before its table of sections. */
CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  ENTER(NEEDS_CONTEXT | MAY_FAIL);
  const bool is_machine_code = strncmp(image, ELFMAG, SELFMAG) == 0;
  const Elf64_Ehdr *header = image;
  if (is_machine_code && header->e_machine != EM_CUDA) return CUDA_ERROR_INVALID_IMAGE;
  CUmodule made = zeroed(sizeof *made);
  made->size = is_machine_code ? header->e_shoff : strlen(image) + 1;
  made->image = memcpy(zeroed(made->size), image, made->size);
  object_add(&made->object, MODULE, release);
  stand_in_controls.text = is_machine_code ? NULL : made->image;
  *module = made;
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  ENTER(NEEDS_CONTEXT);
  object_check(module, MODULE, __func__);
  object_destroy(&module->object);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  ENTER(NEEDS_CONTEXT | MAY_FAIL);
  object_check(module, MODULE, __func__);
  if (!memmem(module->image, module->size, name, strlen(name))) return CUDA_ERROR_NOT_FOUND;
  for (int i = 0; stand_in_kernels[i].name; i++)
    if (strcmp(stand_in_kernels[i].name, name) == 0) {
      module->functions[i] = (struct function){&stand_in_kernels[i], module};
      *function = (CUfunction)&module->functions[i];
      return CUDA_SUCCESS;
    }
  misuse("it has no copy of the kernel %s", name);
}

struct launch {
  struct work work;
  struct function function;
  unsigned blocks_x, blocks_y, block_size;
  _Alignas(16) char parameter[MAX_PARAMETER_SIZE];
};

/* A GPU rounds to nearest, keeps subnormals and traps nothing, whatever the host does. */
static void set_arithmetic(enum kernel_fault fault) {
  fesetenv(FE_DFL_ENV);
  if (fault == ROUNDS_UPWARD) fesetround(FE_UPWARD);
#ifdef __x86_64__
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() & ~0x8040U); /* Intel's fesetenv keeps these */
  if (fault == FLUSHES_SUBNORMALS) __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040U);
#endif
}

/* The step is a prime above any number of threads, so it reaches each of them once. The parameter
 * is on the stack, where a kernel may read. */
static void run_threads(const struct launch *launch, bool loses_a_thread) {
  const struct CUfunc_st *kernel = launch->function.kernel;
  _Alignas(16) char parameter[MAX_PARAMETER_SIZE];
  memcpy(parameter, launch->parameter, kernel->parameter_size);
  access_begin_launch(kernel->name, parameter + sizeof parameter);
  const uint64_t count = (uint64_t)launch->blocks_x * launch->blocks_y * launch->block_size;
  for (uint64_t i = 1; i <= count - loses_a_thread; i++) {
    const uint64_t number = i * UINT64_C(2654435761) % count;
    const uint64_t block = number / launch->block_size;
    const struct thread_place place = {(unsigned)(block % launch->blocks_x),
                                       (unsigned)(block / launch->blocks_x),
                                       (unsigned)(number % launch->block_size), launch->block_size};
    access_begin_thread();
    kernel->run_thread(parameter, place);
  }
}

static void run_launch(const struct work *work) {
  const struct launch *launch = (const struct launch *)work;
  object_check(launch->function.module, MODULE, "a launch");
  const char *faulty = stand_in_controls.faulty_kernel;
  const bool is_faulty = faulty && strcmp(faulty, launch->function.kernel->name) == 0;
  const enum kernel_fault fault = is_faulty ? stand_in_controls.kernel_fault : NO_KERNEL_FAULT;
  fenv_t host_environment;
  fegetenv(&host_environment);
  set_arithmetic(fault);
  memory_let_kernels_in(true);
  run_threads(launch, fault == LOSES_A_THREAD);
  memory_let_kernels_in(false);
  fesetenv(&host_environment);
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks_x, unsigned blocks_y,
                        unsigned blocks_z, unsigned threads_x, unsigned threads_y,
                        unsigned threads_z, unsigned shared_bytes, CUstream stream,
                        void **parameters, void **extra) {
  ENTER(NEEDS_CONTEXT | MAY_FAIL);
  const struct function *own = (const struct function *)function;
  object_check(own->module, MODULE, __func__);
  if (blocks_x == 0 || blocks_y == 0 || blocks_y > MAX_BLOCKS_Y || threads_x == 0 ||
      threads_x > MAX_BLOCK_SIZE || own->kernel->parameter_size > MAX_PARAMETER_SIZE)
    return CUDA_ERROR_INVALID_VALUE;
  if (blocks_z != 1 || threads_y != 1 || threads_z != 1 || shared_bytes || extra)
    misuse("it lacks this shape of launch");
  struct launch *launch = zeroed(sizeof *launch);
  launch->function = *own;
  launch->blocks_x = blocks_x;
  launch->blocks_y = blocks_y;
  launch->block_size = threads_x;
  memcpy(launch->parameter, parameters[0], own->kernel->parameter_size);
  stream_add(stream, &launch->work, run_launch, __func__);
  stand_in_controls.counts.launches++;
  return CUDA_SUCCESS;
}
