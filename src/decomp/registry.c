/* The registry's names, and how every rank learns of a decomposition. */
#include "decomp/registry.h"

#include <crosstide/idxlist.h>
#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "comm/agree.h"

Xt_registry xt_registry_custom_new(MPI_Comm comm, Xt_config config) {
  XTI_API;
  struct xti_comm *twin = xti_comm_acquire(comm);
  if (twin && twin->is_inter) {
    struct xti_comm *both_groups = xti_comm_acquire(twin->wire);
    xti_comm_release(twin);
    twin = both_groups;
  }
  if (!twin) return NULL;
  const struct Xt_registry_ empty = {twin, .config = *xti_config_or_default(config)};
  Xt_registry registry = xti_duplicate(&empty, 1, sizeof *registry);
  if (!xti_agree(twin->wire)) return registry;
  free(registry);
  xti_comm_release(twin);
  return NULL;
}

Xt_registry xt_registry_new(MPI_Comm comm) {
  XTI_API;
  return xt_registry_custom_new(comm, &xti_default_config);
}

static void remove_name(Xt_registry registry, int64_t index) {
  struct xti_named *named = registry->names[index];
  xti_registry_evict(registry, named);
  xt_decomp_delete(named->decomp);
  free(named);
  memmove(registry->names + index, registry->names + index + 1,
          (size_t)(--registry->num_names - index) * sizeof named);
}

int xt_registry_delete(Xt_registry registry) {
  if (!registry) return 0;
  while (registry->num_names > 0) remove_name(registry, registry->num_names - 1);
  xti_comm_release(registry->comm);
  free(registry->names), free(registry->keys), free(registry->cached);
  free(registry);
  return 0;
}

int xti_check_name(const char *name) {
  if (xti_check_pointer(name, "a name")) return xti_status();
  if (*name && strnlen(name, XTI_NAME_SIZE) < XTI_NAME_SIZE) return 0;
  return xti_fail(XT_ERR_ARGUMENT, "passed the name \"%.80s\", which needs 1 to %d characters",
                  name, XTI_NAME_SIZE - 1);
}

static int64_t position_of(const struct Xt_registry_ *registry, const char *name) {
  for (int64_t i = 0; i < registry->num_names; i++)
    if (strcmp(registry->names[i]->name, name) == 0) return i;
  return -1;
}

int64_t xti_registry_find(const struct Xt_registry_ *registry, const char *name) {
  if (xti_check_name(name)) return -1;
  int64_t index = position_of(registry, name);
  if (index < 0) xti_record(XT_ERR_NOT_FOUND, "asked for \"%s\", which is not registered", name);
  return index;
}

/* What the lowest rank of a decomposition tells all others. The geometry's tables follow. */
struct announcement {
  char name[XTI_NAME_SIZE];
  struct xti_arguments arguments, registered; /* the latter with the name and the ranks */
  struct xti_geometry geometry;
  int world_rank, num_ranks, element_size, is_list;
};

/* This rank's own decomposition, with its ranks as the registry counts them. */
struct offer {
  struct announcement announcement;
  int *ranks;
  Xt_decomp decomp; /* NULL once it is registered */
};

static int translate_ranks(const struct xti_comm *from, const struct xti_comm *to, int *ranks) {
  MPI_Group groups[2];
  int *own = ranks + from->size;
  for (int r = 0; r < from->size; r++) own[r] = r;
  MPI_Comm_group(from->wire, &groups[0]), MPI_Comm_group(to->wire, &groups[1]);
  xti_mpi(MPI_Group_translate_ranks(groups[0], from->size, own, groups[1], ranks));
  MPI_Group_free(&groups[0]), MPI_Group_free(&groups[1]);
  for (int r = 0; r < from->size && !xti_status(); r++)
    if (ranks[r] == MPI_UNDEFINED)
      xti_record(XT_ERR_ARGUMENT, "passed a decomposition whose rank %d is not in the registry", r);
  return xti_status();
}

static void prepare(struct offer *offer, Xt_registry registry, const char *name) {
  const struct Xt_decomp_ *decomp = offer->decomp;
  if (xti_check_name(name)) return;
  int64_t earlier = position_of(registry, name);
  if (earlier >= 0) {
    xti_record(XT_ERR_MISMATCH, "passed \"%s\" for %s, but it already names %s", name,
               decomp->arguments.text, registry->names[earlier]->decomp->arguments.text);
    return;
  }
  offer->ranks = xti_alloc(2 * (int64_t)decomp->comm->size, sizeof *offer->ranks);
  if (!offer->ranks || translate_ranks(decomp->comm, registry->comm, offer->ranks)) return;

  struct announcement *mine = &offer->announcement;
  snprintf(mine->name, sizeof mine->name, "%s", name);
  mine->arguments = decomp->arguments, mine->geometry = decomp->geometry;
  mine->num_ranks = decomp->comm->size;
  mine->element_size = decomp->element_size, mine->is_list = decomp->list != NULL;
  MPI_Comm_rank(MPI_COMM_WORLD, &mine->world_rank);
  mine->registered.hash = decomp->arguments.hash;
  xti_arguments_add(&mine->registered, "\"%s\": %s", name, decomp->arguments.text);
  for (int r = 0; r < mine->num_ranks; r++)
    mine->registered.hash = xti_hash(mine->registered.hash, (uint64_t)offer->ranks[r]);
}

/* Gives a draft the announced shape, with room for its tables. */
static void outline(struct Xt_decomp_ *draft, const struct announcement *news, Xt_decomp own) {
  struct xti_geometry *geometry = &draft->geometry;
  draft->arguments = news->arguments, draft->element_size = news->element_size;
  geometry->ndims = news->geometry.ndims, geometry->num_cells = news->geometry.num_cells;
  geometry->owners = xti_alloc(geometry->num_cells, sizeof *geometry->owners);
  for (int d = 0; d < geometry->ndims; d++) {
    struct xti_axis *axis = &geometry->axes[d];
    *axis = news->geometry.axes[d];
    if (axis->table) axis->table = xti_alloc(xti_axis_table_length(axis), sizeof *axis->table);
  }
  if (news->is_list) draft->list = own ? xt_idxlist_copy(own->list) : xt_idxempty_new();
}

static void share_tables(struct xti_geometry *geometry, const struct offer *offer, int leader,
                         const struct xti_comm *comm) {
  const struct xti_geometry *original = comm->rank == leader ? &offer->decomp->geometry : NULL;
  for (int cell = 0; original && cell < geometry->num_cells; cell++) {
    int owner = xti_geometry_owner(original, cell);
    geometry->owners[cell] = owner == XT_NO_RANK ? owner : offer->ranks[owner];
  }
  xti_mpi(MPI_Bcast(geometry->owners, geometry->num_cells, MPI_INT, leader, comm->wire));
  for (int d = 0; d < geometry->ndims; d++) {
    int64_t *table = geometry->axes[d].table, length = xti_axis_table_length(&geometry->axes[d]);
    if (!table) continue;
    if (original) memcpy(table, original->axes[d].table, (size_t)length * sizeof *table);
    xti_mpi(MPI_Bcast(table, (int)length, MPI_INT64_T, leader, comm->wire));
  }
}

/* Collective: all ranks learn of the leader's decomposition. */
static int add_one(Xt_registry registry, struct offer *offer, int leader) {
  MPI_Comm wire = registry->comm->wire;
  struct announcement news = offer->announcement;
  if (xti_mpi(MPI_Bcast(&news, sizeof news, MPI_BYTE, leader, wire))) return xti_status();
  const bool mine = offer->decomp && strcmp(news.name, offer->announcement.name) == 0;
  if (mine)
    xti_arguments_compare(&offer->announcement.registered, &news.registered, news.world_rank);
  int num_offers = mine;
  xti_mpi(MPI_Allreduce(MPI_IN_PLACE, &num_offers, 1, MPI_INT, MPI_SUM, wire));
  if (num_offers < news.num_ranks && registry->comm->rank == leader)
    xti_record(XT_ERR_MISMATCH, "passed %s, but only %d of its %d ranks did", news.registered.text,
               num_offers, news.num_ranks);

  struct Xt_decomp_ draft = {.comm = xti_comm_retain(registry->comm)};
  outline(&draft, &news, mine && !xti_status() ? offer->decomp : NULL);
  struct xti_named *named = xti_alloc(1, sizeof *named);
  xti_reserve(&registry->names, &registry->name_capacity, registry->num_names + 1, sizeof named);
  if (!xti_agree(wire)) share_tables(&draft.geometry, offer, leader, registry->comm);
  Xt_decomp twin = xti_decomp_finish(&draft);
  if (!twin || !named) {
    free(named);
    return xti_status();
  }
  memcpy(named->name, news.name, sizeof named->name);
  named->decomp = twin;
  registry->names[registry->num_names++] = named;
  if (mine) offer->decomp = NULL;
  return 0;
}

static int check_handle(Xt_registry registry) {
  return xti_check_pointer(registry, "the registry");
}

int xt_registry_add(Xt_registry registry, const char *name, Xt_decomp decomp) {
  XTI_API;
  if (xti_check_running() || check_handle(registry)) return xti_status();
  MPI_Comm wire = registry->comm->wire;
  const int64_t names_before = registry->num_names;
  struct offer offer = {.decomp = decomp};
  if (decomp) prepare(&offer, registry, name);
  int status = xti_agree(wire);
  while (!status) {
    int leader = offer.decomp ? registry->comm->rank : INT_MAX;
    status = xti_mpi(MPI_Allreduce(MPI_IN_PLACE, &leader, 1, MPI_INT, MPI_MIN, wire));
    if (status || leader == INT_MAX) break;
    status = add_one(registry, &offer, leader);
  }
  if (!status && registry->num_names == names_before)
    status = xti_fail(XT_ERR_ARGUMENT, "passed NULL for the decomposition, as did all others");
  while (status && registry->num_names > names_before)
    remove_name(registry, registry->num_names - 1);
  free(offer.ranks);
  return status;
}

int xt_registry_drop(Xt_registry registry, const char *name) {
  XTI_API;
  if (xti_check_running() || check_handle(registry)) return xti_status();
  struct xti_arguments arguments = {0};
  int64_t index = xti_registry_find(registry, name);
  if (index >= 0) xti_arguments_add(&arguments, "\"%s\"", name);
  if (xti_agree_on(registry->comm->wire, &arguments) || index < 0) return xti_status();
  remove_name(registry, index);
  return 0;
}

int xt_registry_get_num_names(Xt_registry registry) {
  XTI_API;
  return check_handle(registry) ? -1 : (int)registry->num_names;
}

const char *xt_registry_get_name(Xt_registry registry, int index) {
  XTI_API;
  if (check_handle(registry) || xti_check_below(index, (int)registry->num_names, "the index"))
    return NULL;
  return registry->names[index]->name;
}

int xt_registry_get_num_entries(Xt_registry registry) {
  XTI_API;
  return check_handle(registry) ? -1 : (int)registry->num_cached;
}

int xt_registry_get_entry(Xt_registry registry, int index, struct Xt_registry_entry *entry) {
  XTI_API;
  if (check_handle(registry) || xti_check_below(index, (int)registry->num_cached, "the index") ||
      xti_check_pointer(entry, "the entry"))
    return xti_status();
  const struct xti_cached *cached = &registry->cached[index];
  *entry = (struct Xt_registry_entry){cached->src->name, cached->dst->name, cached->element_size,
                                      cached->num_levels};
  return 0;
}

int xt_registry_print(Xt_registry registry, FILE *stream) {
  XTI_API;
  if (check_handle(registry) || xti_check_pointer(stream, "the stream")) return xti_status();
  fprintf(stream, "registry on %d ranks\n", registry->comm->size);
  for (int64_t i = 0; i < registry->num_names; i++)
    fprintf(stream, "  %s: %s\n", registry->names[i]->name,
            registry->names[i]->decomp->arguments.text);
  for (int64_t i = 0; i < registry->num_cached; i++) {
    const struct xti_cached *cached = &registry->cached[i];
    fprintf(stream, "  redist from %s to %s: %d levels of %" PRId64 " bytes\n", cached->src->name,
            cached->dst->name, cached->num_levels, cached->element_size);
  }
  return 0;
}
