/* The registry's redists. Only collective calls change the cache, and they change it on all ranks
 * or on none, so a hit needs no communication. */
#include <crosstide/redist.h>
#include <crosstide/xmap.h>
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/search.h"
#include "comm/agree.h"
#include "decomp/fingerprint.h"
#include "decomp/registry.h"

struct request {
  const char *src, *dst;
  MPI_Datatype datatype;
  int num_levels;
  uint64_t element;
  int64_t key, index; /* where it is in the cache, or where it belongs */
  struct xti_arguments arguments;
};

static bool look_up(const struct Xt_registry_ *registry, struct request *request) {
  if (xti_check_name(request->src) || xti_check_name(request->dst) ||
      xti_datatype_fingerprint(request->datatype, &request->element))
    return false;
  uint64_t hash = xti_hash(request->element, (uint64_t)request->num_levels);
  request->key = (int64_t)(xti_hash_text(xti_hash_text(hash, request->src), request->dst) >> 1);
  for (request->index = xti_lower_bound(registry->keys, registry->num_cached, request->key);
       request->index < registry->num_cached && registry->keys[request->index] == request->key;
       request->index++) {
    const struct xti_cached *cached = &registry->cached[request->index];
    if (cached->element == request->element && cached->num_levels == request->num_levels &&
        !strcmp(cached->src->name, request->src) && !strcmp(cached->dst->name, request->dst))
      return true;
  }
  return false;
}

/* Whether a request that look_up has seen is valid. Fills in all of its entry but the redist. */
static bool resolve(const struct Xt_registry_ *registry, struct request *request,
                    struct xti_cached *entry) {
  if (xti_status()) return false;
  int64_t src = xti_registry_find(registry, request->src);
  int64_t dst = xti_registry_find(registry, request->dst);
  if (src < 0 || dst < 0) return false;
  if (request->num_levels < 1) {
    xti_record(XT_ERR_ARGUMENT, "passed %d as the number of levels", request->num_levels);
    return false;
  }
  MPI_Count size;
  MPI_Type_size_x(request->datatype, &size);
  *entry = (struct xti_cached){registry->names[src], registry->names[dst], request->element, size,
                               .num_levels = request->num_levels};
  xti_arguments_add(&request->arguments, "\"%s\" to \"%s\" for %d levels of %" PRId64 " bytes",
                    request->src, request->dst, entry->num_levels, entry->element_size);
  return true;
}

/* Collective, as is each step: a failure reaches all ranks before the next. */
static Xt_redist build(Xt_registry registry, struct request *request, struct xti_cached *entry) {
  MPI_Comm wire = registry->comm->wire;
  MPI_Aint lower, extent = 0, level_bytes[2] = {0, 0};
  int *levels = NULL;
  if (resolve(registry, request, entry)) {
    MPI_Type_get_extent(request->datatype, &lower, &extent);
    bool overflow = false;
    for (int side = 0; side < 2; side++) {
      Xt_decomp decomp = (side ? entry->dst : entry->src)->decomp;
      xti_check_element_size(decomp, extent);
      level_bytes[side] = xti_mul(decomp->num_points, extent, &overflow);
    }
    if (overflow) xti_record(XT_ERR_RANGE, "asked for levels whose size overflows a byte offset");
    levels = xti_alloc(entry->num_levels, sizeof *levels);
    for (int level = 0; levels && level < entry->num_levels; level++) levels[level] = level;
  }
  Xt_xmap xmap = NULL;
  Xt_redist redist = NULL;
  if (!xti_agree_on(wire, &request->arguments) && levels)
    xmap = xt_xmap_decomp_new(entry->src->decomp, entry->dst->decomp);
  if (!xti_agree(wire))
    redist = xt_redist_p2p_custom_new(xmap, request->datatype, &registry->config);
  if (!xti_agree(wire) && entry->num_levels > 1) {
    Xt_redist one_level = redist;
    redist = xt_redist_repeat_custom_new(one_level, level_bytes[0], level_bytes[1],
                                         entry->num_levels, levels, &registry->config);
    xt_redist_delete(one_level);
  }
  free(levels);
  xt_xmap_delete(xmap);
  char name[2 * XTI_NAME_SIZE + 4];
  if (redist) {
    snprintf(name, sizeof name, "%s to %s", request->src, request->dst);
    xt_redist_set_name(redist, name);
  }
  if (!xti_agree(wire)) return redist;
  xt_redist_delete(redist);
  return NULL;
}

/* Moves the entries from `from` onwards so that they start at `to`. */
static void move_tail(Xt_registry registry, int64_t from, int64_t to) {
  size_t count = (size_t)(registry->num_cached - from);
  memmove(registry->keys + to, registry->keys + from, count * sizeof *registry->keys);
  memmove(registry->cached + to, registry->cached + from, count * sizeof *registry->cached);
  registry->num_cached += to - from;
}

Xt_redist xt_registry_get_redist(Xt_registry registry, const char *src, const char *dst,
                                 MPI_Datatype datatype, int num_levels) {
  XTI_API;
  if (xti_check_running() || xti_check_pointer(registry, "the registry")) return NULL;
  struct request request = {src, dst, datatype, .num_levels = num_levels};
  if (look_up(registry, &request)) return registry->cached[request.index].redist;

  struct xti_cached entry = {0};
  xti_reserve(&registry->keys, &registry->key_capacity, registry->num_cached + 1, sizeof(int64_t));
  xti_reserve(&registry->cached, &registry->cached_capacity, registry->num_cached + 1,
              sizeof entry);
  entry.redist = build(registry, &request, &entry);
  if (!entry.redist) return NULL;
  move_tail(registry, request.index, request.index + 1);
  registry->keys[request.index] = request.key, registry->cached[request.index] = entry;
  return entry.redist;
}

int xt_registry_drop_redist(Xt_registry registry, const char *src, const char *dst,
                            MPI_Datatype datatype, int num_levels) {
  XTI_API;
  if (xti_check_running() || xti_check_pointer(registry, "the registry")) return xti_status();
  struct request request = {src, dst, datatype, .num_levels = num_levels};
  struct xti_cached entry;
  bool found = look_up(registry, &request);
  if (resolve(registry, &request, &entry) && !found)
    xti_record(XT_ERR_NOT_FOUND, "has no redist from %s", request.arguments.text);
  if (xti_agree_on(registry->comm->wire, &request.arguments) || !found) return xti_status();
  xt_redist_delete(registry->cached[request.index].redist);
  move_tail(registry, request.index + 1, request.index);
  return 0;
}

void xti_registry_evict(struct Xt_registry_ *registry, const struct xti_named *named) {
  int64_t kept = 0;
  for (int64_t i = 0; i < registry->num_cached; i++) {
    const struct xti_cached cached = registry->cached[i];
    if (cached.src == named || cached.dst == named)
      xt_redist_delete(cached.redist);
    else
      registry->keys[kept] = registry->keys[i], registry->cached[kept++] = cached;
  }
  registry->num_cached = kept;
}
