/* Redists from a map: each constructor says where the element of each position lies. */
#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/search.h"
#include "pattern/element.h"
#include "redist/builder.h"

enum { BATCH = 128, SPARSEST_INSPECTED = 4 };

/* Of the offsets of the positions that a map uses, and of those between. */
enum spacing { IRREGULAR, ASCENDING, EVEN };

/* A run of offsets, in bytes. */
struct extent {
  int64_t start, stride;
  int64_t end; /* the position after its last */
};

/* One array. With no offsets, extents or sizes, position i is element i. */
struct side {
  const char *name;
  const int *offsets;
  const struct Xt_offset_ext *element_extents;
  const struct Xt_aoffset_ext *byte_extents;
  const int *sizes;
  bool has_extents, has_blocks;
  int count; /* of extents or of blocks */

  struct extent *extents;
  int64_t *block_starts;
  enum spacing spacing;
  int step; /* between EVEN offsets */
};

struct element {
  struct xti_pattern *pattern;
  int64_t extent;
};

static int prepare_extents(struct side *side, int64_t element_extent) {
  const void *given = side->byte_extents ? (const void *)side->byte_extents : side->element_extents;
  if (xti_check_array(given, side->count, "the extents") ||
      !(side->extents = xti_alloc(side->count, sizeof *side->extents)))
    return xti_status();
  bool overflow = false;
  for (int64_t i = 0, end = 0; i < side->count; i++) {
    struct Xt_aoffset_ext extent;
    if (side->byte_extents) {
      extent = side->byte_extents[i];
    } else {
      const struct Xt_offset_ext *in_elements = &side->element_extents[i];
      extent = (struct Xt_aoffset_ext){xti_mul(in_elements->start, element_extent, &overflow),
                                       in_elements->size,
                                       xti_mul(in_elements->stride, element_extent, &overflow)};
    }
    if (xti_check_count(extent.size, "extent size")) return xti_status();
    xti_add(extent.start, xti_mul(extent.size - 1, extent.stride, &overflow), &overflow);
    if (overflow)
      return xti_fail(XT_ERR_RANGE, "passed %s extent %" PRId64 ", which overflows a byte offset",
                      side->name, i);
    side->extents[i] = (struct extent){extent.start, extent.stride, end += extent.size};
  }
  return 0;
}

static int prepare_blocks(struct side *side) {
  if (xti_status() || xti_check_array(side->sizes, side->count, "the block sizes") ||
      !(side->block_starts = xti_alloc(side->count, sizeof *side->block_starts)))
    return xti_status();
  for (int64_t i = 0, next = 0; i < side->count; next += side->sizes[i++]) {
    if (xti_check_count(side->sizes[i], "block size")) return xti_status();
    side->block_starts[i] = side->offsets ? side->offsets[i] : next;
  }
  return 0;
}

static int check_cover(const struct side *side, const struct xti_pattern *positions) {
  int64_t covered =
      side->extents && side->count > 0 ? side->extents[side->count - 1].end : side->count;
  if (positions->high <= covered) return 0;
  return xti_fail(XT_ERR_ARGUMENT,
                  "passed %s %s for %" PRId64 " points, but the map uses position %" PRId64,
                  side->name, side->extents ? "extents" : "blocks", covered, positions->high - 1);
}

static enum spacing spacing_of(const int *offsets, int64_t count) {
  if (count < 2) return EVEN;
  if (offsets[0] < 0) return IRREGULAR;
  const unsigned step = (unsigned)offsets[1] - (unsigned)offsets[0];
  unsigned uneven = 0;
  int descends = 0;
  int64_t i = 1;
  for (; i + BATCH <= count && !descends; i += BATCH)
    for (int j = 0; j < BATCH; j++) {
      uneven |= (unsigned)offsets[i + j] - (unsigned)offsets[i + j - 1] - step;
      descends |= offsets[i + j] <= offsets[i + j - 1];
    }
  for (; i < count && !descends; i++) {
    uneven |= (unsigned)offsets[i] - (unsigned)offsets[i - 1] - step;
    descends |= offsets[i] <= offsets[i - 1];
  }
  return descends ? IRREGULAR : uneven ? ASCENDING : EVEN;
}

/* Ascending offsets cannot repeat, and evenly spaced ones need no looking up. Finding that out pays
 * unless the map uses only a few positions of their range. */
static void inspect_offsets(struct side *side, const struct xti_xmap_message *messages, int count) {
  int64_t low = INT64_MAX;
  int64_t high = 0;
  int64_t used = 0;
  for (int i = 0; i < count; i++) {
    low = xti_min(low, messages[i].positions->low);
    high = xti_max(high, messages[i].positions->high);
    used += messages[i].positions->size;
  }
  if (count == 0 || high - low > SPARSEST_INSPECTED * used) return;
  side->spacing = spacing_of(side->offsets + low, high - low);
  if (side->spacing == EVEN)
    side->step = high - low > 1 ? side->offsets[low + 1] - side->offsets[low] : 1;
}

static struct xti_pattern *look_up_offsets(const struct xti_pattern *positions,
                                           const int *offsets) {
  struct xti_place_table *places = xti_place_table_new(positions->size);
  if (!places) return NULL;
  int *values = places->values;
  xti_pattern_to_ints(positions, values);
  for (int64_t i = 0, count = positions->size; i < count; i++) values[i] = offsets[values[i]];
  return xti_pattern_from_table(positions->size, places);
}

/* Puts `item` at each position, with `stride` bytes between them and the lowest at byte `start`. */
static struct xti_pattern *space_evenly(const struct xti_pattern *positions, int64_t start,
                                        int64_t stride, const struct xti_pattern *item) {
  struct xti_pattern *from_low = xti_pattern_shift(xti_pattern_retain(positions), -positions->low);
  return xti_pattern_shift(xti_pattern_expand(from_low, stride, xti_pattern_retain(item)), start);
}

static const struct extent *extent_at(const struct side *side, int64_t position) {
  return side->extents + XTI_LOWER_BOUND_BY(side->extents, side->count - 1, end, position + 1);
}

static int64_t extent_offset(const struct side *side, const struct extent *extent,
                             int64_t position) {
  return extent->start +
         (position - (extent > side->extents ? extent[-1].end : 0)) * extent->stride;
}

struct block_list {
  struct xti_span *blocks;
  int64_t count, capacity;
};

static int add_block(struct block_list *list, int64_t start, int64_t length) {
  if (xti_reserve(&list->blocks, &list->capacity, list->count + 1, sizeof *list->blocks))
    return xti_status();
  list->blocks[list->count++] = (struct xti_span){start, length};
  return 0;
}

static void add_extent_blocks(struct block_list *list, const struct side *side,
                              struct xti_span span, int64_t element_extent) {
  for (int64_t position = span.start, end = span.start + span.length, length; position < end;
       position += length) {
    const struct extent *extent = extent_at(side, position);
    length = extent->stride == element_extent ? xti_min(end, extent->end) - position : 1;
    if (add_block(list, extent_offset(side, extent, position), length)) return;
  }
}

/* Blocks come out in bytes for extents, and in elements for blocks. */
static int list_blocks(const struct xti_pattern *positions, const struct side *side,
                       int64_t element_extent, struct block_list *list, uint64_t *sizes_hash) {
  struct xti_span spans[BATCH];
  for (int64_t position = 0; position < positions->size && !xti_status();) {
    int count = xti_pattern_read_spans(positions, &position, positions->size, spans, BATCH);
    for (const struct xti_span *span = spans; span < spans + count; span++) {
      if (side->extents) add_extent_blocks(list, side, *span, element_extent);
      for (int64_t i = span->start; side->block_starts && i < span->start + span->length; i++) {
        add_block(list, side->block_starts[i], side->sizes[i]);
        *sizes_hash = xti_hash(*sizes_hash, (uint64_t)side->sizes[i]);
      }
    }
  }
  return xti_status();
}

static struct xti_pattern *lower(const struct xti_pattern *positions, const struct side *side,
                                 struct element element, uint64_t *sizes_hash) {
  struct xti_pattern *item = element.pattern;
  if (side->spacing == EVEN) {
    bool overflow = false;
    const int64_t start = xti_mul(side->offsets[positions->low], element.extent, &overflow);
    const int64_t stride = xti_mul(side->step, element.extent, &overflow);
    if (!overflow) return space_evenly(positions, start, stride, item);
  }
  if (!side->extents && !side->block_starts)
    return xti_pattern_expand(side->offsets ? look_up_offsets(positions, side->offsets)
                                            : xti_pattern_retain(positions),
                              element.extent, xti_pattern_retain(item));
  if (check_cover(side, positions)) return NULL;
  const struct extent *extent = side->extents ? extent_at(side, positions->low) : NULL;
  if (extent && positions->high <= extent->end)
    return space_evenly(positions, extent_offset(side, extent, positions->low), extent->stride,
                        item);
  struct block_list list = {0};
  struct xti_pattern *bytes = NULL;
  if (!list_blocks(positions, side, element.extent, &list, sizes_hash))
    bytes = extent ? xti_pattern_from_blocks(list.count, list.blocks, element.extent,
                                             xti_pattern_retain(item))
                   : xti_pattern_expand(xti_pattern_from_spans(list.count, list.blocks),
                                        element.extent, xti_pattern_retain(item));
  free(list.blocks);
  return bytes;
}

static bool elements_lie_apart(struct element element) {
  return element.pattern->high - element.pattern->low <= xti_abs(element.extent) &&
         xti_pattern_repeats(element.pattern) == 0;
}

static Xt_redist p2p_new(Xt_xmap xmap, struct side src, struct side dst, MPI_Datatype datatype,
                         Xt_config config) {
  if (xti_check_running()) return NULL;
  const struct xti_setup_start start = xti_usage_setup_start();
  struct side sides[] = {src, dst};
  sides[XTI_OUT].name = "source";
  sides[XTI_IN].name = "destination";
  struct xti_xmap_messages map;
  xti_xmap_read(xmap, &map);
  struct element element;
  element.pattern = xti_pattern_of_element(datatype, &element.extent);
  struct xti_builder builder = {.comm = map.comm,
                                .map_id = map.id,
                                .start = start,
                                .unmatched = !map.matched,
                                .from_bytes = src.byte_extents || dst.byte_extents};
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    struct side *side = &sides[direction];
    xti_check_on_host(side->offsets, "the offsets");
    if (side->offsets && !side->has_blocks && !xti_status())
      inspect_offsets(side, map.list[direction], map.count[direction]);
    if (side->has_extents) prepare_extents(side, element.extent);
    if (side->has_blocks) prepare_blocks(side);
    for (int i = 0; i < map.count[direction]; i++) {
      const struct xti_xmap_message *message = &map.list[direction][i];
      uint64_t sizes_hash = 0;
      xti_builder_add(&builder, (enum xti_direction)direction, message->rank,
                      xti_status() ? NULL : lower(message->positions, side, element, &sizes_hash));
      builder.parts[direction][i].block_sizes = sizes_hash;
    }
    free(side->extents);
    free(side->block_starts);
  }
  builder.distinct = !xti_status() && map.distinct && !dst.has_extents &&
                     (!dst.offsets || sides[XTI_IN].spacing != IRREGULAR) &&
                     elements_lie_apart(element);
  xti_pattern_release(element.pattern);
  Xt_redist redist = xti_redist_build(&builder, config);
  xti_xmap_messages_clear(&map);
  return redist;
}

Xt_redist xt_redist_p2p_off_custom_new(Xt_xmap xmap, const int *src_offsets, const int *dst_offsets,
                                       MPI_Datatype datatype, Xt_config config) {
  XTI_API;
  return p2p_new(xmap, (struct side){.offsets = src_offsets}, (struct side){.offsets = dst_offsets},
                 datatype, config);
}

Xt_redist xt_redist_p2p_ext_custom_new(Xt_xmap xmap, int num_src_ext,
                                       const struct Xt_offset_ext *src_extents, int num_dst_ext,
                                       const struct Xt_offset_ext *dst_extents,
                                       MPI_Datatype datatype, Xt_config config) {
  XTI_API;
  struct side src = {.has_extents = true, .count = num_src_ext, .element_extents = src_extents};
  struct side dst = {.has_extents = true, .count = num_dst_ext, .element_extents = dst_extents};
  return p2p_new(xmap, src, dst, datatype, config);
}

Xt_redist xt_redist_p2p_aext_custom_new(Xt_xmap xmap, int num_src_ext,
                                        const struct Xt_aoffset_ext *src_extents, int num_dst_ext,
                                        const struct Xt_aoffset_ext *dst_extents,
                                        MPI_Datatype datatype, Xt_config config) {
  XTI_API;
  struct side src = {.has_extents = true, .count = num_src_ext, .byte_extents = src_extents};
  struct side dst = {.has_extents = true, .count = num_dst_ext, .byte_extents = dst_extents};
  return p2p_new(xmap, src, dst, datatype, config);
}

static struct side blocks(const int *offsets, const int *sizes, int count) {
  return (struct side){.has_blocks = true, .offsets = offsets, .sizes = sizes, .count = count};
}

Xt_redist xt_redist_p2p_blocks_off_custom_new(Xt_xmap xmap, const int *src_block_offsets,
                                              const int *src_block_sizes, int src_block_num,
                                              const int *dst_block_offsets,
                                              const int *dst_block_sizes, int dst_block_num,
                                              MPI_Datatype datatype, Xt_config config) {
  XTI_API;
  return p2p_new(xmap, blocks(src_block_offsets, src_block_sizes, src_block_num),
                 blocks(dst_block_offsets, dst_block_sizes, dst_block_num), datatype, config);
}
