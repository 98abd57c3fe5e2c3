/* Making a mosaic: each contact is checked, and becomes one crossing in each direction. */
#include "mosaic/mosaic.h"

#include "base/alloc.h"
#include "base/error.h"

static const char *const edge_names[] = {"western", "eastern", "southern", "northern"};

static int read_sizes(struct Xt_mosaic_ *mosaic, const int *sizes) {
  mosaic->sizes = xti_duplicate(sizes, mosaic->num_tiles, sizeof *mosaic->sizes);
  if (!mosaic->sizes) return XT_ERR_MEMORY;
  for (int tile = 0; tile < mosaic->num_tiles; tile++) {
    const int *size = mosaic->sizes[tile];
    if (size[0] < 1 || size[1] < 1)
      return xti_fail(XT_ERR_ARGUMENT, "passed %d by %d cells for tile %d", size[0], size[1], tile);
    mosaic->arguments.hash =
        xti_hash(xti_hash(mosaic->arguments.hash, (uint64_t)size[0]), (uint64_t)size[1]);
  }
  return 0;
}

/* Checks a contact, and puts in its length if that is left open. */
static int complete_contact(const struct Xt_mosaic_ *mosaic, struct Xt_contact *contact,
                            int index) {
  if (xti_check_count(contact->length, "length of a contact")) return xti_status();
  int room[2];
  for (int side = 0; side < 2; side++) {
    const int tile = contact->tiles[side];
    const int edge = contact->edges[side];
    const int start = contact->starts[side];
    if (xti_check_below(tile, mosaic->num_tiles, "a contact's tile") ||
        xti_check_below(edge, XT_EDGE_NORTH + 1, "a contact's edge"))
      return xti_status();
    const int cells = mosaic->sizes[tile][!xti_edge_normal(edge)];
    if (start < 0 || start > cells - xti_max(contact->length, 1))
      return xti_fail(XT_ERR_ARGUMENT,
                      "passed contact %d with start %d and length %d on the %s edge of tile %d, "
                      "whose cells are 0 to %d",
                      index, start, contact->length, edge_names[edge], tile, cells - 1);
    room[side] = cells - start;
  }
  if (contact->length > 0) return 0;
  contact->length = room[0];
  if (room[0] == room[1]) return 0;
  return xti_fail(XT_ERR_ARGUMENT,
                  "passed contact %d between edges of %d and of %d cells, without a length", index,
                  room[0], room[1]);
}

static struct xti_rectangle line_of(const struct Xt_mosaic_ *mosaic,
                                    const struct Xt_contact *contact, int side) {
  const int normal = xti_edge_normal(contact->edges[side]);
  struct xti_rectangle line = xti_tile_area(mosaic, contact->tiles[side]);
  if (!xti_edge_is_upper(contact->edges[side])) line.high[normal] = 0;
  line.low[normal] = line.high[normal];
  line.low[!normal] = 2 * (int64_t)contact->starts[side];
  line.high[!normal] = line.low[!normal] + 2 * (int64_t)contact->length;
  return line;
}

static struct xti_crossing crossing_of(const struct Xt_mosaic_ *mosaic,
                                       const struct Xt_contact *contact, int index, int side) {
  const int edge = contact->edges[side];
  const int other_edge = contact->edges[!side];
  const int normal = xti_edge_normal(edge);
  const struct xti_rectangle line = line_of(mosaic, contact, side);
  const struct xti_rectangle image = line_of(mosaic, contact, !side);
  struct xti_frame frame = {.tile = contact->tiles[!side]};
  frame.axes[normal] = xti_edge_normal(other_edge);
  frame.axes[!normal] = !frame.axes[normal];
  /* What leads out of one tile leads into the other. */
  frame.signs[normal] = xti_edge_is_upper(edge) == xti_edge_is_upper(other_edge) ? -1 : 1;
  frame.signs[!normal] = contact->reversed ? -1 : 1;
  for (int d = 0; d < 2; d++)
    frame.shifts[d] = image.low[frame.axes[d]] + (frame.signs[d] > 0 ? -line.low[d] : line.high[d]);
  return (struct xti_crossing){contact->tiles[side], edge, index, line, frame};
}

static int compare_crossings(const void *first, const void *second) {
  const struct xti_crossing *a = first;
  const struct xti_crossing *b = second;
  if (a->tile != b->tile) return a->tile - b->tile;
  if (a->edge != b->edge) return a->edge - b->edge;
  const int along = !xti_edge_normal(a->edge);
  if (a->line.low[along] != b->line.low[along])
    return a->line.low[along] < b->line.low[along] ? -1 : 1;
  return a->contact - b->contact;
}

static int check_apart(const struct xti_crossing *a, const struct xti_crossing *b) {
  const int along = !xti_edge_normal(a->edge);
  if (a->tile != b->tile || a->edge != b->edge || a->line.high[along] <= b->line.low[along])
    return 0;
  return xti_fail(XT_ERR_ARGUMENT,
                  "passed contacts %d and %d, which both have cell %" PRId64
                  " of the %s edge of tile %d; %s",
                  a->contact, b->contact, b->line.low[along] / 2, edge_names[a->edge], a->tile,
                  a->contact == b->contact ? "a fold joins one half of an edge to the other"
                                           : "a contact is given once, for both of its sides");
}

static uint64_t hash_crossing(uint64_t hash, const struct xti_crossing *crossing) {
  const struct xti_frame *frame = &crossing->frame;
  for (int d = 0; d < 2; d++) {
    const int64_t values[] = {crossing->tile,  crossing->line.low[d], crossing->line.high[d],
                              frame->tile,     frame->axes[d],        frame->signs[d],
                              frame->shifts[d]};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
      hash = xti_hash(hash, (uint64_t)values[i]);
  }
  return hash;
}

static int read_contacts(struct Xt_mosaic_ *mosaic, int num_contacts,
                         const struct Xt_contact *contacts) {
  struct xti_crossing *crossings = xti_alloc(num_contacts, 2 * sizeof *crossings);
  mosaic->crossings = crossings;
  mosaic->first_crossing = xti_alloc_zeroed((int64_t)mosaic->num_tiles + 1, sizeof(int64_t));
  if (!crossings || !mosaic->first_crossing) return XT_ERR_MEMORY;
  int64_t count = 0;
  for (int index = 0; index < num_contacts; index++) {
    struct Xt_contact contact = contacts[index];
    if (complete_contact(mosaic, &contact, index)) return xti_status();
    for (int side = 0; side < 2; side++)
      crossings[count++] = crossing_of(mosaic, &contact, index, side);
  }
  qsort(crossings, (size_t)count, sizeof *crossings, compare_crossings);
  for (int64_t i = 0; i < count; i++) {
    if (i > 0 && check_apart(&crossings[i - 1], &crossings[i])) return xti_status();
    mosaic->first_crossing[crossings[i].tile + 1]++;
    mosaic->swaps_axes |= crossings[i].frame.axes[0] != 0;
    mosaic->arguments.hash = hash_crossing(mosaic->arguments.hash, &crossings[i]);
  }
  for (int tile = 0; tile < mosaic->num_tiles; tile++)
    mosaic->first_crossing[tile + 1] += mosaic->first_crossing[tile];
  return 0;
}

Xt_mosaic xt_mosaic_new(int num_tiles, const int *sizes, int num_contacts,
                        const struct Xt_contact *contacts) {
  XTI_API;
  if (num_tiles < 1) xti_record(XT_ERR_ARGUMENT, "passed %d as the number of tiles", num_tiles);
  if (xti_status() || xti_check_pointer(sizes, "the sizes") ||
      xti_check_array(contacts, num_contacts, "the contacts"))
    return NULL;
  Xt_mosaic mosaic = xti_alloc_zeroed(1, sizeof *mosaic);
  if (!mosaic) return NULL;
  mosaic->num_tiles = num_tiles;
  if (read_sizes(mosaic, sizes) || read_contacts(mosaic, num_contacts, contacts)) {
    xt_mosaic_delete(mosaic);
    return NULL;
  }
  xti_arguments_add(&mosaic->arguments, "%d tiles, the first of %d x %d, with %d contacts",
                    num_tiles, sizes[0], sizes[1], num_contacts);
  return mosaic;
}

Xt_mosaic xt_mosaic_cubed_sphere_new(int size) {
  XTI_API;
  enum { FACES = 6 };
  int sizes[2 * FACES];
  struct Xt_contact contacts[2 * FACES];
  for (int i = 0; i < 2 * FACES; i++) {
    const int tile = i / 2;
    /* The next tile lies straight ahead, and the one after it is turned. */
    const bool is_turned = i % 2;
    const bool is_odd = tile % 2;
    sizes[i] = size;
    contacts[i] = (struct Xt_contact){.tiles = {tile, (tile + 1 + is_turned) % FACES},
                                      .edges = {is_odd == is_turned ? XT_EDGE_EAST : XT_EDGE_NORTH,
                                                is_odd ? XT_EDGE_SOUTH : XT_EDGE_WEST},
                                      .reversed = is_turned};
  }
  return xt_mosaic_new(FACES, sizes, 2 * FACES, contacts);
}

int xt_mosaic_delete(Xt_mosaic mosaic) {
  if (!mosaic) return 0;
  free(mosaic->sizes);
  free(mosaic->crossings);
  free(mosaic->first_crossing);
  free(mosaic);
  return 0;
}
