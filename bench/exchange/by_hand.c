/* A careful modeller's own code: one packed message a peer, with loops for the element's size,
 * whole runs where they are long, contiguous data sent as it lies, and the rank's own part in
 * between. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("O3")
#endif

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "job.h"

struct partner {
  int rank, count, num_runs;
  int *offsets, *run_ends;
  char *buffer;
};

struct state {
  const struct job *job;
  size_t size; /* of what lies at one offset */
  int planes, count[2];
  struct partner *partners[2];
  MPI_Request *requests;
};

static int bytes_of(const struct state *state, const struct partner *partner) {
  return partner->count * (int)state->size * state->planes * state->job->fields;
}

static void list_partners(struct state *state, int side, Xt_xmap_iter iterator) {
  state->partners[side] = calloc((size_t)job_ranks, sizeof(struct partner));
  for (bool more = iterator; more; more = xt_xmap_iterator_next(iterator)) {
    struct partner *partner = &state->partners[side][state->count[side]++];
    const int *positions = xt_xmap_iterator_get_transfer_pos(iterator);
    int count = xt_xmap_iterator_get_num_transfer_pos(iterator);
    int *offsets = calloc(2 * (size_t)count, sizeof *offsets);
    *partner = (struct partner){
        xt_xmap_iterator_get_rank(iterator), count, 0, offsets, offsets + count, NULL};
    for (int i = 0; i < count; i++) offsets[i] = state->job->points[side].offsets[positions[i]];
    for (int i = 1; i <= count; i++)
      if (i == count || offsets[i] != offsets[i - 1] + 1)
        partner->run_ends[partner->num_runs++] = i;
    partner->buffer = malloc((size_t)bytes_of(state, partner));
  }
  xt_xmap_iterator_delete(iterator);
}

static void *create(const struct job *job) {
  struct state *state = calloc(1, sizeof *state);
  state->job = job;
  state->planes = job->style == INTERLEAVED ? 1 : job->levels;
  state->size = (size_t)job->element_size * (size_t)(job->levels / state->planes);
  state->requests = calloc(2 * (size_t)job_ranks, sizeof *state->requests);
  Xt_xmap xmap = job_map(job);
  list_partners(state, SRC, xt_xmap_get_out_iterator(xmap));
  list_partners(state, DST, xt_xmap_get_in_iterator(xmap));
  xt_xmap_delete(xmap);
  return state;
}

static inline __attribute__((always_inline)) void copy_plane(const struct partner *partner,
                                                             char *restrict plane,
                                                             char *restrict packed, size_t size,
                                                             int side) {
  const int *offsets = partner->offsets, count = partner->count;
  if ((size_t)count * size < 96 * (size_t)partner->num_runs) {
    for (int i = 0; i < count; i++)
      if (side == SRC)
        memcpy(packed + (size_t)i * size, plane + (size_t)offsets[i] * size, size);
      else
        memcpy(plane + (size_t)offsets[i] * size, packed + (size_t)i * size, size);
    return;
  }
  for (int run = 0, i = 0; run < partner->num_runs; i = partner->run_ends[run++]) {
    char *here = packed + (size_t)i * size, *there = plane + (size_t)offsets[i] * size;
    memcpy(side == SRC ? here : there, side == SRC ? there : here,
           (size_t)(partner->run_ends[run] - i) * size);
  }
}

static inline __attribute__((always_inline)) void copy(const struct state *state,
                                                       const struct partner *partner, void **arrays,
                                                       char *packed, int side) {
  const size_t size = state->size;
  for (int f = 0; f < state->job->fields; f++)
    for (int k = 0; k < state->planes; k++, packed += (size_t)partner->count * size) {
      char *plane = (char *)arrays[f] + (size_t)k * (size_t)state->job->points[side].plane * size;
      switch (size) {
      case 4: copy_plane(partner, plane, packed, 4, side); break;
      case 8: copy_plane(partner, plane, packed, 8, side); break;
      case 12: copy_plane(partner, plane, packed, 12, side); break;
      case 16: copy_plane(partner, plane, packed, 16, side); break;
      default: copy_plane(partner, plane, packed, size, side);
      }
    }
}

static char *place_of(const struct state *state, const struct partner *partner, void **arrays) {
  bool as_it_lies = partner->num_runs == 1 && state->planes == 1 && state->job->fields == 1;
  return as_it_lies ? (char *)arrays[0] + (size_t)partner->offsets[0] * state->size
                    : partner->buffer;
}

static void move(void *data, void **src, void **dst) {
  const struct state *state = data;
  const struct partner *sends = state->partners[SRC], *receives = state->partners[DST];
  MPI_Request *request = state->requests;
  char *own = NULL;
  for (const struct partner *from = receives; from < receives + state->count[DST]; from++)
    if (from->rank != job_rank)
      MPI_Irecv(place_of(state, from, dst), bytes_of(state, from), MPI_BYTE, from->rank, 1,
                MPI_COMM_WORLD, request++);
  for (int is_own = 0; is_own < 2; is_own++)
    for (const struct partner *to = sends; to < sends + state->count[SRC]; to++) {
      if ((to->rank == job_rank) != is_own) continue;
      char *place = place_of(state, to, src);
      if (place == to->buffer) copy(state, to, src, place, SRC);
      if (is_own)
        own = place;
      else
        MPI_Isend(place, bytes_of(state, to), MPI_BYTE, to->rank, 1, MPI_COMM_WORLD, request++);
    }
  for (const struct partner *from = receives; own && from < receives + state->count[DST]; from++)
    if (from->rank == job_rank) copy(state, from, dst, own, DST);
  while (request > state->requests) MPI_Wait(--request, MPI_STATUS_IGNORE);
  for (const struct partner *from = receives; from < receives + state->count[DST]; from++)
    if (from->rank != job_rank && place_of(state, from, dst) == from->buffer)
      copy(state, from, dst, from->buffer, DST);
}

static void gather_only(void *data, void **src, void **dst) {
  const struct state *state = data;
  (void)dst;
  for (int i = 0; i < state->count[SRC]; i++) {
    struct partner plain = state->partners[SRC][i];
    plain.num_runs = INT_MAX; /* point by point, however long the runs */
    copy(state, &plain, src, plain.buffer, SRC);
  }
}

static void destroy(void *data) {
  struct state *state = data;
  for (int side = SRC; side <= DST; side++) {
    for (int i = 0; i < state->count[side]; i++) {
      free(state->partners[side][i].offsets);
      free(state->partners[side][i].buffer);
    }
    free(state->partners[side]);
  }
  free(state->requests);
  free(state);
}

const struct mover hand_mover = {"by hand", true, false, create, move, destroy, NULL};
const struct mover gather_mover = {"gather", false, false, create, gather_only, destroy, NULL};
