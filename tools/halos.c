/* Grows each rank's rings by a breadth-first search, in time proportional to their edges. */
#include "halos.h"

#include <stdlib.h>

#include "progress.h"

/* `reached` holds, for each cell, the last `mark` under which it was added. */
static void add_rings(struct array *cells, int64_t ring_start, const struct rows *graph, int depth,
                      int *reached, int mark) {
  for (int ring = 0; ring < depth; ring++) {
    const int64_t ring_end = cells->count;
    for (; ring_start < ring_end; ring_start++) {
      const struct array around = rows_get(graph, cells->items[ring_start] - 1);
      for (int64_t i = 0; i < around.count; i++) {
        if (reached[around.items[i]] != mark) array_push(cells, around.items[i]);
        reached[around.items[i]] = mark;
      }
    }
    if (cells->count == ring_end) return;
    array_sort((struct array){cells->items + ring_end, cells->count - ring_end, 0});
  }
}

void make_halos(const struct rows *graph, const struct array *parts, struct job *job) {
  const int num_ranks = job->num_ranks;
  struct rows cells_of = rows_group(parts, num_ranks);
  int *reached = allocate_zeroed(parts->count + 1, sizeof *reached);
  for (int rank = 0; rank < num_ranks; rank++) {
    progress_show("finding the halos", rank, num_ranks);
    const struct array owned = rows_get(&cells_of, rank);
    struct array *field = &job->slots[DST].values;
    for (int64_t i = 0; i < owned.count; i++) {
      const Xt_int cell = owned.items[i] + 1;
      const struct array around = rows_get(graph, cell - 1);
      reached[cell] = rank + 1;
      array_push(&job->slots[SRC].values, cell);
      array_push(field, cell);
      array_push(&job->degrees.values, around.count);
      for (int64_t k = 0; k < around.count; k++)
        array_push(&job->neighbours.values, around.items[k]);
    }
    add_rings(field, field->count - owned.count, graph, job->depth, reached, rank + 1);
    rows_end(&job->slots[SRC]);
    rows_end(&job->slots[DST]);
    rows_end(&job->degrees);
    rows_end(&job->neighbours);
  }
  free(reached);
  rows_free(&cells_of);
}
