/* The halos of a partitioned graph, found without the library. */
#ifndef TOOLS_HALOS_H
#define TOOLS_HALOS_H

#include "job.h"

/* Fills the job's rows. `parts` has each cell's rank. */
void make_halos(const struct rows *graph, const struct array *parts, struct job *job);

#endif
