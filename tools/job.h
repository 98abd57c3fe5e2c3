/* The job that the files describe, laid out for some number of ranks. Only rank 0 holds this. */
#ifndef TOOLS_JOB_H
#define TOOLS_JOB_H

#include "dump.h"
#include "weights.h"

enum job_kind { MOVE, HALO, REMAP };
enum { MAX_FILES = 3 };

struct job_file {
  const char *role;  /* such as "Source" */
  const char *path;  /* NULL where even blocks stand in for a file */
  int64_t num_ranks; /* before folding; 0 if it has none */
};

struct plane {
  int64_t width, height; /* the two fastest sizes above 1; the height is 0 without two */
};

struct job {
  enum job_kind kind;
  int num_ranks;
  int depth; /* of a halo */
  int num_files;
  struct job_file files[MAX_FILES];
  int64_t points[2];      /* of each side's grid */
  struct plane planes[2]; /* only if a picture is wanted */
  bool lacks_size_order;  /* so a plane is left out of it */
  int64_t holes, unheld;  /* destination slots with no point, and with one that no source has */

  /* A row for each rank. A slot holds its point's index, or 0 for a hole; in the destination, minus
   * the index of an unheld point. A halo's source is the owned cells, and its destination those and
   * then the rings. */
  struct rows slots[2];

  /* For each owned cell of a halo, its neighbours. For each destination slot of a remap, the
   * sources of its links and the bits of their weights; the degree is -1 for a fixed value. */
  struct rows degrees, neighbours, factors;

  struct weights weights;
  struct quality quality;
};

#endif
