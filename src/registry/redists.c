/* The redists between a registry's names. The first request for one builds it, collectively. Later
 * ones find it in the cache, without communication. */
#include <crosstide/redist.h>
#include <crosstide/xmap.h>
#include <string.h>

#include "base/alloc.h"
#include "comm/agree.h"
#include "decomp/decomp.h"
#include "decomp/fingerprint.h"
#include "redist/array_check.h"
#include "registry/registry.h"

/* Checks a request, and fills in what its redist is found by. */
static int read_request(Xt_registry registry, const char *src, const char *dst,
                        MPI_Datatype datatype, int num_levels, struct xti_cached_redist *key) {
  *key = (struct xti_cached_redist){.num_levels = num_levels};
  key->src = xti_names_require(&registry->names, src);
  key->dst = xti_names_require(&registry->names, dst);
  if (!key->src || !key->dst || xti_datatype_fingerprint(datatype, &key->element))
    return xti_status();
  if (key->src->has_layout || key->dst->has_layout)
    return xti_fail(XT_ERR_ARGUMENT,
                    "asked for arrays without borders, but \"%s\" has a layout; see "
                    "xt_registry_exchange_new",
                    key->src->has_layout ? src : dst);
  if (num_levels >= 1) return 0;
  return xti_fail(XT_ERR_ARGUMENT, "passed %d as the number of levels", num_levels);
}

/* Also sets the key's element size, which a hit in the cache does not need. */
static void describe(struct xti_cached_redist *key, MPI_Datatype datatype,
                     struct xti_arguments *arguments) {
  MPI_Count size;
  MPI_Type_size_x(datatype, &size);
  key->element_size = size;
  xti_arguments_add(arguments, "\"%s\" to \"%s\" for %d levels of %" PRId64 " bytes",
                    key->src->name, key->dst->name, key->num_levels, key->element_size);
}

static MPI_Aint bytes_per_level(Xt_decomp decomp, MPI_Datatype datatype) {
  MPI_Aint lower, extent;
  MPI_Type_get_extent(datatype, &lower, &extent);
  xti_check_element_size(decomp, extent);
  bool overflow = false;
  const int64_t bytes = xti_mul(decomp->num_points, extent, &overflow);
  if (overflow) xti_record(XT_ERR_RANGE, "asked for levels whose size overflows a byte offset");
  return bytes;
}

/* An array without borders, so that one with them can be refused where its shape is known. */
static struct xti_array_form form_of(Xt_decomp decomp, const struct xti_cached_redist *entry,
                                     MPI_Datatype datatype) {
  MPI_Aint lower, extent;
  MPI_Type_get_extent(datatype, &lower, &extent);
  /* One level of an index list may be followed by any padding. */
  if (extent <= 0 || decomp->num_points == 0 || (decomp->list && entry->num_levels == 1))
    return (struct xti_array_form){0};
  struct xti_array_form form = {.ndims = decomp->geometry.ndims,
                                .has_blocks = true,
                                .has_levels = true,
                                .flat_may_be_larger = true,
                                .point_size = extent};
  xti_decomp_extents(decomp, 0, form.extents);
  for (int block = 1; block < xti_decomp_num_blocks(decomp); block++) {
    int64_t extents[XT_MAX_DIMS];
    xti_decomp_extents(decomp, block, extents);
    if (memcmp(extents, form.extents, (size_t)form.ndims * sizeof *extents) == 0) continue;
    form.ndims = 1;
    form.extents[0] = decomp->num_points;
    break;
  }
  return form;
}

Xt_redist xti_registry_finish_redist(Xt_registry registry, Xt_redist redist, const char *src,
                                     const char *dst) {
  if (redist) {
    char name[2 * XTI_REGISTRY_NAME_SIZE + 4];
    snprintf(name, sizeof name, "%s to %s", src, dst);
    xt_redist_set_name(redist, name);
  }
  if (!xti_agree(registry->comm->wire)) return redist;
  xt_redist_delete(redist);
  return NULL;
}

/* Collective. `entry` is NULL after a failure. The ranks agree after each step, because a rank
 * without a map or a redist could not tell its peers in the next. */
static Xt_redist build(Xt_registry registry, struct xti_cached_redist *entry,
                       MPI_Datatype datatype) {
  MPI_Comm wire = registry->comm->wire;
  struct xti_arguments arguments = {0};
  if (!entry) {
    xti_agree_on(wire, &arguments);
    return NULL;
  }
  describe(entry, datatype, &arguments);
  const MPI_Aint src_bytes = bytes_per_level(entry->src->decomp, datatype);
  const MPI_Aint dst_bytes = bytes_per_level(entry->dst->decomp, datatype);
  int *levels = xti_alloc(entry->num_levels, sizeof *levels);
  for (int level = 0; levels && level < entry->num_levels; level++) levels[level] = level;
  if (xti_agree_on(wire, &arguments)) {
    free(levels);
    return NULL;
  }

  Xt_xmap xmap = xt_xmap_decomp_new(entry->src->decomp, entry->dst->decomp);
  Xt_redist redist = NULL;
  if (!xti_agree(wire)) redist = xt_redist_p2p_custom_new(xmap, datatype, &registry->config);
  if (!xti_agree(wire) && entry->num_levels > 1) {
    Xt_redist one_level = redist;
    redist = xt_redist_repeat_custom_new(one_level, src_bytes, dst_bytes, entry->num_levels, levels,
                                         &registry->config);
    xt_redist_delete(one_level);
  }
  free(levels);
  xt_xmap_delete(xmap);
  if (redist)
    xti_redist_set_forms(redist, 0,
                         (struct xti_array_form[]){form_of(entry->src->decomp, entry, datatype),
                                                   form_of(entry->dst->decomp, entry, datatype)});
  return xti_registry_finish_redist(registry, redist, entry->src->name, entry->dst->name);
}

Xt_redist xt_registry_get_redist(Xt_registry registry, const char *src, const char *dst,
                                 MPI_Datatype datatype, int num_levels) {
  XTI_API;
  if (xti_check_running() || xti_check_registry(registry)) return NULL;
  struct xti_cached_redist key, *entry = NULL;
  if (!read_request(registry, src, dst, datatype, num_levels, &key)) {
    entry = xti_redist_cache_find(&registry->cache, &key);
    if (entry) return entry->redist;
    /* Adding can fail, so it comes before the ranks agree. */
    entry = xti_redist_cache_add(&registry->cache, &key);
  }
  Xt_redist redist = build(registry, entry, datatype);
  if (!entry) return NULL;
  entry->redist = redist;
  if (!redist) xti_redist_cache_remove(&registry->cache, entry);
  return redist;
}

int xt_registry_drop_redist(Xt_registry registry, const char *src, const char *dst,
                            MPI_Datatype datatype, int num_levels) {
  XTI_API;
  if (xti_check_running() || xti_check_registry(registry)) return xti_status();
  struct xti_arguments arguments = {0};
  struct xti_cached_redist key, *entry = NULL;
  if (!read_request(registry, src, dst, datatype, num_levels, &key)) {
    describe(&key, datatype, &arguments);
    entry = xti_redist_cache_find(&registry->cache, &key);
    if (!entry) xti_record(XT_ERR_NOT_FOUND, "has no redist from %s", arguments.text);
  }
  if (xti_agree_on(registry->comm->wire, &arguments) || !entry) return xti_status();
  xti_redist_cache_remove(&registry->cache, entry);
  return 0;
}
