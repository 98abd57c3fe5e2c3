/* A matrix of remapping weights with its two grids, and what it covers and conserves. */
#ifndef TOOLS_WEIGHTS_H
#define TOOLS_WEIGHTS_H

#include "arrays.h"

struct grid {
  int64_t size;
  bool has_size;       /* otherwise `size` is the highest point of any link */
  struct array points; /* of the links, counted from 1 */
  double *mask, *area, *fraction, *longitude, *latitude; /* each NULL if the file lacks it */
};

/* What a destination's weights were divided by: "destarea", "fracarea" or "none". */
enum normalization { BY_WHOLE_AREA, BY_COVERED_AREA, NOT_NORMALIZED };

enum { GROUP_SIZE = 1024 };

struct weights {
  const char *convention; /* "ESMF" or "SCRIP"; NULL if there are no weights */
  char group[GROUP_SIZE]; /* of the file, as a path; empty for its root */
  int64_t num_links;
  double *values; /* the first weight of each link */
  struct grid grids[2];
  enum normalization normalization;
  struct array fixed; /* destinations that get a fixed value */
};

/* What a destination gets. Where a picture merges points, the highest value shows. */
enum cover { MASKED, WHOLE, FIXED, PARTIAL, EXCESSIVE, MISSED, NUM_COVERS };

extern const char *const cover_names[NUM_COVERS];

struct quality {
  enum cover *covers; /* for each destination point */
  int64_t num_covers[NUM_COVERS];
  int64_t masked_sources, unused_sources, negative_links;
  double least_sum, greatest_sum; /* of the weights of a destination that has links */

  bool has_areas;        /* without them, the rest is unknown */
  double integral_error; /* relative, for a constant field */
  double worst_error;    /* the most that a source point gains or loses, relative to its area */
  int64_t worst_point;
};

/* Takes time and memory in proportion to the links and points. The caller frees `covers`. */
struct quality weights_assess(const struct weights *weights);
void weights_free(struct weights *weights);

#endif
