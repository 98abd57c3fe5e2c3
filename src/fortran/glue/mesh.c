/* The C side of api/mesh.api. */
#include "fortran/glue/call.h"

Xt_mesh f_xt_mesh_new(Array cells, Array num_neighbours, Array neighbours, int depth,
                      Handle datatype, Handle comm) {
  BINDING;
  const int count = COUNT(cells, NULL);
  const int *degrees = INTS(num_neighbours, count);
  int64_t total = 0;
  for (int i = 0; degrees && i < count; i++) total += degrees[i] > 0 ? degrees[i] : 0;
  return xt_mesh_new(count, INDICES(cells, count), degrees, INDICES(neighbours, total), depth,
                     DATATYPE(datatype), COMM(comm));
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
