#include "scenario.h"

#include <stdlib.h>
#include <string.h>

enum constructor { PLAIN, OFFSETS, EXTENTS, BYTE_EXTENTS, BLOCKS, BLOCK_OFFSETS, DATATYPES, KINDS };

static MPI_Datatype padded_struct(void) {
  MPI_Datatype members, padded;
  MPI_Type_create_struct(3, (int[]){1, 1, 2}, (MPI_Aint[]){8, 0, 16},
                         (MPI_Datatype[]){MPI_DOUBLE, MPI_CHAR, MPI_SHORT}, &members);
  MPI_Type_create_resized(members, 0, 24, &padded);
  MPI_Type_free(&members);
  return padded;
}

static void choose_element(struct element *element) {
  const MPI_Datatype named[] = {MPI_DOUBLE, MPI_DOUBLE,           MPI_FLOAT,     MPI_CHAR,
                                MPI_SHORT,  MPI_C_DOUBLE_COMPLEX, MPI_SHORT_INT, MPI_DOUBLE_INT};
  MPI_Datatype *type = &element->datatype;
  switch (test_random(10)) {
  case 0: MPI_Type_contiguous(1 + test_random(30), MPI_FLOAT, type); break;
  case 1: MPI_Type_vector(3, 2, 3, MPI_INT, type); break;
  case 2: *type = padded_struct(); break;
  case 3: MPI_Type_create_resized(MPI_INT, 0, 12, type); break;
  default: MPI_Type_dup(named[test_random(8)], type);
  }
  MPI_Type_commit(type);
  MPI_Aint lower, extent;
  MPI_Type_get_extent(*type, &lower, &extent);
  element->extent = (int)extent;
  char ones[MAX_ELEMENT];
  memset(ones, 1, sizeof ones);
  memset(element->is_data, 0, sizeof element->is_data);
  MPI_Sendrecv(ones, 1, *type, 0, 0, element->is_data, 1, *type, 0, 0, MPI_COMM_SELF,
               MPI_STATUS_IGNORE);
}

/* Deals ids to ranks in chunks, so that blocks, cycles, rows and scatters all occur. */
static int deal(int *ids, int universe, int turn) {
  int chunks[] = {1, 1 + test_random(8), 1 + test_random(200), universe / test_size + 1};
  int chunk = chunks[test_random(4)], count = 0, ranks = 1 + test_random(2 * test_size);
  bool scattered = test_random(3) == 0;
  if (ranks > test_size) ranks = test_size;
  for (int first = 0; first < universe; first += chunk) {
    int rank = scattered ? test_random(ranks) : (first / chunk + turn) % ranks;
    for (int id = first; rank == test_rank && id < first + chunk && id < universe; id++)
      ids[count++] = id;
  }
  return count;
}

/* Leaves them as they are, reverses them, transposes them or shuffles them. */
static void rearrange(int *values, int count) {
  int *old = malloc(((size_t)count + 1) * sizeof *old), columns = 2 + test_random(70);
  memcpy(old, values, (size_t)count * sizeof *old);
  int way = test_random(6);
  while (count % columns) columns--;
  for (int i = 0; i < count; i++)
    if (way == 0)
      values[i] = old[count - 1 - i];
    else if (way == 1)
      values[i] = old[i % columns * (count / columns) + i / columns];
  if (way == 2) test_shuffle(values, count);
  free(old);
}

static int block_size(int id, enum constructor kind) {
  return kind == BLOCKS || kind == BLOCK_OFFSETS ? id * 7 / 3 % 4 : 1;
}

static void place(struct point *points, int count, enum constructor kind) {
  int *order = malloc(((size_t)count + 1) * sizeof *order);
  for (int i = 0; i < count; i++) order[i] = i;
  bool free_layout = kind != PLAIN && kind != BLOCKS;
  if (free_layout) rearrange(order, count);
  int row = 1 + test_random(100), gap = free_layout ? test_random(3) : 0;
  for (int i = 0, next = 0; i < count; i++) {
    if (i % row == 0) next += gap;
    points[order[i]].offset = next;
    next += points[order[i]].size;
  }
  free(order);
}

static void make_side(struct scenario *scenario, int side, enum constructor kind, uint64_t seed) {
  int *ids = malloc(((size_t)scenario->universe + 16) * sizeof *ids);
  test_seed(seed);
  int count = deal(ids, scenario->universe, side);
  test_seed(seed + 1 + (uint64_t)test_rank);
  for (int extra = test_random(3) ? 0 : test_random(16); extra > 0; extra--)
    ids[count++] = test_random(scenario->universe);
  rearrange(ids, count);
  struct point *points = scenario->points[side] = calloc((size_t)count + 1, sizeof *points);
  for (int i = 0; i < count; i++)
    points[i] = (struct point){ids[i], block_size(ids[i], kind), 0, test_rank};
  place(points, count, kind);
  scenario->count[side] = count;
  for (int i = 0; i < count; i++) {
    int64_t end = (int64_t)(points[i].offset + points[i].size) * scenario->element.extent;
    if (end > scenario->plane) scenario->plane = end;
  }
  free(ids);
}

/* The lowest rank sends, from its first position. */
static void find_owners(struct scenario *scenario) {
  int64_t *keys = malloc((size_t)scenario->universe * sizeof *keys);
  for (int id = 0; id < scenario->universe; id++) keys[id] = INT64_MAX;
  for (int i = scenario->count[SRC] - 1; i >= 0; i--)
    keys[scenario->points[SRC][i].id] = (int64_t)test_rank << 32 | scenario->points[SRC][i].offset;
  MPI_Allreduce(MPI_IN_PLACE, keys, scenario->universe, MPI_INT64_T, MPI_MIN, test_comm);
  scenario->owners = malloc((size_t)scenario->universe * sizeof *scenario->owners);
  for (int id = 0; id < scenario->universe; id++)
    scenario->owners[id] =
        (struct point){id, 0, (int)(keys[id] & INT32_MAX), (int)(keys[id] >> 32)};
  free(keys);
}

static Xt_xmap make_map(const struct scenario *scenario) {
  Xt_idxlist lists[2];
  for (int side = SRC; side <= DST; side++) {
    Xt_int *indices = malloc(((size_t)scenario->count[side] + 1) * sizeof *indices);
    for (int i = 0; i < scenario->count[side]; i++) indices[i] = scenario->points[side][i].id - 7;
    lists[side] = xt_idxvec_new(indices, scenario->count[side]);
    free(indices);
  }
  Xt_xmap xmap = xt_xmap_dist_dir_new(lists[SRC], lists[DST], test_comm);
  xt_idxlist_delete(lists[SRC]);
  xt_idxlist_delete(lists[DST]);
  return xmap;
}

struct tables {
  int *offsets, *sizes, num_extents;
  struct Xt_offset_ext *extents;
  struct Xt_aoffset_ext *byte_extents;
};

static struct tables make_tables(const struct point *points, int count, int extent) {
  size_t room = (size_t)count + 1;
  struct tables t = {calloc(room, sizeof(int)), calloc(room, sizeof(int)), 0,
                     calloc(room, sizeof *t.extents), calloc(room, sizeof *t.byte_extents)};
  for (int i = 0; i < count; i++) {
    t.offsets[i] = points[i].offset;
    t.sizes[i] = points[i].size;
  }
  for (int i = 0, size; i < count; i += size, t.num_extents++) {
    int stride = t.offsets[i + 1] - t.offsets[i];
    for (size = 1; i + size < count && t.offsets[i + size] == t.offsets[i] + size * stride;) size++;
    t.extents[t.num_extents] = (struct Xt_offset_ext){t.offsets[i], size, stride};
    t.byte_extents[t.num_extents] =
        (struct Xt_aoffset_ext){(MPI_Aint)t.offsets[i] * extent, size, (MPI_Aint)stride * extent};
  }
  return t;
}

static int list_messages(Xt_xmap_iter iterator, const int *offsets, MPI_Datatype element,
                         struct Xt_redist_msg *messages) {
  int count = 0;
  for (bool more = iterator; more; more = xt_xmap_iterator_next(iterator), count++) {
    int length = xt_xmap_iterator_get_num_transfer_pos(iterator);
    const int *positions = xt_xmap_iterator_get_transfer_pos(iterator);
    int *places = malloc((size_t)length * sizeof *places);
    for (int i = 0; i < length; i++) places[i] = offsets[positions[i]];
    messages[count].rank = xt_xmap_iterator_get_rank(iterator);
    MPI_Type_create_indexed_block(length, 1, places, element, &messages[count].datatype);
    free(places);
  }
  if (iterator) xt_xmap_iterator_delete(iterator);
  return count;
}

static Xt_redist from_datatypes(Xt_xmap xmap, const struct tables t[2], MPI_Datatype element) {
  struct Xt_redist_msg *sends = calloc(2 * (size_t)test_size, sizeof *sends);
  int num_sends = list_messages(xt_xmap_get_out_iterator(xmap), t[SRC].offsets, element, sends);
  struct Xt_redist_msg *receives = sends + num_sends;
  int num_receives =
      list_messages(xt_xmap_get_in_iterator(xmap), t[DST].offsets, element, receives);
  Xt_redist redist =
      xt_redist_single_array_base_new(num_sends, num_receives, sends, receives, test_comm);
  for (int i = 0; i < num_sends + num_receives; i++) MPI_Type_free(&sends[i].datatype);
  free(sends);
  return redist;
}

static Xt_redist construct(enum constructor kind, Xt_xmap xmap, const struct tables t[2],
                           const int count[2], MPI_Datatype type) {
  const struct tables *s = &t[SRC], *d = &t[DST];
  switch (kind) {
  case PLAIN: return xt_redist_p2p_new(xmap, type);
  case OFFSETS: return xt_redist_p2p_off_new(xmap, s->offsets, d->offsets, type);
  case EXTENTS:
    return xt_redist_p2p_ext_new(xmap, s->num_extents, s->extents, d->num_extents, d->extents,
                                 type);
  case BYTE_EXTENTS:
    return xt_redist_p2p_aext_new(xmap, s->num_extents, s->byte_extents, d->num_extents,
                                  d->byte_extents, type);
  case BLOCKS:
    return xt_redist_p2p_blocks_new(xmap, s->sizes, count[SRC], d->sizes, count[DST], type);
  case BLOCK_OFFSETS:
    return xt_redist_p2p_blocks_off_new(xmap, s->offsets, s->sizes, count[SRC], d->offsets,
                                        d->sizes, count[DST], type);
  default: return from_datatypes(xmap, t, type);
  }
}

void scenario_make(struct scenario *scenario, uint64_t seed, int max_universe) {
  test_seed(seed);
  *scenario = (struct scenario){.universe = 1 + test_random(max_universe), .plane = 1};
  choose_element(&scenario->element);
  enum constructor kind = (enum constructor)test_random(KINDS);
  scenario->from_datatypes = kind == DATATYPES;
  struct tables tables[2];
  for (int side = SRC; side <= DST; side++) {
    make_side(scenario, side, kind, seed * 1000 + 100 * (uint64_t)side);
    tables[side] =
        make_tables(scenario->points[side], scenario->count[side], scenario->element.extent);
  }
  MPI_Allreduce(MPI_IN_PLACE, &scenario->plane, 1, MPI_INT64_T, MPI_MAX, test_comm);
  find_owners(scenario);
  Xt_xmap xmap = make_map(scenario);
  scenario->redist = construct(kind, xmap, tables, scenario->count, scenario->element.datatype);
  xt_xmap_delete(xmap);
  MPI_Type_free(&scenario->element.datatype);
  for (struct tables *t = tables; t < tables + 2; t++) {
    free(t->offsets);
    free(t->sizes);
    free(t->extents);
    free(t->byte_extents);
  }
  test_seed(seed + 77777);
}

void scenario_free(struct scenario *scenario) {
  xt_redist_delete(scenario->redist);
  free(scenario->points[SRC]);
  free(scenario->points[DST]);
  free(scenario->owners);
}
