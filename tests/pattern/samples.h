/* Random patterns, each beside the flat list of places that it should have. */
#ifndef TESTS_PATTERN_SAMPLES_H
#define TESTS_PATTERN_SAMPLES_H

#include "pattern/pattern.h"

enum { MAX_PLACES = 6000 };

struct sample {
  struct xti_pattern *pattern;
  int count, places[MAX_PLACES];
};

/* A tree of at most `depth` levels above its leaves, with 1 to `limit` places. */
struct sample *random_sample(int depth, int limit);
void free_sample(struct sample *sample);

#endif
