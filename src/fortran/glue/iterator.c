/* The C side of user_xmap.f90: a map behind the public vtable, whose messages come from Fortran. */
#include <string.h>

#include "fortran/glue/call.h"

enum { OUTGOING, INCOMING };

int xtf_user_count(void *map, int direction);
void xtf_user_message(void *map, int direction, int index, Xt_xmap_iter iter);
void xtf_user_delete(void *map);

struct user_xmap {
  struct Xt_xmap_ base;
  void *map;
  MPI_Comm comm;
};

struct user_iterator {
  struct Xt_xmap_iter_ base;
  void *map;
  int direction, index, count, rank;
  int num_positions, *positions;
};

static struct user_iterator *own(Xt_xmap_iter iter) { return (struct user_iterator *)iter; }

/* xtf_user_message calls this with what the user's procedure gave it. */
void xtf_keep_message(Xt_xmap_iter iter, int rank, const int *positions, int count) {
  BINDING_FOR("xt_user_xmap");
  struct user_iterator *self = own(iter);
  const size_t bytes = (size_t)count * sizeof *positions;
  free(self->positions);
  self->positions = count > 0 ? xtf_alloc(call, bytes) : NULL;
  if (self->positions) memcpy(self->positions, positions, bytes);
  self->num_positions = self->positions ? count : 0;
  self->rank = rank;
}

static int next(Xt_xmap_iter iter) {
  struct user_iterator *self = own(iter);
  if (self->index + 1 == self->count) return 0;
  xtf_user_message(self->map, self->direction, ++self->index, iter);
  return 1;
}

static int get_rank(Xt_xmap_iter iter) { return own(iter)->rank; }

static const int *get_positions(Xt_xmap_iter iter) { return own(iter)->positions; }

static int count_positions(Xt_xmap_iter iter) { return own(iter)->num_positions; }

static void delete_iterator(Xt_xmap_iter iter) {
  free(own(iter)->positions);
  free(iter);
}

static Xt_xmap_iter new_iterator(Xt_xmap xmap, int direction) {
  static const struct Xt_xmap_iter_vtable vtable = {.next = next,
                                                    .get_rank = get_rank,
                                                    .get_transfer_pos = get_positions,
                                                    .get_num_transfer_pos = count_positions,
                                                    .destroy = delete_iterator};
  BINDING_FOR("xt_user_xmap");
  void *map = ((struct user_xmap *)xmap)->map;
  const int count = xtf_user_count(map, direction);
  if (count < 0) xtf_fail(call, XT_ERR_ARGUMENT, "has a map with %d messages", count);
  struct user_iterator *self = count > 0 ? xtf_alloc(call, sizeof *self) : NULL;
  if (!self) return NULL;
  *self = (struct user_iterator){
      .base = {&vtable}, .map = map, .direction = direction, .index = -1, .count = count};
  next(&self->base);
  return &self->base;
}

static Xt_xmap_iter out_iterator(Xt_xmap xmap) { return new_iterator(xmap, OUTGOING); }
static Xt_xmap_iter in_iterator(Xt_xmap xmap) { return new_iterator(xmap, INCOMING); }
static MPI_Comm get_communicator(Xt_xmap xmap) { return ((struct user_xmap *)xmap)->comm; }

static void delete_xmap(Xt_xmap xmap) {
  xtf_user_delete(((struct user_xmap *)xmap)->map);
  free(xmap);
}

Xt_xmap f_xt_xmap_user_new(void *map, Handle comm) {
  static const struct Xt_xmap_vtable vtable = {.get_communicator = get_communicator,
                                               .get_out_iterator = out_iterator,
                                               .get_in_iterator = in_iterator,
                                               .destroy = delete_xmap};
  BINDING;
  struct user_xmap *self = xtf_alloc(call, sizeof *self);
  if (self)
    *self = (struct user_xmap){{&vtable}, map, COMM(comm)};
  else
    xtf_user_delete(map);
  return (Xt_xmap)self;
}

void f_xt_xmap_iterator_delete(Xt_xmap_iter *iter) {
  xt_xmap_iterator_delete(*iter);
  *iter = NULL;
}
