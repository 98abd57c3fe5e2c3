/* What the parts of test_algebra share. */
#ifndef TESTS_XMAP_SUITES_H
#define TESTS_XMAP_SUITES_H

#include "xmap/oracle.h"

enum { POINTS = 40 }; /* in each rank's source and destination */

/* No destination is filled twice. */
struct moves random_moves(struct groups groups);

/* Holds a map, and each operation on it alone, against its moves. */
void check_operations(Xt_xmap xmap, struct moves moves, struct groups groups);

/* Each writes its tests and returns their end. */
const TTest **add_intersection_tests(const TTest **tests);
const TTest **add_own_map_tests(const TTest **tests);

#endif
