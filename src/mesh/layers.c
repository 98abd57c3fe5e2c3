/* Makes the rings of a mesh from the model's own list of ids and halo layers. A counting sort
 * groups the ids by layer, and the directory finds the owners of each layer. So each layer costs as
 * much as building one map from the owned ids. */
#include <crosstide/idxlist.h>

#include "base/alloc.h"
#include "base/error.h"
#include "comm/agree.h"
#include "comm/collective.h"
#include "mesh/mesh.h"
#include "xmap/build.h"

enum { MAX_LAYER = 1000 };

static int deepest_layer(int count, const Xt_int *ids, const int *layers) {
  if (xti_check_array(ids, count, "ids") || xti_check_array(layers, count, "layers")) return 0;
  int deepest = 0;
  for (int i = 0; i < count; i++) {
    if (layers[i] > MAX_LAYER) {
      xti_record(XT_ERR_RANGE, "passed layer %d for position %d, but layers end at %d", layers[i],
                 i, MAX_LAYER);
      return 0;
    }
    if (layers[i] > deepest) deepest = layers[i];
  }
  return deepest;
}

/* Sets the rings' ends and `field_positions`, and gives the ids in that order. */
static Xt_int *sort_by_layer(struct Xt_mesh_ *mesh, const Xt_int *ids, const int *layers) {
  const int count = mesh->field_size;
  mesh->rings = xti_alloc_zeroed(mesh->depth + 1, sizeof *mesh->rings);
  mesh->field_positions = xti_alloc(count, sizeof *mesh->field_positions);
  Xt_int *sorted = mesh->rings && mesh->field_positions ? xti_alloc(count, sizeof *sorted) : NULL;
  if (!sorted) return NULL;
  mesh->num_rings = mesh->depth + 1;
  /* Each `end` first becomes the start of its ring, and then moves along with the ids. */
  for (int i = 0; i < count; i++)
    if (layers[i] >= 0 && layers[i] < mesh->depth) mesh->rings[layers[i] + 1].end++;
  for (int k = 1; k <= mesh->depth; k++) mesh->rings[k].end += mesh->rings[k - 1].end;
  for (int i = 0; i < count; i++) {
    if (layers[i] < 0) continue;
    const int place = mesh->rings[layers[i]].end++;
    sorted[place] = ids[i];
    mesh->field_positions[place] = i;
  }
  return sorted;
}

static struct xti_pattern *in_field(struct xti_xmap_message message, const void *field_positions) {
  const int64_t count = message.positions->size;
  int *places = xti_positions_array(message.positions);
  xti_pattern_release(message.positions);
  if (!places) return NULL;
  for (int64_t i = 0; i < count; i++) places[i] = ((const int *)field_positions)[places[i]];
  struct xti_pattern *positions = xti_pattern_from_ints(count, places);
  free(places);
  return positions;
}

void xti_mesh_take_layers(struct Xt_mesh_ *mesh, int count, const Xt_int *ids, const int *layers) {
  MPI_Comm wire = mesh->comm->wire;
  mesh->field_size = count;
  mesh->depth = deepest_layer(count, ids, layers);
  xti_allreduce(wire, &mesh->depth, 1, MPI_INT, MPI_MAX);
  Xt_int *sorted = xti_status() ? NULL : sort_by_layer(mesh, ids, layers);
  Xt_idxlist owned = NULL;
  if (sorted) {
    owned = xti_mesh_list_owned(mesh->rings->end, sorted);
    mesh->cells = xt_idxvec_new(sorted, mesh->rings[mesh->depth].end);
  }
  for (int k = 1; k <= mesh->depth && !xti_agree(wire) && sorted; k++) {
    struct xti_ring *ring = &mesh->rings[k];
    const int first = ring[-1].end;
    ring->messages.comm = xti_comm_retain(mesh->comm);
    xti_mesh_find_owners(owned, ring->end - first, sorted + first, first, &ring->messages);
    xti_xmap_transform(&ring->messages, XTI_OUT, in_field, mesh->field_positions);
    xti_xmap_transform(&ring->messages, XTI_IN, in_field, mesh->field_positions);
  }
  xt_idxlist_delete(owned);
  free(sorted);
}
