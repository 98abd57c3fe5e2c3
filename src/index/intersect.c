/* The intersection of two lists. Sections of one grid are intersected as boxes, in constant
 * time. Lists whose rows do not overlap are merged row by row, and give stripes. For all others,
 * the sorted indices of one list are looked up in the other, in linear time. */
#include "base/alloc.h"
#include "base/arith.h"
#include "index/finder.h"
#include "index/lookup.h"
#include "index/section.h"
#include "index/stripes.h"

enum {
  CHUNK = 1024,
  SIZE_RATIO = 4 /* if the source is this many times shorter, its indices are the queries */
};

static int add_range(struct xti_stripes *stripes, const struct xti_range *range) {
  if (range->step <= XT_INT_MAX)
    return xti_stripes_add(
        stripes, (struct Xt_stripe){range->low, (Xt_int)range->step, xti_range_count(range)});
  return xti_stripes_add(stripes, (struct Xt_stripe){range->low, 1, 1}) ||
         xti_stripes_add(stripes, (struct Xt_stripe){range->high, 1, range->high > range->low});
}

/* A merge in which each list skips ahead to the other's current row. */
static Xt_idxlist intersect_ranges(struct xti_finder *src, struct xti_finder *dst) {
  struct xti_stripes stripes = {0};
  int status = 0;
  for (Xt_int from = src->list->min; !status && xti_finder_seek(dst, from);) {
    struct xti_range wanted = dst->range, common;
    while (!status && xti_finder_next_shared(src, &wanted, &common))
      status = add_range(&stripes, &common);
    if (dst->range.high >= src->list->max) break;
    from = xti_max(dst->range.high + 1, src->range.low);
  }
  return xti_stripes_finish(&stripes, status);
}

struct found {
  Xt_int *indices;
  int64_t capacity;
  int count;
};

static int keep_those_in_src(struct xti_finder *src, const Xt_int *dst, int count,
                             struct found *found) {
  if (xti_reserve(&found->indices, &found->capacity, xti_min(count, src->list->count), sizeof *dst))
    return XT_ERR_MEMORY;
  for (int64_t done = 0; done < count; done += CHUNK) {
    int positions[CHUNK], length = (int)xti_min(CHUNK, count - done), kept = found->count;
    if (xti_reserve(&found->indices, &found->capacity, kept + length, sizeof *dst))
      return XT_ERR_MEMORY;
    xti_find_all(src, dst + done, length, positions);
    for (int i = 0; i < length; i++) {
      found->indices[kept] = dst[done + i];
      kept += positions[i] >= 0;
    }
    found->count = kept;
  }
  return 0;
}

static int collect_from_dst(struct xti_finder *dst, const Xt_int *src, int count,
                            struct found *found) {
  for (int i = 0; i < count; i++) {
    if (i > 0 && src[i] == src[i - 1]) continue;
    for (int at = xti_find(dst, src[i], 0); at >= 0; at = xti_find(dst, src[i], at + 1)) {
      if (xti_reserve(&found->indices, &found->capacity, found->count + 1, sizeof *src))
        return XT_ERR_MEMORY;
      found->indices[found->count++] = src[i];
    }
  }
  return 0;
}

/* Looks the sorted indices of one list up in the other, which is not expanded if it is far longer.
 */
static Xt_idxlist intersect_indices(struct xti_list *src, struct xti_list *dst) {
  bool src_leads = src->count < dst->count / SIZE_RATIO;
  struct xti_list *leader = src_leads ? src : dst, *other = src_leads ? dst : src;
  const struct xti_lookup *table = xti_lookup_of_indices(leader);
  if (!table) return NULL;
  int first = xti_lookup_slot(table, xti_max(leader->min, other->min));
  int count =
      (other->max < leader->max ? xti_lookup_slot(table, other->max + 1) : table->count) - first;
  struct xti_finder finder;
  struct found found = {0};
  if (xti_finder_open(&finder, other, count) || (src_leads ? collect_from_dst : keep_those_in_src)(
                                                    &finder, table->keys + first, count, &found)) {
    free(found.indices);
    return NULL;
  }
  if (found.count == 0 || found.count < found.capacity / 2) { /* give the spare room back */
    Xt_idxlist result = xti_vector_copy(found.indices, found.count);
    free(found.indices);
    return result;
  }
  return xti_list_new(&(struct xti_list){.kind = XTI_VECTOR,
                                         .count = found.count,
                                         .min = found.indices[0],
                                         .max = found.indices[found.count - 1],
                                         .flat = found.indices});
}

/* Whether a list without repeats holds every index in the range of a section. */
static bool covers_section(const struct xti_list *list, const struct xti_list *section) {
  return section->box && xti_distance(list->min, list->max) == (uint64_t)list->count - 1 &&
         list->min <= section->min && list->max >= section->max;
}

Xt_idxlist xt_idxlist_get_intersection(Xt_idxlist idxlist_src, Xt_idxlist idxlist_dst) {
  XTI_API;
  if (xti_check_running() || xti_check_pointer(idxlist_src, "the source list") ||
      xti_check_pointer(idxlist_dst, "the destination list"))
    return NULL;
  struct xti_list *src = idxlist_src->list, *dst = idxlist_dst->list;
  if (xti_max(src->min, dst->min) > xti_min(src->max, dst->max)) return xt_idxempty_new();
  if (src->box && dst->box && xti_subarray_same_grid(src->box, dst->box))
    return xti_subarray_intersect(src->box, dst->box);
  struct xti_finder in_src, in_dst;
  if (xti_finder_open(&in_src, src, 0) || xti_finder_open(&in_dst, dst, 0)) return NULL;
  if (in_src.method != XTI_BY_RANGE || in_dst.method != XTI_BY_RANGE)
    return intersect_indices(src, dst);
  if (covers_section(src, dst)) return xti_subarray_intersect(dst->box, dst->box);
  if (covers_section(dst, src)) return xti_subarray_intersect(src->box, src->box);
  return intersect_ranges(&in_src, &in_dst);
}

Xt_idxlist xt_idxlist_get_intersection_custom(Xt_idxlist idxlist_src, Xt_idxlist idxlist_dst,
                                              Xt_config config) {
  XTI_API;
  (void)config;
  return xt_idxlist_get_intersection(idxlist_src, idxlist_dst);
}
