/* A text dump does not say in which order it lists its sizes, and its writers differ. But where
 * ranks own blocks or columns, a border between two ranks comes again one row or one plane further
 * on. Each order implies its own lengths of rows and planes, so we count the borders that recur at
 * each. Bands of whole rows show nothing, and then the user must say.
 *
 * It takes 4 bytes a point, and a few passes over the points. Only the picture needs it. */
#include "size_order.h"

#include <stdlib.h>
#include <string.h>

enum {
  MIN_SHARE = 4, /* one border in this many must recur */
  MIN_LEAD = 3   /* and this many times as often as under the other order */
};

/* With a stride of 0 it counts all borders. */
static int64_t count_recurring(const int *owners, int64_t points, int64_t stride) {
  int64_t count = 0;
  for (int64_t p = 2; p + stride <= points; p++)
    count += owners[p] != owners[p - 1] && owners[p] == owners[p + stride] &&
             owners[p - 1] == owners[p + stride - 1];
  return count;
}

/* A pattern that already repeats after a part of the stride says nothing about the stride. */
static int64_t evidence_for(const int *owners, int64_t points, int64_t stride) {
  const int64_t count = count_recurring(owners, points, stride);
  for (int64_t rest = stride, prime = 2; rest > 1 && count > 0; prime++) {
    if (prime * prime > rest) prime = rest;
    if (rest % prime) continue;
    if (count_recurring(owners, points, stride / prime) >= count) return 0;
    while (rest % prime == 0) rest /= prime;
  }
  return count;
}

enum size_order size_order_of(const struct dump *dump) {
  if (dump->order != ORDER_UNKNOWN) return dump->order;
  int64_t sizes[2][MAX_DUMP_DIMS];
  const int num_dims = dump_get_sizes(dump, FASTEST_FIRST, sizes[0]);
  dump_get_sizes(dump, SLOWEST_FIRST, sizes[1]);
  if (memcmp(sizes[0], sizes[1], (size_t)num_dims * sizeof **sizes) == 0) return FASTEST_FIRST;

  int *owners = find_owners(&dump->slots, dump->points);
  int64_t evidence[2] = {0, 0};
  int64_t strides[2] = {1, 1};
  for (int d = 0; d + 1 < num_dims; d++) {
    strides[0] *= sizes[0][d];
    strides[1] *= sizes[1][d];
    for (int order = 0; order < 2 && strides[0] != strides[1]; order++) {
      const int64_t count = evidence_for(owners, dump->points, strides[order]);
      if (count > evidence[order]) evidence[order] = count;
    }
  }
  const int64_t borders = count_recurring(owners, dump->points, 0);
  free(owners);
  const int best = evidence[1] > evidence[0];
  if (evidence[best] == 0 || evidence[best] * MIN_SHARE < borders ||
      evidence[best] < MIN_LEAD * evidence[!best])
    return ORDER_UNKNOWN;
  return best ? SLOWEST_FIRST : FASTEST_FIRST;
}
