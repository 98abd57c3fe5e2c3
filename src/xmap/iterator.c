/* The public iterator functions, and the library's iterator, which expands only on request. */
#include "base/alloc.h"
#include "base/error.h"
#include "xmap/stored.h"

struct iterator {
  struct Xt_xmap_iter_ base;
  int *positions;
  struct Xt_pos_ext *extents;
  int num_extents, at, count;
  struct xti_xmap_message list[];
};

static struct xti_xmap_message *current(Xt_xmap_iter iter) {
  struct iterator *self = (struct iterator *)iter;
  return &self->list[self->at];
}

static void forget_expansions(struct iterator *self) {
  free(self->positions);
  free(self->extents);
  self->positions = NULL;
  self->extents = NULL;
}

static int next(Xt_xmap_iter iter) {
  struct iterator *self = (struct iterator *)iter;
  if (self->at + 1 == self->count) return 0;
  forget_expansions(self);
  self->at++;
  return 1;
}

static int get_rank(Xt_xmap_iter iter) { return current(iter)->rank; }

static int get_num_transfer_pos(Xt_xmap_iter iter) { return (int)current(iter)->positions->size; }

static const int *get_transfer_pos(Xt_xmap_iter iter) {
  struct iterator *self = (struct iterator *)iter;
  if (!self->positions) self->positions = xti_positions_array(current(iter)->positions);
  return self->positions;
}

static bool extend_extent(struct Xt_pos_ext *last, struct xti_span span) {
  if (last->size > 0 && span.start == (int64_t)last->start + last->size) {
    last->size += (int)span.length;
    return true;
  }
  int falling = last->size == 1 ? -1 : last->size;
  if (falling > 0 || span.length > 1 || span.start != last->start + falling) return false;
  last->size = falling - 1;
  return true;
}

static const struct Xt_pos_ext *get_transfer_pos_ext(Xt_xmap_iter iter) {
  enum { BATCH = 128 };
  struct iterator *self = (struct iterator *)iter;
  if (self->extents) return self->extents;
  const struct xti_pattern *positions = current(iter)->positions;
  struct Xt_pos_ext *extents = NULL;
  int64_t count = 0, capacity = 0;
  for (int64_t at = 0; at < positions->size;) {
    struct xti_span spans[BATCH];
    int read = xti_pattern_read_spans(positions, &at, positions->size, spans, BATCH);
    if (xti_reserve(&extents, &capacity, count + read, sizeof *extents)) {
      free(extents);
      return NULL;
    }
    for (int i = 0; i < read; i++)
      if (count == 0 || !extend_extent(&extents[count - 1], spans[i]))
        extents[count++] = (struct Xt_pos_ext){(int)spans[i].start, (int)spans[i].length};
  }
  self->num_extents = (int)count;
  return self->extents = extents;
}

static int get_num_transfer_pos_ext(Xt_xmap_iter iter) {
  return get_transfer_pos_ext(iter) ? ((struct iterator *)iter)->num_extents : -1;
}

static void destroy(Xt_xmap_iter iter) {
  struct iterator *self = (struct iterator *)iter;
  forget_expansions(self);
  for (int i = 0; i < self->count; i++) xti_pattern_release(self->list[i].positions);
  free(self);
}

Xt_xmap_iter xti_stored_iterator(int count, const struct xti_xmap_message *list) {
  static const struct Xt_xmap_iter_vtable vtable = {next,
                                                    get_rank,
                                                    get_transfer_pos,
                                                    get_num_transfer_pos,
                                                    get_transfer_pos_ext,
                                                    get_num_transfer_pos_ext,
                                                    destroy};
  struct iterator *self = count ? xti_alloc(1, sizeof *self + (size_t)count * sizeof *list) : NULL;
  if (!self) return NULL;
  *self = (struct iterator){.base = {&vtable}, .count = count};
  for (int i = 0; i < count; i++)
    self->list[i] = (struct xti_xmap_message){list[i].rank, xti_pattern_retain(list[i].positions)};
  return &self->base;
}

static bool is_missing(Xt_xmap_iter iter) { return xti_check_pointer(iter, "iter"); }

int xt_xmap_iterator_next(Xt_xmap_iter iter) {
  XTI_API;
  return is_missing(iter) ? 0 : iter->vtable->next(iter);
}

int xt_xmap_iterator_get_rank(Xt_xmap_iter iter) {
  XTI_API;
  return is_missing(iter) ? -1 : iter->vtable->get_rank(iter);
}

int xt_xmap_iterator_get_num_transfer_pos(Xt_xmap_iter iter) {
  XTI_API;
  return is_missing(iter) ? -1 : iter->vtable->get_num_transfer_pos(iter);
}

const int *xt_xmap_iterator_get_transfer_pos(Xt_xmap_iter iter) {
  XTI_API;
  return is_missing(iter) ? NULL : iter->vtable->get_transfer_pos(iter);
}

int xt_xmap_iterator_get_num_transfer_pos_ext(Xt_xmap_iter iter) {
  XTI_API;
  return is_missing(iter) ? -1 : iter->vtable->get_num_transfer_pos_ext(iter);
}

const struct Xt_pos_ext *xt_xmap_iterator_get_transfer_pos_ext(Xt_xmap_iter iter) {
  XTI_API;
  return is_missing(iter) ? NULL : iter->vtable->get_transfer_pos_ext(iter);
}

int xt_xmap_iterator_delete(Xt_xmap_iter iter) {
  if (iter && iter->vtable && iter->vtable->destroy) iter->vtable->destroy(iter);
  return 0;
}
