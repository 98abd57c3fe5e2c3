/* A remapping problem that every rank knows whole, and the serial oracle for it. Points are
 * numbered from 0, and their indices ascend with those numbers. */
#ifndef TESTS_REMAP_PROBLEM_H
#define TESTS_REMAP_PROBLEM_H

#include <stdlib.h>
#include <string.h>

#include "support/harness.h"

enum { SRC, DST, MAX_WIDTH = 3 };
#define UNTOUCHED (-77.0)

struct link {
  int ends[2]; /* a source of -1 gives a fixed value */
  double weights[MAX_WIDTH];
};

struct problem {
  int sizes[2], num_links, width;
  Xt_int spacing;            /* of the indices */
  struct link *links;        /* by source, then by weight */
  int counts[2], *points[2]; /* this rank's */
  Xt_idxlist lists[2];
};

/* Some ranks are empty, and some destinations have no link. With `copies`, some points are on two
 * ranks. The generator's state stays the same on all ranks. */
struct problem problem_random(int width, bool copies);
/* For one whose links and points are set: sorts the links and makes the lists. */
void problem_finish(struct problem *problem);
/* Swaps the two sides. */
void problem_transpose(struct problem *problem);
void problem_free(struct problem *problem);

/* A random share of the links for each rank, in a random order. */
Xt_weights problem_weights(const struct problem *problem);

/* The value of a source point. It is a float too. */
double source_value(int point, int level);

/* Every destination's sum, or UNTOUCHED, for the caller to free. Gradient g of `level` is the
 * source's level `level + g`. */
double *problem_oracle(const struct problem *problem, int level, int num_gradients);

/* Remaps one level of doubles, and compares the bits. */
void problem_check(const struct problem *problem, Xt_redist remap);

static inline void assert_same_bits(double a, double b) {
  uint64_t bits[2];
  memcpy(bits, (double[]){a, b}, sizeof bits);
  if (bits[0] != bits[1]) ck_abort_msg("%a is not %a", a, b);
}

#endif
