/* A decomposition as ParallelIO saves it, and the reader of its text dumps. */
#ifndef TOOLS_DUMP_H
#define TOOLS_DUMP_H

#include "scanner.h"

#define MAX_POINTS (INT64_C(1) << 40)
enum { MAX_DUMP_DIMS = 16, MAX_FILE_RANKS = 1 << 24 };

enum size_order { ORDER_UNKNOWN, FASTEST_FIRST, SLOWEST_FIRST };

struct dump {
  int num_dims; /* 0 if the file has no sizes; `points` is then its highest index */
  int64_t sizes[MAX_DUMP_DIMS];
  enum size_order order; /* of the sizes, if the file states it */
  int64_t points, sizes_line;
  struct rows slots; /* for each rank, indices from 1 to `points`, and 0 for a hole */
};

/* Whether a file that has just been opened is a dump of version 1001, which starts with two numbers
 * as a graph does. */
bool dump_is_version_1001(const struct scanner *scanner);

/* `dump` starts zeroed, and the caller frees its slots even after a failure. */
bool dump_read(struct scanner *scanner, struct dump *dump);

/* Gives the number of sizes above 1, and those sizes, fastest first. */
int dump_get_sizes(const struct dump *dump, enum size_order order, int64_t sizes[MAX_DUMP_DIMS]);

/* For readers. A grid far larger than its data is refused, as its size would go into malloc. */
bool dump_add_size(struct scanner *scanner, int64_t line, struct dump *dump, int64_t size);
bool dump_check_density(struct scanner *scanner, const struct dump *dump);
bool is_too_sparse(int64_t points, int64_t listed);

#endif
