/* Finds the drivers that the process has loaded, and asks them about addresses.
 *
 * A model may load its driver at any time, so looking once is not enough, and looking in each call
 * would be slow. But the dynamic linker appends each new library to a list. So it is enough to
 * watch the link that follows the last one, and to look again when that is no longer NULL. A handle
 * keeps that library, and with it the link, from being unloaded before xt_finalize. */
#include "device/memory.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <string.h>

#include "base/alloc.h"
#include "base/config.h"
#include "base/error.h"
#include "base/lifecycle.h"
#include "device/stream.h"

enum { NUM_DRIVERS = 2, UNSET = -1 };

static const struct xti_driver *const drivers[NUM_DRIVERS] = {&xti_cuda_driver, &xti_hip_driver};
static atomic_bool is_loaded[NUM_DRIVERS];

static void *const never_null = (void *)&never_null;

/* The link after the last library. Until a driver is found, xti_driver_watch is the same. */
static _Atomic(void *const volatile *) next_library = &never_null;
static unsigned long long libraries_added; /* at the last look */

struct held_library {
  void *handle;
  struct held_library *next;
};
static struct held_library *held_libraries;
static pthread_mutex_t search_lock = PTHREAD_MUTEX_INITIALIZER;

static int mpi_is_aware = UNSET;

/* Looking for drivers. */

struct search {
  bool has_begun;
  char paths[NUM_DRIVERS][PATH_MAX];
  char last_path[PATH_MAX];
};

/* The dynamic linker holds a lock here, so libraries are only noted, and opened afterwards. */
static int note_library(struct dl_phdr_info *library, size_t size, void *data) {
  (void)size;
  struct search *search = data;
  if (!search->has_begun && library->dlpi_adds == libraries_added) return 1;
  search->has_begun = true;
  libraries_added = library->dlpi_adds;
  const char *path = library->dlpi_name ? library->dlpi_name : "";
  const char *slash = strrchr(path, '/');
  for (int i = 0; i < NUM_DRIVERS; i++) {
    const char *wanted = drivers[i]->file_name;
    if (!*search->paths[i] && strncmp(slash ? slash + 1 : path, wanted, strlen(wanted)) == 0)
      snprintf(search->paths[i], PATH_MAX, "%s", path);
  }
  snprintf(search->last_path, PATH_MAX, "%s", path);
  return 0;
}

static void release_libraries(void) {
  next_library = &never_null;
  xti_driver_watch = &xti_no_driver;
  libraries_added = 0;
  while (held_libraries) {
    struct held_library *held = held_libraries;
    held_libraries = held->next;
    dlclose(held->handle);
    free(held);
  }
}

/* The link after a library, which is held from now on. If that cannot be had, every call has to ask
 * the dynamic linker, which is slower but no failure. */
static void *const volatile *link_after(const char *path) {
  void *handle = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  struct link_map *map = NULL;
  struct held_library *held =
      handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? malloc(sizeof *held) : NULL;
  if (!held) {
    if (handle) dlclose(handle);
    return &never_null;
  }
  *held = (struct held_library){handle, held_libraries};
  held_libraries = held;
  return (void *const volatile *)&map->l_next;
}

/* A driver that has been found is never unloaded. Threads may query an index list whatever MPI's
 * level of thread support, so this always locks. */
static void look_for_drivers(void) {
  static struct search search;
  pthread_mutex_lock(&search_lock);
  search.has_begun = false;
  for (int i = 0; i < NUM_DRIVERS; i++) *search.paths[i] = '\0';
  dl_iterate_phdr(note_library, &search);
  if (search.has_begun) {
    bool has_driver = false;
    for (int i = 0; i < NUM_DRIVERS; i++) {
      void *library = is_loaded[i] || !*search.paths[i]
                          ? NULL
                          : dlopen(search.paths[i], RTLD_LAZY | RTLD_NOLOAD);
      if (library) is_loaded[i] = drivers[i]->load(library);
      has_driver |= is_loaded[i];
    }
    next_library = link_after(search.last_path);
    xti_driver_watch = has_driver ? &never_null : next_library;
  }
  pthread_mutex_unlock(&search_lock);
}

/* Asking them. */

bool xti_locate(const void *address, struct xti_location *location) {
  if (*next_library) look_for_drivers();
  for (int i = 0; i < NUM_DRIVERS; i++)
    if (is_loaded[i] && drivers[i]->locate(address, location)) return true;
  location->driver = NULL;
  return false;
}

static int check_host_access(const void *array, const char *name) {
  struct xti_location location;
  if (!xti_locate(array, &location)) return 0;
  if (!location.is_managed)
    return xti_fail(XT_ERR_ARGUMENT,
                    "passed GPU memory for %s, which only the host can serve; copy it there first",
                    name);
  const int status = xti_choose_context(&location);
  return status ? status : xti_wait_for_earlier_work(&location);
}

/* The answers are kept, as dlsym is slow. */
bool xti_mpi_takes_gpu_memory(const struct xti_driver *driver) {
  static atomic_int answers[NUM_DRIVERS] = {UNSET, UNSET};
  if (mpi_is_aware != UNSET) return mpi_is_aware;
  atomic_int *answer = &answers[driver == drivers[0] ? 0 : 1];
  if (*answer != UNSET) return *answer;
  bool takes = false;
  for (int i = 0; i < 2 && driver->mpi_queries[i]; i++) {
    int (*query)(void);
    takes |= xti_find_function(RTLD_DEFAULT, driver->mpi_queries[i], &query) && query() == 1;
  }
  *answer = takes;
  return takes;
}

void xti_watch_for_drivers(void) {
  static struct xti_finalizer finalizer = {.run = release_libraries};
  mpi_is_aware = xti_read_switch("CROSSTIDE_GPU_AWARE_MPI", UNSET);
  xti_host_access_check = check_host_access;
  xti_driver_watch = &never_null;
  xti_at_finalize(&finalizer);
}
