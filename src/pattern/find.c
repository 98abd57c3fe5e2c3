/* Finds the structure in a flat list of places or of runs, such as a user's offsets. It tries in
 * turn:
 *
 * 1. a period, after which the list repeats at a constant distance; that becomes a loop
 * 2. runs of consecutive places, which are then searched as a shorter list
 * 3. a few lattices (nested loops), one after another
 *
 * What has none of these stays a table. The time is linear. A scattered list fails each test on a
 * sample, and is read only once, for its bounds. The aim is a small description; plan/plan.c
 * decides which parts of the structure also make copying faster. */
#include "pattern/find.h"

#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "pattern/element.h"
#include "pattern/node.h"

enum {
  TINY = 8,             /* nested loops around so few entries take more room than they save */
  MIN_MEAN_RUN = 8,     /* shorter uneven runs copy faster point by point, without branches */
  MIN_MEAN_LATTICE = 64 /* entries that a lattice must replace to be worth its nodes */
};

/* A list of runs. Starts and lengths count in units of `unit` places. */
struct flat {
  int64_t count;
  const int *starts;
  const int *lengths; /* NULL if all have `length` */
  int length;
  int64_t unit;
  struct xti_element *element;
  struct xti_place_table *table; /* if `starts` is the whole of a table that may be kept */
};

static struct xti_pattern *find(struct flat flat);

static struct flat slice(struct flat flat, int64_t first, int64_t count) {
  flat.count = count;
  flat.starts += first;
  if (flat.lengths) flat.lengths += first;
  flat.table = NULL;
  return flat;
}

/* How far entry `from + period` lies from entry `from`. */
static int64_t step(const struct flat *flat, int64_t from, int64_t period) {
  return (int64_t)flat->starts[from + period] - flat->starts[from];
}

static bool recurs(const struct flat *flat, int64_t i, int64_t period, int64_t shift) {
  return step(flat, i, period) == shift &&
         (!flat->lengths || flat->lengths[i] == flat->lengths[i + period]);
}

/* How many leading entries repeat the first `period`, moved by one constant step. */
static int64_t periodic_prefix(struct flat flat, int64_t period) {
  const int64_t shift = step(&flat, 0, period);
  int64_t i = 0;
  while (i + period < flat.count && recurs(&flat, i, period, shift)) i++;
  return i + period;
}

/* `*mismatch` is where the last candidate failed. Looking there first keeps the search linear. */
static bool has_period(const struct flat *flat, int64_t period, int64_t *mismatch) {
  if (*mismatch >= period && !recurs(flat, *mismatch - period, period, step(flat, 0, period)))
    return false;
  int64_t reach = periodic_prefix(*flat, period);
  if (reach < flat->count) *mismatch = reach;
  return reach == flat->count;
}

/* The shortest period that divides the list, or 0. */
static int64_t shortest_period(struct flat flat) {
  int64_t mismatch = flat.count - 1;
  int64_t divisor = 1;
  for (; divisor * divisor <= flat.count; divisor++)
    if (flat.count % divisor == 0 && has_period(&flat, divisor, &mismatch)) return divisor;
  while (--divisor > 1)
    if (flat.count % divisor == 0 && has_period(&flat, flat.count / divisor, &mismatch))
      return flat.count / divisor;
  return 0;
}

static struct xti_pattern *run_of(struct flat flat, int64_t start, int64_t length) {
  return xti_pattern_element_run(start * flat.unit, length * flat.unit, flat.element);
}

static struct xti_pattern *first_run(struct flat flat) {
  return run_of(flat, flat.starts[0], flat.lengths ? flat.lengths[0] : flat.length);
}

static struct xti_pattern *tabulate(struct flat flat) {
  struct xti_place_table *table = xti_place_table_retain(flat.table);
  if (!table) {
    table = xti_place_table_new(flat.lengths ? 2 * flat.count + 1 : flat.count);
    if (!table) return NULL;
    memcpy(table->values, flat.starts, (size_t)flat.count * sizeof(int));
  }
  int low = INT_MAX;
  int last = INT_MIN;
  for (int64_t i = 0; i < flat.count; i++) {
    low = flat.starts[i] < low ? flat.starts[i] : low;
    last = flat.starts[i] > last ? flat.starts[i] : last;
  }
  table->low = low;
  table->high = (int64_t)last + 1;
  if (!flat.lengths)
    return xti_node_list(table, flat.count, flat.unit, run_of(flat, 0, flat.length));
  int *totals = table->values + flat.count;
  totals[0] = 0;
  for (int64_t i = 0; i < flat.count; i++) {
    totals[i + 1] = totals[i] + flat.lengths[i];
    table->high = xti_max(table->high, (int64_t)flat.starts[i] + flat.lengths[i]);
  }
  return xti_node_runs(table, flat.count, flat.unit, flat.element);
}

/* The length of the longest lattice that starts the list, and its pattern if that is wanted. */
static int64_t leading_lattice(struct flat flat, struct xti_pattern **lattice) {
  if (lattice) *lattice = first_run(flat);
  int64_t covered = 1;
  while (2 * covered <= flat.count) {
    int64_t count = periodic_prefix(flat, covered) / covered;
    if (count < 2) break;
    if (lattice) *lattice = xti_pattern_loop(count, step(&flat, 0, covered) * flat.unit, *lattice);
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
  struct xti_pattern *pattern = xti_node_sequence(count, parts);
  free(parts);
  return pattern;
}

/* Cuts runs into `count` blocks of one length, for which kernels need no branch. */
static struct xti_pattern *find_in_blocks(struct flat runs, int length, int64_t count) {
  struct xti_place_table *table = xti_place_table_new(count);
  if (!table) return NULL;
  for (int64_t i = 0, n = 0; i < runs.count; i++)
    for (int k = 0; k < runs.lengths[i]; k += length) table->values[n++] = runs.starts[i] + k;
  struct flat blocks = {count, table->values, NULL, length, runs.unit, runs.element, table};
  struct xti_pattern *pattern = length == 1 ? lattices_or_table(blocks) : find(blocks);
  xti_place_table_release(table);
  return pattern;
}

static struct xti_pattern *find_in_runs(struct flat runs) {
  int64_t total = 0;
  int64_t common = 0;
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

/* Whether a sample of a long list has so few consecutive places that it is not worth reading on. */
static bool looks_scattered(struct flat flat) {
  enum { WINDOWS = 16, WINDOW = 8, SAMPLE = WINDOWS * WINDOW };
  if (flat.count < 4 * SAMPLE) return false;
  int consecutive = 0;
  for (int64_t window = 0; window < WINDOWS; window++)
    for (int64_t i = 0; i < WINDOW; i++)
      consecutive += step(&flat, window * (flat.count / WINDOWS) + i, 1) == 1;
  return consecutive < SAMPLE / 8;
}

/* Joins consecutive places into runs, if that at least halves the list. */
static struct xti_pattern *find_in_places(struct flat flat) {
  if (looks_scattered(flat)) return lattices_or_table(flat);
  int64_t count = 1;
  for (int64_t i = 1; i < flat.count; i++) count += step(&flat, i - 1, 1) != 1;
  if (2 * count > flat.count) return lattices_or_table(flat);
  int *starts = xti_alloc(2 * count, sizeof *starts);
  if (!starts) return NULL;
  int *lengths = starts + count;
  for (int64_t i = 0, n = -1; i < flat.count; i++) {
    if (i == 0 || step(&flat, i - 1, 1) != 1) {
      n++;
      starts[n] = flat.starts[i];
      lengths[n] = 0;
    }
    lengths[n]++;
  }
  struct xti_pattern *pattern =
      find_in_runs((struct flat){count, starts, lengths, 0, flat.unit, flat.element, NULL});
  free(starts);
  return pattern;
}

static struct xti_pattern *find(struct flat flat) {
  if (flat.count == 1) return first_run(flat);
  int64_t period = shortest_period(flat);
  if (period == 0 && flat.lengths) return find_in_runs(flat);
  if (period == 0) return flat.length == 1 ? find_in_places(flat) : lattices_or_table(flat);
  if (period > 1 && flat.count <= TINY && step(&flat, 0, 1) != 1) return tabulate(flat);
  return xti_pattern_loop(flat.count / period, step(&flat, 0, period) * flat.unit,
                          find(slice(flat, 0, period)));
}

static struct xti_pattern *from_places(int64_t count, const int *places,
                                       struct xti_place_table *table) {
  if (count <= 0) return xti_pattern_run(0, 0);
  return find(
      (struct flat){.count = count, .starts = places, .length = 1, .unit = 1, .table = table});
}

struct xti_pattern *xti_pattern_from_ints(int64_t count, const int *places) {
  return from_places(count, places, NULL);
}

struct xti_pattern *xti_pattern_from_table(int64_t count, struct xti_place_table *places) {
  struct xti_pattern *pattern = places ? from_places(count, places->values, places) : NULL;
  xti_place_table_release(places);
  return pattern;
}

/* For spans that reach too far for a table of ints. */
static struct xti_pattern *find_in_halves(int64_t count, const struct xti_span *spans,
                                          struct xti_element *element) {
  const int64_t half = count / 2;
  struct xti_pattern *halves[] = {xti_find_in_spans(half, spans, element),
                                  xti_find_in_spans(count - half, spans + half, element)};
  return xti_node_sequence(2, halves);
}

struct xti_pattern *xti_find_in_spans(int64_t count, const struct xti_span *spans,
                                      struct xti_element *element) {
  if (count == 1) return xti_pattern_element_run(spans->start, spans->length, element);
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
  if ((high - low) / unit > INT_MAX || total / unit > INT_MAX)
    return find_in_halves(count, spans, element);

  int *starts = xti_alloc(2 * count, sizeof *starts);
  if (!starts) return NULL;
  int *lengths = starts + count;
  int64_t n = 0;
  for (const struct xti_span *span = spans; span < spans + count; span++) {
    if (span->length <= 0) continue;
    const int start = (int)((span->start - low) / unit);
    const int length = (int)(span->length / unit);
    if (n > 0 && starts[n - 1] + lengths[n - 1] == start) {
      lengths[n - 1] += length;
    } else {
      starts[n] = start;
      lengths[n] = length;
      n++;
    }
  }
  struct xti_pattern *pattern = find((struct flat){n, starts, lengths, 0, unit, element, NULL});
  free(starts);
  return xti_pattern_shift(pattern, low);
}

struct xti_pattern *xti_pattern_from_spans(int64_t count, const struct xti_span *spans) {
  return xti_find_in_spans(count, spans, NULL);
}
