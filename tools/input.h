/* The job that the files describe, for the ranks that are running. Only rank 0 holds this. */
#ifndef TOOLS_INPUT_H
#define TOOLS_INPUT_H

#include "dump.h"
#include "options.h"

enum { SRC, DST };

struct input {
  bool halo;
  int depth;
  int num_paths;
  int64_t file_ranks[2]; /* for each path */
  int64_t points;
  int64_t width, height; /* the first two sizes above 1; the height is 0 without two */
  int64_t holes, unheld; /* destination slots with no point, and with one that no source has */

  /* A row for each rank. A slot holds its point's index, or 0 for a hole; in the destination, minus
   * the index of an unheld point. A halo's source is the owned cells, and its destination those and
   * then the rings, found without the library. */
  struct rows slots[2];
  struct rows degrees, neighbours; /* of a halo's owned cells */
};

/* Complains and gives false if it cannot. Free the input in either case. */
bool input_load(const struct options *options, int num_ranks, struct input *input);
void input_free(struct input *input);

#endif
