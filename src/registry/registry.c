/* Making and deleting a registry, dropping a name, and listing what it holds. */
#include "registry/registry.h"

#include "base/alloc.h"
#include "comm/agree.h"
#include "decomp/decomp.h"

Xt_registry xt_registry_custom_new(MPI_Comm comm, Xt_config config) {
  XTI_API;
  struct xti_comm *own = xti_comm_acquire(comm);
  if (own && own->is_inter) {
    struct xti_comm *both_groups = xti_comm_new_private(own->wire);
    xti_comm_release(own);
    own = both_groups;
  }
  if (!own) return NULL;
  const struct Xt_registry_ empty = {own, .config = *xti_config_or_default(config)};
  Xt_registry registry = xti_duplicate(&empty, 1, sizeof *registry);
  if (!xti_agree(own->wire)) return registry;
  free(registry);
  xti_comm_release(own);
  return NULL;
}

Xt_registry xt_registry_new(MPI_Comm comm) {
  XTI_API;
  return xt_registry_custom_new(comm, NULL);
}

int xt_registry_delete(Xt_registry registry) {
  if (!registry) return 0;
  xti_redist_cache_clear(&registry->cache);
  xti_names_clear(&registry->names);
  xti_comm_release(registry->comm);
  free(registry);
  return 0;
}

int xt_registry_drop(Xt_registry registry, const char *name) {
  XTI_API;
  if (xti_check_running() || xti_check_registry(registry)) return xti_status();
  struct xti_arguments arguments = {0};
  struct xti_named_decomp *named = xti_names_require(&registry->names, name);
  if (named) xti_arguments_add(&arguments, "\"%s\"", name);
  if (xti_agree_on(registry->comm->wire, &arguments) || !named) return xti_status();
  xti_redist_cache_remove_name(&registry->cache, named);
  xti_names_remove(&registry->names, named);
  return 0;
}

int xt_registry_get_num_names(Xt_registry registry) {
  XTI_API;
  return xti_check_registry(registry) ? -1 : registry->names.count;
}

const char *xt_registry_get_name(Xt_registry registry, int index) {
  XTI_API;
  if (xti_check_registry(registry) || xti_check_below(index, registry->names.count, "the index"))
    return NULL;
  return xti_names_at(&registry->names, index)->name;
}

int xt_registry_get_num_entries(Xt_registry registry) {
  XTI_API;
  return xti_check_registry(registry) ? -1 : (int)registry->cache.count;
}

int xt_registry_get_entry(Xt_registry registry, int index, struct Xt_registry_entry *entry) {
  XTI_API;
  if (xti_check_registry(registry) ||
      xti_check_below(index, (int)registry->cache.count, "the index") ||
      xti_check_pointer(entry, "the entry"))
    return xti_status();
  const struct xti_cached_redist *cached = registry->cache.entries[index];
  *entry = (struct Xt_registry_entry){cached->src->name, cached->dst->name, cached->element_size,
                                      cached->num_levels};
  return 0;
}

int xt_registry_print(Xt_registry registry, FILE *stream) {
  XTI_API;
  if (xti_check_registry(registry) || xti_check_pointer(stream, "the stream")) return xti_status();
  fprintf(stream, "registry on %d ranks\n", registry->comm->size);
  for (int i = 0; i < registry->names.count; i++) {
    const struct xti_named_decomp *named = xti_names_at(&registry->names, i);
    fprintf(stream, "  %s: %s%s\n", named->name, named->decomp->arguments.text,
            named->has_layout ? ", with a layout" : "");
  }
  for (int64_t i = 0; i < registry->cache.count; i++) {
    const struct xti_cached_redist *cached = registry->cache.entries[i];
    fprintf(stream, "  redist from %s to %s: %d levels of %" PRId64 " bytes\n", cached->src->name,
            cached->dst->name, cached->num_levels, cached->element_size);
  }
  return 0;
}
