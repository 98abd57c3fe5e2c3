/* One line on the standard error stream that says how far a long run is. */
#ifndef TOOLS_PROGRESS_H
#define TOOLS_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* For one rank. Unless `forced`, the line appears only on a terminal and after a second. */
void progress_start(bool forced);
/* A `total` of 0 is unknown. */
void progress_show(const char *task, int64_t done, int64_t total);
void progress_clear(void);

#endif
