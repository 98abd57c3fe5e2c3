#include "usage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "shm/arena.h"
#include "support/harness.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED 1
#elif defined(__has_feature)
#define SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define SANITIZED 0
#endif

enum { LINE_SIZE = 4096 };

bool usage_is_measurable(void) {
#if SANITIZED
  return false;
#else
  return access("/proc/self/smaps_rollup", R_OK) == 0;
#endif
}

int64_t resident_bytes(void) {
  FILE *file = fopen("/proc/self/smaps_rollup", "r");
  ck_assert_ptr_nonnull(file);
  int64_t kib = 0;
  for (char line[LINE_SIZE]; fgets(line, sizeof line, file);)
    if (strncmp(line, "Rss:", 4) == 0) kib = strtoll(line + 4, NULL, 10);
  fclose(file);
  ck_assert_int_gt(kib, 0);
  return kib * 1024;
}

int64_t readable_arena_bytes(void) {
  FILE *file = fopen("/proc/self/maps", "r");
  ck_assert_ptr_nonnull(file);
  int64_t bytes = 0;
  for (char line[LINE_SIZE], *rest; fgets(line, sizeof line, file);) {
    const uint64_t low = strtoull(line, &rest, 16);
    const uint64_t high = strtoull(rest + 1, &rest, 16);
    if (rest[1] == 'r' && strstr(rest, "memfd:crosstide-")) bytes += (int64_t)(high - low);
  }
  fclose(file);
  return bytes;
}

int64_t arena_file_bytes(void) {
  const struct xti_arena_id arena = xti_arena_open();
  struct stat status;
  return arena.size > 0 && fstat(arena.descriptor, &status) == 0 ? status.st_blocks * 512 : 0;
}

void start_afresh(void) {
  MPI_Barrier(test_comm);
  xt_finalize();
  xt_initialize(test_comm);
#ifdef __GLIBC__
  malloc_trim(0);
#endif
  MPI_Barrier(test_comm);
}
