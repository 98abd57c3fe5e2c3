/* The distinct sources of a rank's links become an index list, which the directory of maps looks
 * up. They are found with a table where they lie close together, and otherwise by sorting. */
#include "remap/sources.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/sort.h"
#include "index/list.h"
#include "xmap/directory.h"

enum { TABLE_ENTRIES_PER_LINK = 4 };

/* These two write the distinct sources in ascending order, and each link's place among them, or -1.
 * They give how many there are. */
static int number_by_table(const struct xti_links *links, Xt_int low, int64_t range,
                           Xt_int *distinct, int *numbers) {
  int *table = xti_alloc_zeroed(range, sizeof *table);
  if (!table) return 0;
  for (int64_t i = 0; i < links->count; i++)
    if (links->src[i] != XT_FIXED_VALUE) table[links->src[i] - low] = 1;
  int count = 0;
  for (int64_t k = 0; k < range; k++) {
    if (!table[k]) continue;
    distinct[count] = low + k;
    table[k] = count++;
  }
  for (int64_t i = 0; i < links->count; i++)
    numbers[i] = links->src[i] == XT_FIXED_VALUE ? -1 : table[links->src[i] - low];
  free(table);
  return count;
}

static int number_by_sorting(const struct xti_links *links, Xt_int *distinct, int *numbers) {
  int *origins = xti_alloc(links->count, sizeof *origins);
  int count = 0;
  if (origins && !xti_sort_copy(links->src, (int)links->count, distinct, origins))
    for (int64_t i = 0; i < links->count; i++) {
      const Xt_int index = distinct[i];
      if (index != XT_FIXED_VALUE && (count == 0 || distinct[count - 1] != index))
        distinct[count++] = index;
      numbers[origins[i]] = count - 1;
    }
  free(origins);
  return count;
}

static int number_sources(const struct xti_links *links, Xt_int *distinct, int *numbers) {
  Xt_int low = XT_INT_MAX;
  Xt_int high = -XT_INT_MAX;
  for (int64_t i = 0; i < links->count; i++) {
    if (links->src[i] == XT_FIXED_VALUE) continue;
    low = xti_min(low, links->src[i]);
    high = xti_max(high, links->src[i]);
  }
  if (low > high || xti_distance(low, high) >= (uint64_t)links->count * TABLE_ENTRIES_PER_LINK)
    return number_by_sorting(links, distinct, numbers);
  return number_by_table(links, low, high - low + 1, distinct, numbers);
}

/* Gives the point of each distinct source, or -1. */
static int *number_points(const struct xti_xmap_messages *map, const Xt_int *distinct, int count,
                          struct xti_remap *remap) {
  int *points = xti_alloc(count, sizeof *points);
  int *received = xti_alloc(count, sizeof *received);
  remap->point_indices = xti_alloc(count, sizeof *remap->point_indices);
  if (!xti_status()) {
    int num_points = 0;
    for (int i = 0; i < map->count[XTI_IN]; i++) {
      xti_pattern_to_ints(map->list[XTI_IN][i].positions, received + num_points);
      num_points += (int)map->list[XTI_IN][i].positions->size;
    }
    for (int i = 0; i < count; i++) points[i] = -1;
    for (int point = 0; point < num_points; point++) {
      points[received[point]] = point;
      remap->point_indices[point] = distinct[received[point]];
    }
    remap->matrix.tables.num_points = num_points;
  }
  free(received);
  return points;
}

int *xti_find_link_sources(struct xti_xmap_messages *map, Xt_idxlist src_idxlist,
                           const struct xti_links *links, struct xti_remap *remap) {
  Xt_int *distinct = xti_alloc(links->count, sizeof *distinct);
  int *numbers = xti_alloc(links->count, sizeof *numbers);
  const int count = xti_status() ? 0 : number_sources(links, distinct, numbers);
  Xt_idxlist wanted = xti_status() ? NULL : xt_idxvec_new(distinct, count);
  struct xti_pattern *unowned;
  xti_directory_resolve(map, (Xt_idxlist[]){src_idxlist, wanted}, &unowned);
  xti_pattern_release(unowned);
  xt_idxlist_delete(wanted);

  int *points = xti_status() ? NULL : number_points(map, distinct, count, remap);
  for (int64_t i = 0; points && !xti_status() && i < links->count; i++)
    if (numbers[i] >= 0) numbers[i] = points[numbers[i]];
  free(points);
  free(distinct);
  return numbers;
}
