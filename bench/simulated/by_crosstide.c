/* A job through Crosstide, from index lists alone. */
#include <crosstide.h>
#include <stdlib.h>

#include "simulated.h"

static Xt_redist redist;

static Xt_idxlist list_of(const struct side *side) {
  Xt_int *indices = zeroed_array((size_t)side->count + 1, sizeof *indices);
  for (int i = 0; i < side->count; i++) indices[i] = side->indices[i];
  Xt_idxlist list = xt_idxvec_new(indices, side->count);
  free(indices);
  return list;
}

static void set_up(const struct job *job) {
  Xt_idxlist src = list_of(&job->src);
  Xt_idxlist dst = list_of(&job->dst);
  Xt_xmap xmap = xt_xmap_dist_dir_new(src, dst, MPI_COMM_WORLD);
  redist = xt_redist_p2p_off_new(xmap, job->src.offsets, job->dst.offsets, MPI_DOUBLE);
  xt_xmap_delete(xmap);
  xt_idxlist_delete(src);
  xt_idxlist_delete(dst);
  if (job->levels == 1) return;
  Xt_redist level = redist;
  int *levels = zeroed_array((size_t)job->levels, sizeof *levels);
  for (int k = 0; k < job->levels; k++) levels[k] = k;
  redist =
      xt_redist_repeat_new(level, job->src.level_size * (MPI_Aint)sizeof(double),
                           job->dst.level_size * (MPI_Aint)sizeof(double), job->levels, levels);
  free(levels);
  xt_redist_delete(level);
}

static void exchange(const double *src, double *dst) { xt_redist_s_exchange1(redist, src, dst); }

static void tear_down(void) { xt_redist_delete(redist); }

const struct method by_crosstide = {set_up, exchange, tear_down};
