/* Finds the halo of an unstructured mesh by a breadth-first search, once, in xt_mesh_new. For
 * each ring, the directory finds the owners of its cells, and those owners send the cells'
 * neighbours, from which the next ring is formed. So each ring costs as much as building one map
 * from the owned cells, and one more sparse exchange. */
#include <crosstide/idxlist.h>
#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/sort.h"
#include "comm/agree.h"
#include "mesh/mesh.h"
#include "xmap/directory.h"

struct ids {
  Xt_int *items;
  int64_t count, capacity;
};

struct search {
  const struct xti_graph *graph;
  int64_t *starts; /* of each owned cell's neighbours, and their number */
  Xt_idxlist owned;
  struct ids cells;      /* all rings so far, in a field's order */
  struct ids known_halo; /* the halo rings so far, ascending */
  struct ids next;       /* the neighbours of the last ring, and then the next ring */
  int64_t ring_capacity;
};

static void append(struct ids *ids, const Xt_int *items, int64_t count) {
  if (count == 0 || xti_reserve(&ids->items, &ids->capacity, ids->count + count, sizeof *items))
    return;
  memcpy(ids->items + ids->count, items, (size_t)count * sizeof *items);
  ids->count += count;
}

Xt_idxlist xti_mesh_list_owned(int count, const Xt_int *cells) {
  Xt_int *sorted = xti_duplicate(cells, count, sizeof *sorted);
  if (sorted) xti_sort_int64(sorted, NULL, count);
  for (int i = 1; sorted && i < count && !xti_status(); i++)
    if (sorted[i] == sorted[i - 1])
      xti_record(XT_ERR_ARGUMENT, "passed cell %" XT_INT_FMT " twice", sorted[i]);
  free(sorted);
  return xt_idxvec_new(cells, count);
}

static bool stands_for_none(const struct xti_graph *graph, Xt_int id) {
  return graph->no_neighbour && id == *graph->no_neighbour;
}

/* Keeps the neighbours of owned cells that are not owned themselves. */
static void add_foreign(struct search *search, const Xt_int *neighbours, int64_t count) {
  enum { BATCH = 1024 };
  for (int64_t at = 0; at < count && !xti_status(); at += BATCH) {
    int positions[BATCH], size = count - at < BATCH ? (int)(count - at) : BATCH;
    if (xt_idxlist_get_positions_of_indices(search->owned, neighbours + at, size, positions, 0) <=
        0)
      continue;
    for (int i = 0; i < size; i++)
      if (positions[i] < 0 && !stands_for_none(search->graph, neighbours[at + i]))
        append(&search->next, neighbours + at + i, 1);
  }
}

static void start(struct search *search) {
  const struct xti_graph *graph = search->graph;
  if (xti_check_array(graph->cells, graph->num_cells, "cells") ||
      xti_check_array(graph->num_neighbours, graph->num_cells, "num_neighbours") ||
      !(search->starts = xti_alloc_zeroed((int64_t)graph->num_cells + 1, sizeof(int64_t))))
    return;
  for (int i = 0; i < graph->num_cells; i++) {
    if (xti_check_count(graph->num_neighbours[i], "number of neighbours")) return;
    if (stands_for_none(graph, graph->cells[i])) {
      xti_record(XT_ERR_ARGUMENT,
                 "owns cell %" XT_INT_FMT ", which it also passed for no_neighbour",
                 graph->cells[i]);
      return;
    }
    search->starts[i + 1] = search->starts[i] + graph->num_neighbours[i];
  }
  if (xti_check_array(graph->neighbours, search->starts[graph->num_cells], "neighbours")) return;
  search->owned = xti_mesh_list_owned(graph->num_cells, graph->cells);
  append(&search->cells, graph->cells, graph->num_cells);
  add_foreign(search, graph->neighbours, search->starts[graph->num_cells]);
}

/* Leaves in `next` each cell once that is in no earlier ring, ascending. */
static void keep_new(struct search *search) {
  struct ids *next = &search->next, *known = &search->known_halo;
  xti_sort_int64(next->items, NULL, next->count);
  int64_t kept = 0;
  for (int64_t i = 0, k = 0; i < next->count; i++) {
    Xt_int cell = next->items[i];
    while (k < known->count && known->items[k] < cell) k++;
    if ((k == known->count || known->items[k] != cell) && (!kept || next->items[kept - 1] != cell))
      next->items[kept++] = cell;
  }
  next->count = kept;
  append(known, next->items, kept);
  xti_sort_int64(known->items, NULL, known->count);
  if (search->cells.count + kept > INT_MAX)
    xti_record(XT_ERR_RANGE, "has more than INT_MAX cells with its halo");
}

static struct xti_pattern *shift(struct xti_xmap_message message, const void *distance) {
  return xti_pattern_shift(message.positions, *(const int64_t *)distance);
}

void xti_mesh_find_owners(Xt_idxlist owned, int count, const Xt_int *cells, int64_t first,
                          struct xti_xmap_messages *messages) {
  Xt_idxlist wanted = xti_status() ? NULL : xt_idxvec_new(cells, count);
  struct xti_pattern *unowned;
  xti_directory_resolve(messages, (Xt_idxlist[]){owned, wanted}, &unowned);
  if (unowned)
    xti_record(XT_ERR_NOT_FOUND, "has cell %" XT_INT_FMT " in its halo, which no rank owns",
               cells[unowned->low]);
  xti_pattern_release(unowned);
  xt_idxlist_delete(wanted);
  xti_xmap_transform(messages, XTI_IN, shift, &first);
}

/* Collective: the neighbours of a ring come from the owners of its cells. */
static void fetch_neighbours(struct search *search, const struct xti_xmap_messages *ring) {
  struct xti_sparse_list out = {0}, in = {0};
  for (int m = 0; m < ring->count[XTI_OUT] && !xti_status(); m++) {
    const struct xti_xmap_message *message = &ring->list[XTI_OUT][m];
    int *cells = xti_positions_array(message->positions);
    struct ids ids = {0};
    for (int64_t i = 0; cells && i < message->positions->size; i++)
      if (search->graph->num_neighbours[cells[i]] > 0)
        append(&ids, search->graph->neighbours + search->starts[cells[i]],
               search->graph->num_neighbours[cells[i]]);
    free(cells);
    if (xti_sparse_adopt(&out, ids.items))
      xti_sparse_add(&out, message->rank, 0, ids.items, ids.count * (int64_t)sizeof(Xt_int));
  }
  search->next.count = 0;
  xti_sparse_exchange(ring->comm, &out, &in);
  for (int64_t i = 0; i < in.count; i++)
    add_foreign(search, in.messages[i].data, in.messages[i].bytes / (int64_t)sizeof(Xt_int));
  xti_sparse_clear(&out);
  xti_sparse_clear(&in);
}

static void make_room_for_ring(struct Xt_mesh_ *mesh, struct search *search) {
  xti_reserve(&mesh->rings, &search->ring_capacity, (int64_t)mesh->num_rings + 1,
              sizeof *mesh->rings);
}

/* Collective: whether any rank has a next ring, and none has failed. */
static bool has_next_ring(const struct Xt_mesh_ *mesh, const struct search *search) {
  int any = search->next.count > 0;
  xti_allreduce(mesh->comm->wire, &any, 1, MPI_INT, MPI_MAX);
  return !xti_agree(mesh->comm->wire) && any;
}

void xti_mesh_grow(struct Xt_mesh_ *mesh, const struct xti_graph *graph) {
  struct search search = {.graph = graph};
  start(&search);
  make_room_for_ring(mesh, &search);
  if (mesh->rings) mesh->rings[mesh->num_rings++] = (struct xti_ring){.end = graph->num_cells};
  for (int done = 0; done < mesh->depth; done++) {
    if (done > 0) fetch_neighbours(&search, &mesh->rings[done].messages);
    keep_new(&search);
    make_room_for_ring(mesh, &search);
    if (!has_next_ring(mesh, &search) || !mesh->rings) break;
    struct xti_ring *ring = &mesh->rings[mesh->num_rings++];
    *ring = (struct xti_ring){.messages.comm = xti_comm_retain(mesh->comm)};
    xti_mesh_find_owners(search.owned, (int)search.next.count, search.next.items,
                         search.cells.count, &ring->messages);
    append(&search.cells, search.next.items, search.next.count);
    ring->end = (int)search.cells.count;
  }
  if (!xti_status()) mesh->cells = xt_idxvec_new(search.cells.items, (int)search.cells.count);
  mesh->field_size = (int)search.cells.count;
  xt_idxlist_delete(search.owned);
  free(search.starts);
  free(search.cells.items);
  free(search.known_halo.items);
  free(search.next.items);
}
