/* Shows the progress line, where the standard error stream ends at a terminal. */
#include "progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { WIDTH = 50, MAX_ANCESTORS = 4, PATH_SIZE = 64 };
static const double quiet_seconds = 1, seconds_between = 0.1;

static bool enabled, visible;
static double first_time, last_time;
static const char *last_task;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* A launcher gives its ranks a pipe, so what counts is where its own stream leads. */
static bool launcher_has_terminal(void) {
  long process = getppid();
  for (int i = 0; i < MAX_ANCESTORS; i++) {
    char path[PATH_SIZE], text[PATH_SIZE] = "";
    snprintf(path, sizeof path, "/proc/%ld/stat", process);
    FILE *stream = fopen(path, "r");
    if (!stream) return false;
    const char *name_end = fgets(text, sizeof text, stream) ? strrchr(text, ')') : NULL;
    fclose(stream);
    if (!name_end || strlen(name_end) < strlen(") S 1")) return false;
    if (strstr(text, "(mpiexec") || strstr(text, "(mpirun") || strstr(text, "(prterun")) {
      char target[PATH_SIZE] = "";
      snprintf(path, sizeof path, "/proc/%ld/fd/2", process);
      return readlink(path, target, sizeof target - 1) > 0 &&
             (strstr(target, "/dev/pts/") || strstr(target, "/dev/tty"));
    }
    process = strtol(name_end + strlen(") S "), NULL, 10);
  }
  return false;
}

void progress_start(bool forced) {
  enabled = forced || isatty(STDERR_FILENO) || launcher_has_terminal();
  first_time = now() + (forced ? 0 : quiet_seconds);
}

void progress_show(const char *task, int64_t done, int64_t total) {
  if (!enabled) return;
  const double time = now();
  if (time < first_time || (task == last_task && time < last_time + seconds_between)) return;
  char share[PATH_SIZE] = "...";
  if (total > 0) snprintf(share, sizeof share, "%3" PRId64 "%%", 100 * done / total);
  fprintf(stderr, "\r%s %-*s", task, WIDTH - 1 - (int)strlen(task), share);
  visible = true;
  last_time = time;
  last_task = task;
}

void progress_clear(void) {
  /* Open MPI's launcher holds a line back until it ends, and drops one that never does. */
  const char *end = getenv("OMPI_COMM_WORLD_SIZE") ? "\n" : "\r";
  if (visible) fprintf(stderr, "\r%*s%s", WIDTH, "", end);
  visible = false;
}
