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
  LANES = 16,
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

/* Whether LANES entries all recur; compilers make vector code of this. It gives false for negative
 * entries, whose differences might wrap. */
static bool all_recur(const int *starts, int64_t period, unsigned shift) {
  unsigned differences = 0;
  for (int j = 0; j < LANES; j++)
    differences |= ((unsigned)starts[j + period] - (unsigned)starts[j] - shift) |
                   ((unsigned)(starts[j + period] | starts[j]) & 1U << 31);
  return differences == 0;
}

/* How many leading entries repeat the first `period`, moved by one constant step. */
static inline int64_t periodic_prefix(const struct flat *flat, int64_t period) {
  const int64_t shift = step(flat, 0, period);
  const int64_t end = flat->count - period;
  int64_t i = 1;
  if (!recurs(flat, 0, period, shift)) return period;
  while (i < end && i < TINY && recurs(flat, i, period, shift)) i++;
  if (i == TINY && !flat->lengths && xti_abs(shift) <= INT_MAX)
    while (i + LANES <= end && all_recur(flat->starts + i, period, (unsigned)shift)) i += LANES;
  while (i < end && recurs(flat, i, period, shift)) i++;
  return i + period;
}

/* `*mismatch` is where the last candidate failed. Looking there first keeps the search linear. */
static bool has_period(const struct flat *flat, int64_t period, int64_t *mismatch) {
  if (*mismatch >= period && !recurs(flat, *mismatch - period, period, step(flat, 0, period)))
    return false;
  int64_t reach = periodic_prefix(flat, period);
  if (reach < flat->count) *mismatch = reach;
  return reach == flat->count;
}

static bool seems_to_recur(const struct flat *flat, int64_t period) {
  const int64_t shift = step(flat, 0, period);
  const int64_t end = flat->count - period;
  return recurs(flat, end - 1, period, shift) && recurs(flat, end / 2, period, shift) &&
         recurs(flat, end / 3, period, shift);
}

/* A multiple of a period is one too. So a list that has any also has one that is its count over a
 * prime, and looking at a few entries for those spares most lists the search. */
static bool may_have_period(const struct flat *flat) {
  int64_t rest = flat->count;
  for (int64_t prime = 2; prime * prime <= rest; prime += 1 + (prime > 2)) {
    if (rest % prime != 0) continue;
    if (seems_to_recur(flat, flat->count / prime)) return true;
    while (rest % prime == 0) rest /= prime;
  }
  return rest > 1 && seems_to_recur(flat, flat->count / rest);
}

/* The shortest period that divides the list, or 0. */
static int64_t shortest_period(struct flat flat) {
  if (flat.count > TINY && !may_have_period(&flat)) return 0;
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

static void find_bounds(const int *starts, int64_t count, struct xti_place_table *table) {
  int lows[LANES];
  int lasts[LANES];
  int low = starts[0];
  int last = starts[0];
  int64_t i = 0;
  if (count >= 2 * LANES) {
    for (int j = 0; j < LANES; j++) lows[j] = lasts[j] = low;
    for (; i + LANES <= count; i += LANES)
#pragma GCC unroll 4
      for (int j = 0; j < LANES; j++) {
        lows[j] = starts[i + j] < lows[j] ? starts[i + j] : lows[j];
        lasts[j] = starts[i + j] > lasts[j] ? starts[i + j] : lasts[j];
      }
    for (int j = 0; j < LANES; j++) {
      low = lows[j] < low ? lows[j] : low;
      last = lasts[j] > last ? lasts[j] : last;
    }
  }
  for (; i < count; i++) {
    low = starts[i] < low ? starts[i] : low;
    last = starts[i] > last ? starts[i] : last;
  }
  table->low = low;
  table->high = (int64_t)last + 1;
}

static struct xti_pattern *tabulate(struct flat flat) {
  struct xti_place_table *table = xti_place_table_retain(flat.table);
  if (!table) {
    table = xti_place_table_new(flat.lengths ? 2 * flat.count + 1 : flat.count);
    if (!table) return NULL;
    memcpy(table->values, flat.starts, (size_t)flat.count * sizeof(int));
  }
  find_bounds(flat.starts, flat.count, table);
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
    int64_t count = periodic_prefix(&flat, covered) / covered;
    if (count < 2) break;
    if (lattice) *lattice = xti_pattern_loop(count, step(&flat, 0, covered) * flat.unit, *lattice);
    covered *= count;
  }
  return covered;
}

/* How many lattices make up the list; 0 as soon as they are clearly too many. */
static int64_t count_lattices(struct flat flat) {
  int64_t lattices = 0;
  if (flat.count < MIN_MEAN_LATTICE) return 0;
  for (int64_t done = 0; done < flat.count; lattices++) {
    if (lattices > xti_min(2 * TINY + done / MIN_MEAN_LATTICE, flat.count / MIN_MEAN_LATTICE))
      return 0;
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
  if (blocks <= (common < MIN_MEAN_RUN ? MIN_MEAN_RUN : 2) * runs.count)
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

static inline bool starts_run(const int *place) {
  return ((unsigned)place[0] - (unsigned)place[-1] != 1) | (place[0] == INT_MIN);
}

static int64_t count_runs(struct flat flat) {
  int64_t count = 1;
  int64_t i = 1;
  for (; i + 4 * LANES <= flat.count; i += 4 * LANES) {
    int starts = 0;
    for (int j = 0; j < 4 * LANES; j++) starts += starts_run(flat.starts + i + j);
    count += starts;
  }
  for (; i < flat.count; i++) count += starts_run(flat.starts + i);
  return count;
}

/* Whether the first few runs already show that the lengths have no common divisor. */
static bool has_coprime_runs(struct flat flat) {
  int64_t common = flat.count;
  for (int64_t i = 1, runs = 0; i < flat.count && runs < 2 * TINY && common != 1; i++)
    if (starts_run(flat.starts + i)) {
      common = xti_gcd(i, common);
      runs++;
    }
  return common == 1;
}

/* Joins consecutive places into runs, if that at least halves the list. */
static struct xti_pattern *find_in_places(struct flat flat) {
  if (flat.count > INT_MAX || looks_scattered(flat)) return lattices_or_table(flat);
  const int64_t count = count_runs(flat);
  /* find_in_runs would cut short, uneven runs into places again. */
  if (2 * count > flat.count || (flat.count <= MIN_MEAN_RUN * count && has_coprime_runs(flat)))
    return lattices_or_table(flat);
  int *starts = xti_alloc(2 * count + 1, sizeof *starts);
  if (!starts) return NULL;
  int *lengths = starts + count;
  /* First the position at which each run starts. Any other position is overwritten by the next. */
  lengths[0] = 0;
  for (int64_t i = 1, n = 1; i < flat.count; i++) {
    lengths[n] = (int)i;
    n += starts_run(flat.starts + i);
  }
  lengths[count] = (int)flat.count;
  for (int64_t n = 0; n < count; n++) {
    starts[n] = flat.starts[lengths[n]];
    lengths[n] = lengths[n + 1] - lengths[n];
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
