/* One rank's share of the job, and the library's objects for it. All of these are collective. */
#ifndef TOOLS_SHARE_H
#define TOOLS_SHARE_H

#include <crosstide.h>

#include "field.h"
#include "job.h"
#include "options.h"
#include "sums.h"

struct share {
  enum job_kind kind; /* a halo has one array for both sides, with the levels fastest as in MPAS */
  int depth;
  struct layout layouts[2];
  struct array degrees, neighbours, factors; /* as in struct job */
  char group[GROUP_SIZE];
  int *offsets[2]; /* of the slots that are no holes */
  Xt_xmap map;
  Xt_weights weights;
};

/* `job` is read on rank 0 only. */
void share_scatter(const struct job *job, const struct options *options, struct share *share);
/* Gives the seconds that the library took on this rank. For a remap it reads the weights. */
double share_build_map(struct share *share, const struct options *options);
/* Complains and gives NULL on all ranks if the library refuses the weights. */
Xt_redist share_make_redist(const struct share *share, const struct options *options,
                            int transport);
void share_free(struct share *share);

/* Consumes each rank's array, and gives rank 0 all of them joined. All ranks free the result. */
struct array gather_arrays(struct array own);

#endif
