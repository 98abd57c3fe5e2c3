/* The C side of api/mesh.api. */
#include "fortran/glue/call.h"

Xt_mesh f_xt_mesh_new(Array cells, Array num_neighbours, Array neighbours, int depth,
                      Handle datatype, Handle comm, Array no_neighbour) {
  BINDING;
  const int count = COUNT(cells, NULL);
  const int *degrees = INTS(num_neighbours, count);
  int64_t total = 0;
  for (int i = 0; degrees && i < count; i++) total += degrees[i] > 0 ? degrees[i] : 0;
  if (no_neighbour)
    return xt_mesh_padded_new(count, INDICES(cells, count), degrees, INDICES(neighbours, total),
                              xtf_integer(no_neighbour), depth, DATATYPE(datatype), COMM(comm));
  return xt_mesh_new(count, INDICES(cells, count), degrees, INDICES(neighbours, total), depth,
                     DATATYPE(datatype), COMM(comm));
}

Xt_mesh f_xt_mesh_layers_new(Array ids, Array layers, Handle datatype, Handle comm) {
  BINDING;
  const int count = COUNT(ids, NULL);
  return xt_mesh_layers_new(count, INDICES(ids, count), INTS(layers, count), DATATYPE(datatype),
                            COMM(comm));
}

void f_xt_mesh_delete(Array mesh) {
  BINDING;
  DELETE_EACH(Xt_mesh, mesh, xt_mesh_delete);
}

void f_xt_mesh_get_halo_cells(Xt_mesh mesh, int num_rings, Array cells) {
  BINDING;
  xt_mesh_get_halo_cells(mesh, num_rings,
                         INDICES_OUT(cells, xt_mesh_get_halo_size(mesh, num_rings)));
}

void f_xt_mesh_get_positions(Xt_mesh mesh, Array cells, Array positions) {
  BINDING;
  const int count = COUNT(cells, NULL);
  xt_mesh_get_positions(mesh, count, INDICES(cells, count), INTS_OUT(positions, count));
}

void f_xt_mesh_exchange(Xt_mesh mesh, int num_rings, Array field) {
  BINDING;
  xtf_exchange_in_place(call, xt_mesh_get_redist(mesh, num_rings), field);
}

Xt_redist f_xt_mesh_redist_new(Xt_mesh mesh, int num_rings, Handle datatype) {
  return xt_mesh_redist_new(mesh, num_rings, DATATYPE(datatype));
}

/* Fortran's xt_mesh_field. */
struct mesh_field {
  Xt_mesh mesh;
  MPI_Fint datatype;
  int num_rings, num_levels, level_order, block_length;
};

Xt_redist f_xt_mesh_halo_new(Array fields, const Xt_config *config) {
  BINDING;
  const int count = COUNT(fields, NULL);
  const struct mesh_field *given = DATA(fields, count);
  struct Xt_mesh_field *each = given ? xtf_scratch(call, count, sizeof *each) : NULL;
  /* After a failure, one mesh is enough to tell the other ranks. */
  if (given && count > 0 && !each)
    return xt_mesh_halo_new(1, &(struct Xt_mesh_field){given->mesh, .datatype = MPI_DATATYPE_NULL},
                            NULL);
  for (int f = 0; each && f < count; f++)
    each[f] = (struct Xt_mesh_field){given[f].mesh,        DATATYPE(&given[f].datatype),
                                     given[f].num_rings,   given[f].num_levels,
                                     given[f].level_order, given[f].block_length};
  return xt_mesh_halo_new(count, each, CONFIG(config));
}
