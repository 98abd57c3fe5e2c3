/* METIS's graph and partition files. The caller passes zeroed results, and frees them even after a
 * failure. */
#ifndef TOOLS_METIS_H
#define TOOLS_METIS_H

#include "scanner.h"

/* Gives each cell's neighbours, counted from 1 and sorted. Sizes and weights are read and dropped.
 */
bool graph_read(struct scanner *scanner, struct rows *graph);

/* Gives each cell's part. A name that ends in ".part.N" promises N parts. */
bool partition_read(struct scanner *scanner, int64_t num_cells, struct array *parts,
                    int64_t *num_parts);

#endif
