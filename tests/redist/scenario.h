/* A random redistribution whose every byte the test can predict without the library. */
#ifndef TESTS_REDIST_SCENARIO_H
#define TESTS_REDIST_SCENARIO_H

#include "support/harness.h"

enum { SRC, DST, MAX_ELEMENT = 128 };

struct element {
  MPI_Datatype datatype;
  int extent;
  bool is_data[MAX_ELEMENT]; /* by MPI's own account */
};

struct point {
  int id;     /* from 0 to the scenario's `universe` */
  int size;   /* in elements */
  int offset; /* in elements */
  int rank;
};

struct scenario {
  struct element element;
  int universe;
  int count[2];
  struct point *points[2]; /* this rank's */
  struct point *owners;    /* by id: the point that sends it */
  int64_t plane;           /* bytes that hold any rank's points, on either side */
  bool from_datatypes;     /* its elements are then the predefined types inside `element` */
  Xt_redist redist;
};

/* Collective. Ranks draw the same numbers before and after. */
void scenario_make(struct scenario *scenario, uint64_t seed, int max_universe);
void scenario_free(struct scenario *scenario);

#endif
