/* The object behind Xt_mesh. */
#ifndef XTI_MESH_MESH_H
#define XTI_MESH_MESH_H

#include <crosstide/mesh.h>

#include "xmap/messages.h"

struct xti_ring {
  int end;                           /* the position after its last cell */
  struct xti_xmap_messages messages; /* that fill it from the owned cells; none for ring 0 */
  Xt_redist redist;                  /* for all rings up to this one, made on first use */
};

struct Xt_mesh_ {
  struct xti_comm *comm;
  MPI_Datatype datatype;
  uint64_t id;      /* the same on all ranks */
  Xt_idxlist cells; /* of all rings, in a field's order */
  int depth;
  int num_rings; /* ring 0 included; deeper ones are empty on every rank, and not stored */
  struct xti_ring *rings;
};

/* The owned cells and their neighbours, as xt_mesh_new takes them. */
struct xti_graph {
  int num_cells;
  const Xt_int *cells;
  const int *num_neighbours;
  const Xt_int *neighbours;
};

/* Collective: fills in `cells` and `rings`. A failure may be known to only some ranks, so
 * follow with xti_agree. */
void xti_mesh_grow(struct Xt_mesh_ *mesh, const struct xti_graph *graph);

#endif
