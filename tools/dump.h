/* ParallelIO's decomposition dumps. */
#ifndef TOOLS_DUMP_H
#define TOOLS_DUMP_H

#include "scanner.h"

enum { MAX_DUMP_DIMS = 16, MAX_FILE_RANKS = 1 << 24 };

struct dump {
  int num_dims;
  int64_t sizes[MAX_DUMP_DIMS]; /* fastest first */
  int64_t points, sizes_line;
  struct rows slots; /* for each rank, indices from 1 to `points`, and 0 for a hole */
};

/* `dump` starts zeroed, and the caller frees its slots even after a failure. */
bool dump_read(struct scanner *scanner, struct dump *dump);

#endif
