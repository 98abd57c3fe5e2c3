/* Gives each destination slot its links, so that its rank can work out the value to expect. */
#include "links.h"

#include <stdlib.h>
#include <string.h>

int64_t find_link_without_source(const struct job *job) {
  const struct grid *grids = job->weights.grids;
  int *senders = find_owners(&job->slots[SRC], job->points[SRC]);
  int *receivers = find_owners(&job->slots[DST], job->points[DST]);
  int64_t found = -1;
  for (int64_t link = 0; link < job->weights.num_links && found < 0; link++)
    if (receivers[grids[DST].points.items[link]] && !senders[grids[SRC].points.items[link]])
      found = link;
  free(senders);
  free(receivers);
  return found;
}

void deal_out_links(struct job *job) {
  const struct weights *weights = &job->weights;
  struct rows links_to = rows_group(&weights->grids[DST].points, job->points[DST] + 1);
  bool *is_fixed = allocate_zeroed(job->points[DST] + 1, sizeof *is_fixed);
  for (int64_t i = 0; i < weights->fixed.count; i++) is_fixed[weights->fixed.items[i]] = true;
  for (int rank = 0; rank < job->num_ranks; rank++) {
    const struct array slots = rows_get(&job->slots[DST], rank);
    for (int64_t slot = 0; slot < slots.count; slot++) {
      const struct array links = rows_get(&links_to, slots.items[slot]);
      const int64_t degree = is_fixed[slots.items[slot]] ? -1 : links.count;
      array_push(&job->degrees.values, degree);
      for (int64_t k = 0; k < degree; k++) {
        Xt_int bits;
        memcpy(&bits, &weights->values[links.items[k]], sizeof bits);
        array_push(&job->neighbours.values, weights->grids[SRC].points.items[links.items[k]]);
        array_push(&job->factors.values, bits);
      }
    }
    rows_end(&job->degrees);
    rows_end(&job->neighbours);
    rows_end(&job->factors);
  }
  free(is_fixed);
  rows_free(&links_to);
}
