/* The public functions of a mesh: its queries, and the maps and redists for its halo rings. */
#include "mesh/mesh.h"

#include <crosstide/exchange.h>
#include <crosstide/idxlist.h>
#include <crosstide/redist.h>
#include <crosstide/xmap.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/search.h"
#include "comm/agree.h"
#include "redist/usage.h"
#include "xmap/build.h"

static void clear(struct Xt_mesh_ *mesh) {
  for (int k = 0; k < mesh->num_rings; k++) {
    xti_xmap_messages_clear(&mesh->rings[k].messages);
    xt_redist_delete(mesh->rings[k].redist);
  }
  free(mesh->rings);
  free(mesh->field_positions);
  xt_idxlist_delete(mesh->cells);
  int mpi_has_ended;
  MPI_Finalized(&mpi_has_ended);
  if (mesh->datatype != MPI_DATATYPE_NULL && !mpi_has_ended) MPI_Type_free(&mesh->datatype);
  xti_comm_release(mesh->comm);
}

/* Without a `comm`, the result is of no use. Other failures are only recorded. */
static struct Xt_mesh_ begin(MPI_Datatype datatype, MPI_Comm comm) {
  struct Xt_mesh_ mesh = {.comm = xti_comm_acquire(comm), .datatype = MPI_DATATYPE_NULL};
  if (!mesh.comm) return mesh;
  if (mesh.comm->is_inter) xti_record(XT_ERR_ARGUMENT, "passed an intercommunicator");
  if (datatype == MPI_DATATYPE_NULL)
    xti_record(XT_ERR_ARGUMENT, "passed MPI_DATATYPE_NULL for datatype");
  else
    xti_mpi(MPI_Type_dup(datatype, &mesh.datatype));
  return mesh;
}

/* Collective. */
static Xt_mesh finish(struct Xt_mesh_ *mesh) {
  Xt_mesh made = xti_duplicate(mesh, 1, sizeof *mesh);
  if (!xti_agree(mesh->comm->wire) && made) {
    made->id = xti_comm_next_id(mesh->comm);
    return made;
  }
  free(made);
  clear(mesh);
  return NULL;
}

static Xt_mesh from_graph(const struct xti_graph *graph, int depth, MPI_Datatype datatype,
                          MPI_Comm comm) {
  struct Xt_mesh_ mesh = begin(datatype, comm);
  if (!mesh.comm) return NULL;
  mesh.depth = depth;
  xti_check_count(depth, "depth");
  const struct xti_named_value arguments[] = {
      {"value for depth", depth},
      {"use of no_neighbour", graph->no_neighbour != NULL},
      {"value for no_neighbour", graph->no_neighbour ? *graph->no_neighbour : 0}};
  if (!xti_agree_on_values(mesh.comm->wire, 3, arguments)) xti_mesh_grow(&mesh, graph);
  return finish(&mesh);
}

Xt_mesh xt_mesh_new(int num_cells, const Xt_int *cells, const int *num_neighbours,
                    const Xt_int *neighbours, int depth, MPI_Datatype datatype, MPI_Comm comm) {
  XTI_API;
  const struct xti_graph graph = {num_cells, cells, num_neighbours, neighbours, NULL};
  return from_graph(&graph, depth, datatype, comm);
}

Xt_mesh xt_mesh_padded_new(int num_cells, const Xt_int *cells, const int *num_neighbours,
                           const Xt_int *neighbours, Xt_int no_neighbour, int depth,
                           MPI_Datatype datatype, MPI_Comm comm) {
  XTI_API;
  const struct xti_graph graph = {num_cells, cells, num_neighbours, neighbours, &no_neighbour};
  return from_graph(&graph, depth, datatype, comm);
}

Xt_mesh xt_mesh_layers_new(int count, const Xt_int *ids, const int *layers, MPI_Datatype datatype,
                           MPI_Comm comm) {
  XTI_API;
  struct Xt_mesh_ mesh = begin(datatype, comm);
  if (!mesh.comm) return NULL;
  xti_mesh_take_layers(&mesh, count, ids, layers);
  return finish(&mesh);
}

int xt_mesh_delete(Xt_mesh mesh) {
  if (mesh) clear(mesh);
  free(mesh);
  return 0;
}

/* The stored ring with which ring `k` ends, or NULL after a failure. */
static struct xti_ring *ring_at(Xt_mesh mesh, int k, const char *name) {
  if (xti_check_pointer(mesh, "mesh")) return NULL;
  if (k >= 0 && k <= mesh->depth)
    return &mesh->rings[k < mesh->num_rings ? k : mesh->num_rings - 1];
  xti_record(XT_ERR_ARGUMENT, "passed %d for %s, which is outside 0 to %d", k, name, mesh->depth);
  return NULL;
}

int xt_mesh_get_depth(Xt_mesh mesh) {
  XTI_API;
  return xti_check_pointer(mesh, "mesh") ? -1 : mesh->depth;
}

int xt_mesh_get_ring_size(Xt_mesh mesh, int ring) {
  XTI_API;
  const struct xti_ring *found = ring_at(mesh, ring, "ring");
  if (!found) return -1;
  return ring < mesh->num_rings ? found->end - (ring > 0 ? found[-1].end : 0) : 0;
}

int xt_mesh_get_halo_size(Xt_mesh mesh, int num_rings) {
  XTI_API;
  const struct xti_ring *last = ring_at(mesh, num_rings, "num_rings");
  return last ? last->end - mesh->rings->end : -1;
}

int xt_mesh_get_halo_cells(Xt_mesh mesh, int num_rings, Xt_int *cells) {
  XTI_API;
  int count = xt_mesh_get_halo_size(mesh, num_rings);
  if (count <= 0 || xti_check_array(cells, count, "cells")) return xti_status();
  const Xt_int *all = xt_idxlist_get_indices_const(mesh->cells);
  for (int i = 0; all && i < count; i++) cells[i] = all[mesh->rings->end + i];
  return xti_status();
}

int xt_mesh_get_positions(Xt_mesh mesh, int count, const Xt_int *cells, int *positions) {
  XTI_API;
  if (xti_check_pointer(mesh, "mesh")) return xti_status();
  xt_idxlist_get_positions_of_indices(mesh->cells, cells, count, positions, 0);
  for (int i = 0; mesh->field_positions && i < count && !xti_status(); i++)
    if (positions[i] >= 0) positions[i] = mesh->field_positions[positions[i]];
  return xti_status();
}

Xt_xmap xt_mesh_xmap_new(Xt_mesh mesh, int num_rings) {
  XTI_API;
  const struct xti_ring *last = xti_check_running() ? NULL : ring_at(mesh, num_rings, "num_rings");
  if (!last) return NULL;
  struct xti_xmap_messages map = {xti_comm_retain(mesh->comm), .matched = true, .distinct = true};
  map.id = xti_hash(mesh->id, (uint64_t)(last - mesh->rings));
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++) {
    for (const struct xti_ring *ring = mesh->rings + 1; ring <= last; ring++)
      for (int m = 0; m < ring->messages.count[direction]; m++) {
        const struct xti_xmap_message *message = &ring->messages.list[direction][m];
        xti_xmap_add_message(&map, direction, message->rank,
                             xti_pattern_retain(message->positions));
      }
    xti_xmap_join_messages(&map, direction);
    if (map.count[direction] > 1)
      qsort(map.list[direction], (size_t)map.count[direction], sizeof **map.list,
            xti_compare_ranks);
  }
  return xti_xmap_from_messages(&map);
}

Xt_redist xt_mesh_redist_new(Xt_mesh mesh, int num_rings, MPI_Datatype datatype) {
  XTI_API;
  if (xti_check_running() || xti_check_pointer(mesh, "mesh")) return NULL;
  Xt_xmap xmap = xt_mesh_xmap_new(mesh, num_rings);
  const struct xti_named_value argument = {"value for num_rings", num_rings};
  bool agreed = !xti_agree_on_values(mesh->comm->wire, 1, &argument);
  Xt_redist redist = agreed ? xt_redist_p2p_new(xmap, datatype) : NULL;
  xti_usage_set_kind(redist, "mesh halo");
  xt_xmap_delete(xmap);
  if (!xti_agree(mesh->comm->wire)) return redist;
  xt_redist_delete(redist);
  return NULL;
}

Xt_redist xt_mesh_get_redist(Xt_mesh mesh, int num_rings) {
  XTI_API;
  struct xti_ring *last = ring_at(mesh, num_rings, "num_rings");
  if (!last) return NULL;
  if (!last->redist) last->redist = xt_mesh_redist_new(mesh, num_rings, mesh->datatype);
  return last->redist;
}

int xt_mesh_exchange(Xt_mesh mesh, int num_rings, void *field) {
  XTI_API;
  Xt_redist redist = xt_mesh_get_redist(mesh, num_rings);
  return redist ? xt_redist_s_exchange1(redist, field, field) : xti_status();
}
