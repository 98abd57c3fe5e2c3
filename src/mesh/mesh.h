/* The object behind Xt_mesh. */
#ifndef XTI_MESH_MESH_H
#define XTI_MESH_MESH_H

#include <crosstide/mesh.h>

#include "xmap/messages.h"

struct xti_ring {
  int end;                           /* in `cells`, after its last */
  struct xti_xmap_messages messages; /* that fill it from the owned cells; none for ring 0 */
  Xt_redist redist;                  /* for all rings up to this one, made on first use */
};

struct Xt_mesh_ {
  struct xti_comm *comm;
  MPI_Datatype datatype;
  uint64_t id;          /* the same on all ranks */
  Xt_idxlist cells;     /* ring after ring */
  int *field_positions; /* of each of `cells`; NULL if a field has them in that order */
  int field_size;       /* with any unused positions */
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
  const Xt_int *no_neighbour; /* an id among those that stands for none, or NULL */
};

/* The two ways to fill in the cells and the rings. Both are collective. A failure may be known to
 * only some ranks, so follow with xti_agree. */
void xti_mesh_grow(struct Xt_mesh_ *mesh, const struct xti_graph *graph);
void xti_mesh_take_layers(struct Xt_mesh_ *mesh, int count, const Xt_int *ids, const int *layers);

/* Refuses a cell that occurs twice. */
Xt_idxlist xti_mesh_list_owned(int count, const Xt_int *cells);

/* Collective: the messages that bring the `count` cells to the positions from `first` on. */
void xti_mesh_find_owners(Xt_idxlist owned, int count, const Xt_int *cells, int64_t first,
                          struct xti_xmap_messages *messages);

#endif
