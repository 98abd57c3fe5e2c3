/* Greedy colouring: each rank in turn takes the colour that looks least like those on its borders.
 * It takes time in proportion to the samples and the ranks. */
#include "colours.h"

#include <math.h>
#include <stdlib.h>

enum { NUM_COLOURS = 12 };

/* All are light enough for a dark number on them. */
static const unsigned palette[NUM_COLOURS] = {0x4f8fdc, 0xf5a142, 0x4db36b, 0xe8615f,
                                              0xa07ae0, 0xf2e263, 0x5fd8d8, 0xf5a9d0,
                                              0xa87c55, 0xb6e687, 0xb8ccf5, 0x8d949c};

/* From 1 for the same colour, it falls fast with their distance. */
static double likeness(unsigned a, unsigned b) {
  double squares = 0;
  for (int shift = 0; shift < 24; shift += 8)
    squares += pow((double)(a >> shift & 255) - (double)(b >> shift & 255), 2);
  return exp(-sqrt(squares) / 20);
}

static void note_border(int a, int b, struct array *later, struct array *earlier) {
  if (a == b || a == 0 || b == 0) return;
  array_push(later, a > b ? a : b);
  array_push(earlier, a > b ? b : a);
}

static void find_borders(const struct raster *raster, struct array *later, struct array *earlier) {
  const int *values = raster->values;
  for (int i = 0; i < raster->columns * raster->rows; i++) {
    if (i % raster->columns > 0) note_border(values[i], values[i - 1], later, earlier);
    if (i >= raster->columns) note_border(values[i], values[i - raster->columns], later, earlier);
  }
}

unsigned *choose_colours(const struct raster *rasters, int num_rasters, int num_ranks) {
  struct array later = {0};
  struct array earlier = {0};
  for (int i = 0; i < num_rasters; i++) find_borders(&rasters[i], &later, &earlier);
  struct rows borders = rows_group(&later, num_ranks + 1);
  for (int64_t i = 0; i < earlier.count; i++) /* now each row lists the earlier neighbours */
    borders.values.items[i] = earlier.items[borders.values.items[i]];
  unsigned *colours = allocate_zeroed(num_ranks + 1, sizeof *colours);
  int64_t uses[NUM_COLOURS] = {0};
  for (int value = 1; value <= num_ranks; value++) {
    const struct array own = rows_get(&borders, value);
    int best = 0;
    double least_cost = INFINITY;
    for (int c = 0; c < NUM_COLOURS; c++) {
      if (num_ranks <= NUM_COLOURS && uses[c] > 0) continue;
      /* Among colours that are all distinct enough, the least used wins. */
      double cost = 0.01 * (double)uses[c] / value;
      for (int64_t i = 0; i < own.count; i++)
        cost += likeness(palette[c], colours[own.items[i]]) / (double)own.count;
      if (cost >= least_cost) continue;
      best = c;
      least_cost = cost;
    }
    uses[best]++;
    colours[value] = palette[best];
  }
  rows_free(&borders);
  free(later.items);
  free(earlier.items);
  return colours;
}
