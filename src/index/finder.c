#include "index/finder.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/search.h"
#include "base/sort.h"
#include "index/lookup.h"
#include "index/section.h"

enum {
  FEW_STRIPES = 4, /* scanning so few is as quick as a table */
  TABLE_COST = 4,  /* entering an index in a table takes as long as visiting this many stripes */
  BITS_PER_QUERY = 512 /* clearing more bits than this costs more than sorting a query */
};

/* Scans until their total cost would have paid for a table. */
static bool scan_is_cheaper(struct xti_list *list, int64_t num_queries) {
  if (list->num_rows <= FEW_STRIPES) return true;
  const int64_t budget = (int64_t)TABLE_COST * list->count;
  if (list->index_table || list->scan_work > budget) return false;
  const int64_t work = xti_min(num_queries * list->num_rows, budget + 1);
  return atomic_fetch_add(&list->scan_work, work) + work <= budget;
}

int xti_finder_open(struct xti_finder *finder, struct xti_list *list, int64_t num_queries) {
  *finder = (struct xti_finder){.list = list, .method = XTI_BY_RANGE, .range = {.low = 1}};
  if (list->kind == XTI_SECTION || list->count == 0) return 0;
  if (list->kind == XTI_STRIPES) {
    if (list->ascends && num_queries == 0) return 0;
    finder->table = xti_lookup_of_stripes(list);
    if (!finder->table) return XT_ERR_MEMORY;
    if (finder->table->disjoint) return 0;
    finder->method = XTI_BY_SCAN;
    if (scan_is_cheaper(list, num_queries)) return 0;
  }
  finder->method = XTI_BY_TABLE;
  if (num_queries == 0) return 0;
  finder->table = xti_lookup_of_indices(list);
  return finder->table ? 0 : XT_ERR_MEMORY;
}

/* A walk through two ascending lists mostly wants the next row. */
static int ascending_row_from(struct xti_finder *finder, Xt_int index) {
  const struct Xt_stripe *rows = finder->list->stripes;
  const int count = finder->list->num_rows;
  int row = finder->next_row;
  if (row < count && rows[row].start < index) row++;
  if ((row < count && rows[row].start < index) || (row > 0 && rows[row - 1].start >= index))
    row = (int)XTI_LOWER_BOUND_BY(rows, count, start, index);
  if (row > 0 && xti_stripe_index(rows[row - 1], rows[row - 1].nstrides - 1) >= index) row--;
  finder->next_row = row + 1;
  return row;
}

bool xti_finder_seek(struct xti_finder *finder, Xt_int index) {
  const struct xti_list *list = finder->list;
  if (index > list->max || list->count == 0) return false;
  if (list->kind == XTI_SECTION) {
    xti_section_row_from(list, index, &finder->range);
    return true;
  }
  const struct xti_lookup *table = finder->table;
  const int row = table ? table->origins[xti_lookup_slot(table, xti_max(index, list->min))]
                        : ascending_row_from(finder, index);
  finder->range = xti_range_of(list->stripes[row], list->stripe_positions[row]);
  return true;
}

bool xti_finder_next_shared(struct xti_finder *finder, struct xti_range *wanted,
                            struct xti_range *common) {
  const struct xti_range *range = &finder->range;
  while (wanted->step > 0) {
    if (!xti_range_spans(range, wanted->low) &&
        (!xti_finder_seek(finder, wanted->low) || range->low > wanted->high))
      return false;
    bool found = xti_range_intersect(wanted, range, common);
    if (!xti_range_skip(wanted, range->high)) wanted->step = 0; /* all is consumed */
    if (found) return true;
  }
  return false;
}

static inline int find_by_range(struct xti_finder *finder, Xt_int index) {
  if (finder->list->kind == XTI_SECTION) return xti_section_position(finder->list, index);
  const struct xti_range *range = &finder->range;
  if (xti_range_spans(range, index) ||
      (index >= finder->list->min && xti_finder_seek(finder, index) && index >= range->low))
    return xti_range_position(range, index);
  return -1;
}

static int find_by_scan(const struct xti_list *list, Xt_int index, int offset) {
  for (int row = 0; row < list->num_rows; row++) {
    struct xti_range range = xti_range_of(list->stripes[row], list->stripe_positions[row]);
    if (offset >= list->stripe_positions[row + 1] || !xti_range_spans(&range, index)) continue;
    int position =
        range.step ? xti_range_position(&range, index) : (int)xti_max(range.position, offset);
    if (position >= offset) return position;
  }
  return -1;
}

static inline __attribute__((always_inline)) int find_by_table(const struct xti_lookup *table,
                                                               Xt_int index, int offset) {
  if (index < table->keys[0] || index > table->keys[table->count - 1]) return -1;
  int slot = xti_lookup_slot(table, index);
  /* -1 for a miss, without a branch that would be mispredicted. */
  int first = table->origins[slot] | -(table->keys[slot] != index);
  if (offset == 0 || first < 0 || first >= offset) return first;
  int end =
      index < table->keys[table->count - 1] ? xti_lookup_slot(table, index + 1) : table->count;
  slot += xti_lower_bound_int(table->origins + slot, end - slot, offset);
  return slot < end ? table->origins[slot] : -1;
}

int xti_find(struct xti_finder *finder, Xt_int index, int offset) {
  if (offset < 0) offset = 0;
  if (finder->method == XTI_BY_TABLE) return find_by_table(finder->table, index, offset);
  if (finder->method == XTI_BY_SCAN) return find_by_scan(finder->list, index, offset);
  int position = find_by_range(finder, index);
  return position >= offset ? position : -1;
}

int xti_find_all(struct xti_finder *finder, const Xt_int *indices, int count,
                 int *restrict positions) {
  int missing = 0;
  if (finder->method == XTI_BY_TABLE)
    for (int i = 0; i < count; i++)
      missing += (positions[i] = find_by_table(finder->table, indices[i], 0)) < 0;
  else if (finder->method == XTI_BY_RANGE)
    for (int i = 0; i < count; i++)
      missing += (positions[i] = find_by_range(finder, indices[i])) < 0;
  else
    for (int i = 0; i < count; i++)
      missing += (positions[i] = find_by_scan(finder->list, indices[i], 0)) < 0;
  return missing;
}

static bool strictly_ascending(const Xt_int *indices, int count) {
  for (int i = 1; i < count; i++)
    if (indices[i] <= indices[i - 1]) return false;
  return true;
}

/* Sorting by first position brings the queries for one index together, in their order. Where a
 * bitmap of positions is cheap, it keeps the first query for each index out of the sort. */
int xti_find_repeats(struct xti_finder *finder, const Xt_int *indices, int count, int *positions) {
  if (strictly_ascending(indices, count)) return 0;
  const bool use_bitmap = finder->list->count / BITS_PER_QUERY <= count;
  uint64_t *seen = xti_alloc_zeroed(use_bitmap ? finder->list->count / 64 + 1 : 0, sizeof *seen);
  int *firsts = seen ? xti_alloc(count, 2 * sizeof *firsts) : NULL;
  if (!firsts) {
    free(seen);
    return -1;
  }
  int *queries = firsts + count, num_queries = 0;
  for (int i = 0; i < count; i++) {
    int first = positions[i];
    if (first < 0) continue;
    if (!use_bitmap || seen[first / 64] >> first % 64 & 1) {
      firsts[num_queries] = first;
      queries[num_queries++] = i;
    } else
      seen[first / 64] |= UINT64_C(1) << first % 64;
  }
  int missing = xti_sort_int(firsts, queries, num_queries) ? -1 : 0;
  for (int i = 0, last = -1; i < num_queries && missing >= 0; i++) {
    bool new_index = i == 0 || firsts[i] != firsts[i - 1];
    if (new_index) last = firsts[i];
    if (new_index && !use_bitmap) continue;
    if (last >= 0) last = xti_find(finder, indices[queries[i]], last + 1);
    positions[queries[i]] = last;
    missing += last < 0;
  }
  free(seen);
  free(firsts);
  return missing;
}
