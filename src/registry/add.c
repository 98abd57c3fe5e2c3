/* xt_registry_add: every rank of the registry learns of each decomposition that some ranks pass.
 *
 * There is one round of collectives for each such decomposition. The lowest rank that still has one
 * to register is the round's root, and broadcasts its description and tables. Every rank builds a
 * copy on the registry's communicator, so that maps between two names can be computed locally. Of a
 * layout, the others learn only what they need to check a request. */
#include <crosstide/idxlist.h>
#include <limits.h>
#include <string.h>

#include "array/layout.h"
#include "base/alloc.h"
#include "comm/agree.h"
#include "comm/collective.h"
#include "decomp/decomp.h"
#include "pattern/element.h"
#include "registry/registry.h"

/* What the root broadcasts first. The geometry's tables follow. */
struct announcement {
  char name[XTI_REGISTRY_NAME_SIZE];
  struct xti_arguments arguments, registered; /* the latter adds the name and the ranks */
  struct xti_geometry geometry;
  int world_rank, num_ranks, element_size, is_list, has_layout;
  struct xti_layout_traits traits;
};

/* This rank's own decomposition, with its ranks as the registry counts them. */
struct own_decomp {
  struct announcement announcement;
  int *ranks;
  Xt_decomp decomp; /* NULL once it is registered */
  Xt_layout layout; /* or NULL */
};

static int translate_ranks(const struct xti_comm *from, const struct xti_comm *to, int *ranks) {
  MPI_Group groups[2];
  int *own = ranks + from->size;
  for (int r = 0; r < from->size; r++) own[r] = r;
  MPI_Comm_group(from->wire, &groups[0]);
  MPI_Comm_group(to->wire, &groups[1]);
  xti_mpi(MPI_Group_translate_ranks(groups[0], from->size, own, groups[1], ranks));
  MPI_Group_free(&groups[0]);
  MPI_Group_free(&groups[1]);
  for (int r = 0; r < from->size && !xti_status(); r++)
    if (ranks[r] == MPI_UNDEFINED)
      xti_record(XT_ERR_ARGUMENT, "passed a decomposition whose rank %d is not in the registry", r);
  return xti_status();
}

static struct xti_layout_traits traits_of(const struct Xt_layout_ *layout) {
  struct xti_layout_traits traits = {.element_size = layout->item->size,
                                     .num_inner = layout->num_inner};
  MPI_Datatype scalar = xti_layout_scalar(layout);
  int scalar_size = 0;
  if (scalar != MPI_DATATYPE_NULL) MPI_Type_size(scalar, &scalar_size);
  if (scalar_size > 0 && scalar_size == traits.element_size && layout->item->element->dense)
    traits.number = xti_number_of(scalar);
  const int first = layout->decomp->geometry.ndims;
  for (int d = first; d < layout->ndims; d++)
    xti_arguments_add(&traits.extras, "%s%" PRId64, d > first ? ", " : "",
                      layout->storage.allocated[d]);
  return traits;
}

static Xt_layout copy_layout(const struct Xt_layout_ *layout) {
  Xt_layout copy = xti_duplicate(layout, 1, sizeof *layout);
  if (!copy) return NULL;
  xti_decomp_retain(copy->decomp);
  xti_pattern_retain(copy->item);
  return copy;
}

static void prepare(struct own_decomp *passed, Xt_registry registry, const char *name) {
  const struct Xt_decomp_ *decomp = passed->decomp;
  if (xti_check_name(name)) return;
  const struct xti_named_decomp *earlier = xti_names_find(&registry->names, name);
  if (earlier) {
    xti_record(XT_ERR_MISMATCH, "passed \"%s\" for %s, but it already names %s", name,
               decomp->arguments.text, earlier->decomp->arguments.text);
    return;
  }
  passed->ranks = xti_alloc(2 * (int64_t)decomp->comm->size, sizeof *passed->ranks);
  if (!passed->ranks || translate_ranks(decomp->comm, registry->comm, passed->ranks)) return;

  struct announcement *mine = &passed->announcement;
  snprintf(mine->name, sizeof mine->name, "%s", name);
  mine->arguments = decomp->arguments;
  mine->geometry = decomp->geometry;
  mine->num_ranks = decomp->comm->size;
  mine->element_size = decomp->element_size;
  mine->is_list = decomp->list != NULL;
  MPI_Comm_rank(MPI_COMM_WORLD, &mine->world_rank);
  mine->registered.hash = decomp->arguments.hash;
  xti_arguments_add(&mine->registered, "\"%s\": %s", name, decomp->arguments.text);
  if (passed->layout) {
    mine->has_layout = true;
    mine->traits = traits_of(passed->layout);
    mine->registered.hash = xti_hash(mine->registered.hash, passed->layout->hash);
    xti_arguments_add(&mine->registered, ", with a layout");
  }
  for (int r = 0; r < mine->num_ranks; r++)
    mine->registered.hash = xti_hash(mine->registered.hash, (uint64_t)passed->ranks[r]);
}

/* A model's own boxes stay with their ranks. `own` is NULL on the others. */
static struct xti_block_list *copy_own_boxes(int ndims, Xt_decomp own, int rank) {
  const struct xti_block_list *boxes = own ? own->geometry.listed : NULL;
  struct xti_block_list *copy =
      xti_block_list_new(ndims, boxes ? boxes->count : 0, boxes ? boxes->blocks : NULL);
  for (int b = 0; copy && b < copy->count; b++) copy->blocks[b].rank = rank;
  return copy;
}

/* Gives a new decomposition the announced shape, with room for its tables. */
static void copy_shape(struct Xt_decomp_ *copy, const struct announcement *announced,
                       Xt_decomp own) {
  struct xti_geometry *geometry = &copy->geometry;
  copy->arguments = announced->arguments;
  copy->element_size = announced->element_size;
  geometry->ndims = announced->geometry.ndims;
  geometry->num_blocks = announced->geometry.num_blocks;
  geometry->owners = xti_alloc(geometry->num_blocks, sizeof *geometry->owners);
  for (int d = 0; d < geometry->ndims; d++) {
    struct xti_axis *axis = &geometry->axes[d];
    *axis = announced->geometry.axes[d];
    if (axis->table) axis->table = xti_alloc(xti_axis_table_length(axis), sizeof *axis->table);
  }
  if (announced->geometry.listed)
    geometry->listed = copy_own_boxes(geometry->ndims, own, copy->comm->rank);
  if (announced->is_list) copy->list = own ? xt_idxlist_copy(own->list) : xt_idxempty_new();
}

static void broadcast_tables(struct xti_geometry *geometry, const struct own_decomp *passed,
                             int root, const struct xti_comm *comm) {
  const struct xti_geometry *original = comm->rank == root ? &passed->decomp->geometry : NULL;
  for (int block_id = 0; original && block_id < geometry->num_blocks; block_id++) {
    int owner = xti_geometry_owner(original, block_id);
    geometry->owners[block_id] = owner == XT_NO_RANK ? owner : passed->ranks[owner];
  }
  xti_broadcast(comm->wire, geometry->owners, geometry->num_blocks, MPI_INT, root);
  for (int d = 0; d < geometry->ndims; d++) {
    int64_t *table = geometry->axes[d].table, length = xti_axis_table_length(&geometry->axes[d]);
    if (!table) continue;
    if (original) memcpy(table, original->axes[d].table, (size_t)length * sizeof *table);
    xti_broadcast(comm->wire, table, (int)length, MPI_INT64_T, root);
  }
}

/* Collective: one round. After a failure, the caller removes the name. */
static int add_one(Xt_registry registry, struct own_decomp *passed, int root) {
  MPI_Comm wire = registry->comm->wire;
  struct announcement announced = passed->announcement;
  if (xti_broadcast(wire, &announced, sizeof announced, MPI_BYTE, root)) return xti_status();
  const bool mine = passed->decomp && strcmp(announced.name, passed->announcement.name) == 0;
  if (mine)
    xti_arguments_compare(&passed->announcement.registered, &announced.registered,
                          announced.world_rank);
  int num_passed = mine;
  xti_allreduce(wire, &num_passed, 1, MPI_INT, MPI_SUM);
  if (num_passed < announced.num_ranks && registry->comm->rank == root)
    xti_record(XT_ERR_MISMATCH, "passed %s, but only %d of its %d ranks did",
               announced.registered.text, num_passed, announced.num_ranks);

  struct Xt_decomp_ copy = {.comm = xti_comm_retain(registry->comm)};
  copy_shape(&copy, &announced, mine && !xti_status() ? passed->decomp : NULL);
  struct xti_named_decomp *named = xti_names_add(&registry->names, announced.name);
  if (named) {
    named->has_layout = announced.has_layout;
    named->traits = announced.traits;
    if (mine && passed->layout) named->layout = copy_layout(passed->layout);
  }
  if (!xti_agree(wire)) broadcast_tables(&copy.geometry, passed, root, registry->comm);
  Xt_decomp finished = xti_decomp_finish(&copy);
  if (!finished || !named) return xti_status();
  named->decomp = finished;
  if (mine) passed->decomp = NULL;
  return 0;
}

static int add(Xt_registry registry, const char *name, Xt_decomp decomp, Xt_layout layout) {
  if (xti_check_running() || xti_check_registry(registry)) return xti_status();
  MPI_Comm wire = registry->comm->wire;
  const int names_before = registry->names.count;
  struct own_decomp passed = {.decomp = decomp, .layout = layout};
  if (decomp) prepare(&passed, registry, name);
  int status = xti_agree(wire);
  while (!status) {
    int root = passed.decomp ? registry->comm->rank : INT_MAX;
    status = xti_allreduce(wire, &root, 1, MPI_INT, MPI_MIN);
    if (status || root == INT_MAX) break;
    status = add_one(registry, &passed, root);
  }
  if (!status && registry->names.count == names_before)
    status = xti_fail(XT_ERR_ARGUMENT, "passed NULL for the decomposition, as did all others");
  while (status && registry->names.count > names_before)
    xti_names_remove(&registry->names, xti_names_at(&registry->names, registry->names.count - 1));
  free(passed.ranks);
  return status;
}

int xt_registry_add(Xt_registry registry, const char *name, Xt_decomp decomp) {
  XTI_API;
  return add(registry, name, decomp, NULL);
}

int xt_registry_add_layout(Xt_registry registry, const char *name, Xt_layout layout) {
  XTI_API;
  return add(registry, name, layout ? layout->decomp : NULL, layout);
}
