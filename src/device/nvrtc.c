/* NVRTC is loaded when the first array in GPU memory arrives, and stays. It is asked for machine
 * code, since a driver refuses PTX from a newer toolkit than its own. Only an NVRTC that does not
 * know the GPU is asked for PTX, which the driver then compiles. */
#include "device/nvrtc.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/lock.h"
#include "device/cuda_api.h"
#include "device/driver.h"
#include "device/source.h"

static struct { XTI_NVRTC_FUNCTIONS(XTI_FUNCTION_POINTER) } nvrtc;

/* NVRTC opens its built-in functions by their bare name. In a folder that is not on the library
 * path, it finds them only if they are loaded already. */
static void *open_at(const char *path) {
  void *library = dlopen(path, RTLD_LAZY);
  const char *slash = strrchr(path, '/');
  if (!library || !slash) return library;
  char pattern[PATH_MAX];
  snprintf(pattern, sizeof pattern, "%.*s/libnvrtc-builtins.so.*", (int)(slash - path), path);
  glob_t found = {0};
  if (glob(pattern, 0, NULL, &found) == 0)
    for (size_t i = 0; i < found.gl_pathc; i++) dlopen(found.gl_pathv[i], RTLD_LAZY);
  globfree(&found);
  return library;
}

/* A driver cannot load the code of a later major version than its own, and CUDA 13 has dropped the
 * GPUs before Turing. */
static void *open_library(struct xti_nvrtc_target target) {
  enum { OLDEST = 11, LAST_BEFORE_TURING = 12, TURING = 75 };
  const char *chosen = getenv("CROSSTIDE_NVRTC");
  if (chosen && *chosen) return open_at(chosen);
  int major = target.driver_major;
  if (target.architecture < TURING && major > LAST_BEFORE_TURING) major = LAST_BEFORE_TURING;
  for (; major >= OLDEST; major--) {
    char name[40];
    snprintf(name, sizeof name, "libnvrtc.so.%d%s", major, major == OLDEST ? ".2" : "");
    void *library = dlopen(name, RTLD_LAZY);
    if (library) return library;
  }
  return dlopen("libnvrtc.so", RTLD_LAZY);
}

static bool find_functions(void *library) {
#define FIND(name, parameters)                                                                     \
  if (!xti_find_function(library, #name, &nvrtc.name)) return false;
  XTI_NVRTC_FUNCTIONS(FIND)
  return true;
}

const char *xti_nvrtc_load(struct xti_nvrtc_target target) {
  static bool is_loaded;
  static pthread_mutex_t load_lock = PTHREAD_MUTEX_INITIALIZER;
  const char *reason = NULL;
  xti_lock(&load_lock);
  void *library = is_loaded ? NULL : open_library(target);
  if (library) is_loaded = find_functions(library);
  if (!is_loaded) reason = library ? "it is too old" : dlerror();
  if (!is_loaded && !reason) reason = "it is not found";
  if (!is_loaded && library) dlclose(library);
  xti_unlock(&load_lock);
  return reason;
}

/* Fetches a result or the log, by its two functions. Gives NULL if that fails. */
static char *fetch(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *)) {
  size_t size = 0;
  char *bytes = get_size(program, &size) || size == 0 ? NULL : xti_alloc((int64_t)size, 1);
  if (!bytes || !get(program, bytes)) return bytes;
  free(bytes);
  return NULL;
}

static void record_failure(void *program, int result) {
  char *log =
      program ? fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog) : NULL;
  xti_record(XT_ERR_SYSTEM,
             "could not compile the kernels for its GPU: NVRTC gave error %d. %.700s", result,
             log ? log : "");
  free(log);
}

/* With `architecture` NULL it makes PTX. An unknown architecture gives NULL, but is no failure. */
static char *compile(const char *architecture) {
  /* Products are rounded before they are added, as on the host. The defaults keep subnormals, and
   * round quotients correctly. */
  const char *const options[] = {"--fmad=false", architecture};
  void *program = NULL;
  char *image = NULL;
  int result = nvrtc.nvrtcCreateProgram(&program, xti_kernel_source, "crosstide.cu", 0, NULL, NULL);
  if (!result) result = nvrtc.nvrtcCompileProgram(program, architecture ? 2 : 1, options);
  if (!result)
    image = architecture ? fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN)
                         : fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX);
  if (!image && !(architecture && result == XTI_NVRTC_ERROR_INVALID_OPTION))
    record_failure(program, result);
  if (program) nvrtc.nvrtcDestroyProgram(&program);
  return image;
}

char *xti_nvrtc_compile(struct xti_nvrtc_target target) {
  const char *reason = xti_nvrtc_load(target);
  if (reason) {
    xti_record(XT_ERR_SYSTEM,
               "passed an array in GPU memory, but cannot load NVRTC, which compiles the kernels "
               "(%s); add the CUDA toolkit's libraries to LD_LIBRARY_PATH, or set CROSSTIDE_NVRTC "
               "to the path of libnvrtc.so",
               reason);
    return NULL;
  }
  char option[40];
  snprintf(option, sizeof option, "--gpu-architecture=sm_%d", target.architecture);
  char *image = compile(option);
  return image || xti_status() ? image : compile(NULL);
}
