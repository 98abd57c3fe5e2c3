/* Random layouts, with arrays that can be read and written point by point. */
#ifndef TESTS_ARRAY_FIELD_H
#define TESTS_ARRAY_FIELD_H

#include "decomp/model.h"

/* A double, three floats, and floats 0 and 2 of four. */
enum element { ONE_DOUBLE, THREE_FLOATS, WITH_HOLES, NUM_ELEMENTS };

/* What an element of a local array stands for. */
struct point {
  bool is_padding;
  Xt_int global[XT_MAX_DIMS]; /* in a border, these continue the block's */
  int beyond[XT_MAX_DIMS];    /* how far it lies in the border */
  int num_outside;            /* in how many dimensions */
};

struct field {
  struct model model;
  enum element element;
  int borders[XT_MAX_DIMS], order[XT_MAX_DIMS], allocated[XT_MAX_DIMS];
  Xt_layout layout;
  int size;
  struct point *points;
  void *data, *expected; /* both start as filler */
};

/* Lays out the field's model at random, with a random transport. */
void field_random(struct field *field, enum element element);
void field_lay_out(struct field *field, int transport);
void field_free(struct field *field);

/* An array of elements, filled with a byte that differs between ranks. */
void *elements_new(enum element element, int count);
size_t element_size(enum element element);
/* Component c gets `value` times c + 1. */
void element_set(enum element element, void *array, int index, double value);
void check_elements(enum element element, const void *got, const void *expected, int count);

/* Different for all points, also for those in the outer border. */
double value_at(const struct shape *shape, const Xt_int *global);
/* Sets the interior of `array` to value_at. */
void field_fill(const struct field *field, void *array);

#endif
