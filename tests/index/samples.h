/* Random lists of every kind, each with its indices worked out without the library. */
#ifndef TESTS_INDEX_SAMPLES_H
#define TESTS_INDEX_SAMPLES_H

#include "support/harness.h"

enum { MAX_SAMPLE = 3000, MAX_STRIPES = 12 };

struct sample {
  Xt_idxlist list;
  int count;
  Xt_int indices[MAX_SAMPLE];
};

/* Seeds a trial and picks the region of Xt_int that its lists share: near 0, at either end, or
 * spread over all of it. */
void begin_trial(int trial);
Xt_int random_index(void);

/* Gives the number of stripes, and leaves their indices in `expanded`, with no list. */
int random_stripes(struct Xt_stripe stripes[MAX_STRIPES], struct sample *expanded);
void random_sample(struct sample *sample);

/* Asserts that a list holds exactly these indices. */
void expect_indices(Xt_idxlist list, const Xt_int *indices, int count);

/* Check's own assertions record their place even when they pass, which is slow in loops. */
#define expect_equal(a, b)                                                                         \
  do {                                                                                             \
    int64_t left_side = (a), right_side = (b);                                                     \
    if (left_side != right_side)                                                                   \
      ck_abort_msg("%s is %" PRId64 ", not %" PRId64, #a, left_side, right_side);                  \
  } while (0)

#endif
