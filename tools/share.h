/* One rank's share of the job, and the library's objects for it. All of these are collective. */
#ifndef TOOLS_SHARE_H
#define TOOLS_SHARE_H

#include <crosstide.h>

#include "field.h"
#include "input.h"

struct share {
  bool halo; /* then source and destination are one array, with the levels fastest as in MPAS */
  int depth;
  struct layout layouts[2];
  struct array degrees, neighbours;
  int *offsets[2]; /* of the slots that are no holes */
  Xt_xmap map;
};

/* `input` is read on rank 0 only. */
void share_scatter(const struct input *input, const struct options *options, struct share *share);
/* Gives the seconds that the library took on this rank. */
double share_build_map(struct share *share, const struct options *options);
Xt_redist share_make_redist(const struct share *share, const struct options *options,
                            int transport);
void share_free(struct share *share);

#endif
