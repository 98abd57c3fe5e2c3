/* The right half of the picture: maps of a grid. */
#ifndef TOOLS_PLANES_H
#define TOOLS_PLANES_H

#include "job.h"

bool has_planes(const struct job *job);

/* Who owns what on each side, or how a remap covers its destination. The owners are nodes,
 * unless `ranks_a_node` is 0. */
void draw_planes(FILE *svg, const struct job *job, int ranks_a_node);

#endif
