/* Finding structure in flat lists: repeats first, then runs, then a few lattices, else a table. */
#include <limits.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "pattern/node.h"

enum {
  TINY = 8,             /* nested loops around so few entries cost more than they save */
  MIN_MEAN_RUN = 8,     /* shorter uneven runs copy faster point by point, without branches */
  MIN_MEAN_LATTICE = 64 /* entries that a lattice must replace to earn its nodes */
};

struct flat {
  int64_t count;
  const int *starts;
  const int *lengths; /* NULL: single places */
};

static struct xti_pattern *find(struct flat flat);

static struct flat slice(struct flat flat, int64_t first, int64_t count) {
  return (struct flat){count, flat.starts + first, flat.lengths ? flat.lengths + first : NULL};
}

static int64_t step(struct flat flat, int64_t from, int64_t distance) {
  return (int64_t)flat.starts[from + distance] - flat.starts[from];
}

static bool follows(struct flat flat, int64_t i, int64_t period, int64_t shift) {
  return step(flat, i, period) == shift &&
         (!flat.lengths || flat.lengths[i] == flat.lengths[i + period]);
}

/* How many leading entries repeat the first `period`, moved by one constant step. */
static int64_t periodic_prefix(struct flat flat, int64_t period) {
  int64_t shift = step(flat, 0, period), i = 0;
  while (i + period < flat.count && follows(flat, i, period, shift)) i++;
  return i + period;
}

/* `*flaw` is where the last candidate failed. Looking there first keeps the search linear. */
static bool has_period(struct flat flat, int64_t period, int64_t *flaw) {
  if (*flaw >= period && !follows(flat, *flaw - period, period, step(flat, 0, period)))
    return false;
  int64_t reach = periodic_prefix(flat, period);
  if (reach < flat.count) *flaw = reach;
  return reach == flat.count;
}

/* The shortest period that divides the list, or 0. */
static int64_t shortest_period(struct flat flat) {
  int64_t flaw = flat.count - 1, divisor = 1;
  for (; divisor * divisor <= flat.count; divisor++)
    if (flat.count % divisor == 0 && has_period(flat, divisor, &flaw)) return divisor;
  while (--divisor > 1)
    if (flat.count % divisor == 0 && has_period(flat, flat.count / divisor, &flaw))
      return flat.count / divisor;
  return 0;
}

static struct xti_pattern *single(struct flat flat) {
  return xti_pattern_run(flat.starts[0], flat.lengths ? flat.lengths[0] : 1);
}

static struct xti_pattern *tabulate(struct flat flat) {
  struct xti_table *table = xti_table_new(flat.lengths ? 2 * flat.count : flat.count);
  if (!table) return NULL;
  int low = INT_MAX, last = INT_MIN;
  for (int64_t i = 0; i < flat.count; i++) {
    int start = table->values[i] = flat.starts[i];
    low = start < low ? start : low, last = start > last ? start : last;
  }
  table->low = low, table->high = (int64_t)last + 1;
  if (!flat.lengths) return xti_node_list(table, flat.count, 1, xti_pattern_run(0, 1));
  for (int64_t i = 0, total = 0; i < flat.count; i++) {
    table->values[flat.count + i] = (int)(total += flat.lengths[i]);
    table->high = xti_max(table->high, (int64_t)flat.starts[i] + flat.lengths[i]);
  }
  return xti_node_runs(table, flat.count, 1, NULL);
}

/* The length of the longest lattice that starts the list, and its pattern if that is wanted. */
static int64_t leading_lattice(struct flat flat, struct xti_pattern **lattice) {
  if (lattice) *lattice = single(flat);
  int64_t covered = 1;
  while (2 * covered <= flat.count) {
    int64_t count = periodic_prefix(flat, covered) / covered;
    if (count < 2) break;
    if (lattice) *lattice = xti_pattern_loop(count, step(flat, 0, covered), *lattice);
    covered *= count;
  }
  return covered;
}

/* How many lattices make up the list; 0 as soon as they are clearly too many. */
static int64_t count_lattices(struct flat flat) {
  int64_t lattices = 0;
  for (int64_t done = 0; done < flat.count; lattices++) {
    if (lattices > 2 * TINY + done / MIN_MEAN_LATTICE) return 0;
    done += leading_lattice(slice(flat, done, flat.count - done), NULL);
  }
  return lattices * MIN_MEAN_LATTICE <= flat.count ? lattices : 0;
}

static struct xti_pattern *lattices_or_table(struct flat flat) {
  int64_t count = count_lattices(flat);
  if (count == 0) return tabulate(flat);
  struct xti_pattern **parts = xti_alloc(count, sizeof *parts);
  if (!parts) return NULL;
  for (int64_t i = 0, done = 0; i < count; i++)
    done += leading_lattice(slice(flat, done, flat.count - done), &parts[i]);
  struct xti_pattern *pattern = xti_pattern_concat(count, parts);
  free(parts);
  return pattern;
}

/* Cuts runs into `count` blocks of one length, for which kernels need no branch. */
static struct xti_pattern *find_in_blocks(struct flat runs, int length, int64_t count) {
  int *starts = xti_alloc(count, sizeof *starts);
  if (!starts) return NULL;
  for (int64_t i = 0, n = 0; i < runs.count; i++)
    for (int k = 0; k < runs.lengths[i]; k += length) starts[n++] = runs.starts[i] + k;
  struct flat blocks = {count, starts, NULL};
  struct xti_pattern *places = length == 1 ? lattices_or_table(blocks) : find(blocks);
  free(starts);
  return xti_pattern_expand(places, 1, xti_pattern_run(0, length));
}

static struct xti_pattern *find_in_runs(struct flat runs) {
  int64_t total = 0, common = 0;
  for (int64_t i = 0; i < runs.count; i++) {
    total += runs.lengths[i];
    if (common != 1 && runs.lengths[i] != common) common = xti_gcd(runs.lengths[i], common);
  }
  /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): there are runs, and none is empty */
  int64_t blocks = total / common;
  if (blocks <= (common == 1 ? MIN_MEAN_RUN : 2) * runs.count)
    return find_in_blocks(runs, (int)common, blocks);
  return lattices_or_table(runs);
}

static struct xti_pattern *find_in_places(struct flat flat) {
  int64_t count = 1;
  for (int64_t i = 1; i < flat.count; i++) count += step(flat, i - 1, 1) != 1;
  if (2 * count > flat.count) return lattices_or_table(flat);
  int *starts = xti_alloc(2 * count, sizeof *starts);
  if (!starts) return NULL;
  int *lengths = starts + count;
  for (int64_t i = 0, n = -1; i < flat.count; i++) {
    if (i == 0 || step(flat, i - 1, 1) != 1) starts[++n] = flat.starts[i], lengths[n] = 0;
    lengths[n]++;
  }
  struct xti_pattern *pattern = find_in_runs((struct flat){count, starts, lengths});
  free(starts);
  return pattern;
}

static struct xti_pattern *find(struct flat flat) {
  if (flat.count == 1) return single(flat);
  int64_t period = shortest_period(flat);
  if (period == 0) return flat.lengths ? find_in_runs(flat) : find_in_places(flat);
  if (period > 1 && flat.count <= TINY && step(flat, 0, 1) != 1) return tabulate(flat);
  return xti_pattern_loop(flat.count / period, step(flat, 0, period), find(slice(flat, 0, period)));
}

struct xti_pattern *xti_pattern_from_ints(int64_t count, const int *places) {
  return count > 0 ? find((struct flat){count, places, NULL}) : xti_pattern_run(0, 0);
}

static struct xti_pattern *from_halves(int64_t count, const struct xti_span *spans) {
  struct xti_pattern *halves[] = {xti_pattern_from_spans(count / 2, spans),
                                  xti_pattern_from_spans(count - count / 2, spans + count / 2)};
  return xti_pattern_concat(2, halves);
}

struct xti_pattern *xti_pattern_from_spans(int64_t count, const struct xti_span *spans) {
  if (count == 1) return xti_pattern_run(spans->start, spans->length);
  int64_t low = INT64_MAX, high = INT64_MIN, total = 0, unit = 0, first = 0;
  bool overflow = false;
  for (const struct xti_span *span = spans; span < spans + count; span++) {
    if (span->length <= 0) continue;
    if (total == 0) first = span->start;
    low = xti_min(low, span->start);
    high = xti_max(high, xti_add(span->start, span->length, &overflow));
    total = xti_add(total, span->length, &overflow);
    if (overflow || low < INT64_MIN / 4 || high > INT64_MAX / 4) return xti_node_overflow();
    /* Units are nearly always powers of two, where a mask saves two divisions. */
    int64_t bits = (span->start - first) | span->length;
    if (unit == 0 || (unit & (unit - 1)) || (bits & (unit - 1)))
      unit = xti_gcd(span->start - first, xti_gcd(span->length, unit));
  }
  if (unit == 0) return xti_pattern_run(0, 0);
  if ((high - low) / unit > INT_MAX || total / unit > INT_MAX) return from_halves(count, spans);

  int *starts = xti_alloc(2 * count, sizeof *starts);
  if (!starts) return NULL;
  int *lengths = starts + count;
  int64_t n = 0;
  for (const struct xti_span *span = spans; span < spans + count; span++) {
    if (span->length <= 0) continue;
    int start = (int)((span->start - low) / unit), length = (int)(span->length / unit);
    if (n > 0 && starts[n - 1] + lengths[n - 1] == start)
      lengths[n - 1] += length;
    else
      starts[n] = start, lengths[n++] = length;
  }
  struct xti_pattern *units = find((struct flat){n, starts, lengths});
  free(starts);
  return xti_pattern_shift(xti_pattern_expand(units, unit, xti_pattern_run(0, unit)), low);
}
