/* A pattern is a compact, ordered description of places: the bytes of a message in memory or, in a
 * map, the positions of its points. Read in order, those places form the pattern's "stream". A
 * "run" is a range of consecutive places.
 *
 * Patterns are immutable trees with shared, counted nodes. Every function here that takes a
 * non-const pattern consumes that reference, also on failure, and gives NULL if it is given NULL,
 * so calls nest and one test at the end serves for all. */
#ifndef XTI_PATTERN_PATTERN_H
#define XTI_PATTERN_PATTERN_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/search.h"

struct xti_element;
struct xti_plan;

enum xti_pattern_kind {
  XTI_RUN,     /* `size` consecutive places */
  XTI_LOOP,    /* `child`, `count` times, `stride` apart */
  XTI_LIST,    /* `child` at each `table->values[i] * stride` */
  XTI_RUNS,    /* `count` runs of unequal length, in units of `stride`; see xti_runs_totals */
  XTI_SEQUENCE /* `count` parts, one after another */
};

struct xti_place_table {
  atomic_int references;
  int64_t low, high; /* the places, or runs, lie in [low, high) */
  int values[];
};

struct xti_part {
  struct xti_pattern *pattern;
  int64_t end; /* where it ends in the stream of its sequence */
};

struct xti_pattern {
  atomic_int references;
  enum xti_pattern_kind kind;
  bool is_item; /* a loop of count 1 around one element with holes; never merged away */
  atomic_bool known_distinct; /* remembers that no place occurs twice */
  int64_t offset;             /* added to every place below this node */
  int64_t size;               /* length of the stream */
  int64_t low, high;          /* all places lie in [low, high), `offset` included */
  int64_t entries;            /* about how many numbers it takes to store the pattern */
  int64_t count, stride;
  struct xti_pattern *child;
  struct xti_place_table *table;
  struct xti_element *element;     /* of all the data below; NULL if mixed, or for positions */
  _Atomic(struct xti_plan *) plan; /* one heap block, made on demand by plan/plan.h, or NULL */
  struct xti_part parts[];
};

/* The table of an XTI_RUNS node holds `count` starts and then these `count + 1` running totals of
 * the lengths, of which the first is 0. */
static inline const int *xti_runs_totals(const struct xti_pattern *runs) {
  return runs->table->values + runs->count;
}

/* The number of the part of an XTI_SEQUENCE that holds `position` of its stream. */
static inline int64_t xti_sequence_part_at(const struct xti_pattern *sequence, int64_t position) {
  return XTI_LOWER_BOUND_BY(sequence->parts, sequence->count - 1, end, position + 1);
}

struct xti_pattern *xti_pattern_retain(const struct xti_pattern *pattern);
void xti_pattern_release(struct xti_pattern *pattern);

/* Places `start` to `start + length - 1`. A length of 0 gives the empty pattern. */
struct xti_pattern *xti_pattern_run(int64_t start, int64_t length);
/* `child`, then `child` moved by `stride`, and so on. The stride may be negative or zero. */
struct xti_pattern *xti_pattern_loop(int64_t count, int64_t stride, struct xti_pattern *child);
/* Moves every place by `distance`. */
struct xti_pattern *xti_pattern_shift(struct xti_pattern *pattern, int64_t distance);
/* The parts, one after another. Consumes each, but not the array. */
struct xti_pattern *xti_pattern_concat(int64_t count, struct xti_pattern *const *parts);
/* Puts `item` at `p * unit` for each place p of `places`, keeping the structure of both. This turns
 * positions into bytes, adds levels, and forms the product of two axes. */
struct xti_pattern *xti_pattern_expand(struct xti_pattern *places, int64_t unit,
                                       struct xti_pattern *item);

/* Turns each element of a byte pattern into a column of `levels` elements. */
struct xti_pattern *xti_pattern_deepen(struct xti_pattern *pattern, int64_t levels);

/* These find the runs, strides and repeats in flat lists, in linear time. */
struct xti_span {
  int64_t start, length;
};
struct xti_pattern *xti_pattern_from_ints(int64_t count, const int *places);
/* The same without a copy: fill the `values` of a new table, and then hand it over. */
struct xti_place_table *xti_place_table_new(int64_t count);
struct xti_pattern *xti_pattern_from_table(int64_t count, struct xti_place_table *places);
void xti_place_table_release(struct xti_place_table *table);
struct xti_pattern *xti_pattern_from_spans(int64_t count, const struct xti_span *spans);
/* Blocks of `length` items, `extent` apart, from each `start`. Overwrites the blocks. */
struct xti_pattern *xti_pattern_from_blocks(int64_t count, struct xti_span *blocks, int64_t extent,
                                            struct xti_pattern *item);

/* Writes all `size` places, which must fit an int. */
void xti_pattern_to_ints(const struct xti_pattern *pattern, int *places);
/* The same in blocks of `unit` places, counted from the place `origin`. The unit must divide
 * xti_pattern_common_divisor. */
void xti_pattern_to_units(const struct xti_pattern *pattern, int64_t origin, int64_t unit,
                          int *places);
/* Writes up to `capacity` runs of the stream from `*position` to `end`, advances `*position` and
 * returns how many it wrote. Neighbouring runs need not be merged. */
int xti_pattern_read_spans(const struct xti_pattern *pattern, int64_t *position, int64_t end,
                           struct xti_span *spans, int capacity);

/* Whether a place occurs twice, and whether `a` shares one with `b` moved by `distance`. Both are
 * exact, and give 1, 0, or -1 after a failure. */
int xti_pattern_repeats(const struct xti_pattern *pattern);
int xti_pattern_intersects(const struct xti_pattern *a, const struct xti_pattern *b,
                           int64_t distance);

/* A number that divides the length of every run, and its distance from `low`; 0 if empty. */
int64_t xti_pattern_common_divisor(const struct xti_pattern *pattern);
int64_t xti_pattern_num_runs(const struct xti_pattern *pattern);

/* A short text such as "75 x list of 88 x 16", for printing. */
void xti_pattern_describe(const struct xti_pattern *pattern, char *text, size_t capacity);

/* Writes the places, without their elements, for another process of this machine. Gives the number
 * of words; with `words` NULL, it only counts them. */
int64_t xti_pattern_serialize(const struct xti_pattern *pattern, int64_t *words);
/* Reads that back, and advances `*words` past it. */
struct xti_pattern *xti_pattern_deserialize(const int64_t **words);

#endif
