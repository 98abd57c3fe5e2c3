/* Each runs one operation on a field, and checks every byte against a global-array oracle. */
#ifndef TESTS_ARRAY_ORACLES_H
#define TESTS_ARRAY_ORACLES_H

#include "array/field.h"

enum { AS_REDIST = -1 }; /* or a value of Xt_tree_shape */

void check_halo(struct field *field, const struct Xt_halo_spec *spec);
void check_gather(struct field *field, int root, bool with_borders, int route);
void check_scatter(struct field *field, int root, bool with_borders, int route);
void check_transpose(struct field *src, struct field *dst, bool in_place);

#endif
