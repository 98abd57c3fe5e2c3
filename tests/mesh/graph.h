/* A whole mesh, as every rank of a test knows it. */
#ifndef TESTS_MESH_GRAPH_H
#define TESTS_MESH_GRAPH_H

#include <stdbool.h>

/* Cell c has the neighbours from `starts[c]` to `starts[c + 1]` - 1. Freeing `starts` frees all. */
struct graph {
  int num_cells;
  int *starts, *neighbours, *owners;
};

enum { MOST_NEIGHBOURS = 10 };

/* Edges need not go both ways, and ranks may own nothing. */
struct graph graph_random(int num_cells, bool owners_in_runs);

/* The MPAS mesh with its partition for this many ranks. It has no cells if there is none. */
struct graph graph_of_mpas(void);

/* For each cell, its distance from this rank's own, or -1 beyond `depth`. The caller frees it. */
int *graph_rings(struct graph graph, int depth);

#endif
