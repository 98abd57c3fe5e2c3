/** \file
 * The registry: components publish decompositions by name, and ask for the redists between them.
 * Collective calls on one registry must not overlap with other threads' calls on it.
 */
#ifndef CROSSTIDE_REGISTRY_H
#define CROSSTIDE_REGISTRY_H

#include "decomp.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Xt_registry_ *Xt_registry; /**< Named decompositions, and redists between them. */

/** Makes an empty registry for all ranks of `comm`, or both its groups. *Collective.* */
Xt_registry xt_registry_new(MPI_Comm comm);
/** xt_registry_new() with a config for its redists. */
Xt_registry xt_registry_custom_new(MPI_Comm comm, Xt_config config);

/** Frees a registry and its redists. NULL is ignored. *Local.* */
int xt_registry_delete(Xt_registry registry);

/** Registers decompositions. All ranks of a decomposition's communicator pass it under one name.
 * Meanwhile, the registry's other ranks pass one of their own, or NULL for `decomp`. Afterwards
 * every rank knows all of those names. *Collective.*
 * \param name 1 to 63 characters, and not yet in use */
int xt_registry_add(Xt_registry registry, const char *name, Xt_decomp decomp);

/** The redist from one named decomposition to another. Its arrays have one element for each
 * position of the decomposition's index list, and level follows level. The registry owns it, until
 * it is dropped. All ranks ask for the same; that is *collective* the first time and *local*
 * afterwards. Datatypes are compared by their contents, not their handles. */
Xt_redist xt_registry_get_redist(Xt_registry registry, const char *src, const char *dst,
                                 MPI_Datatype datatype, int num_levels);

/** Forgets a name, and deletes the redists from and to it. *Collective.* */
int xt_registry_drop(Xt_registry registry, const char *name);
/** Deletes one redist that xt_registry_get_redist() has made. *Collective.* */
int xt_registry_drop_redist(Xt_registry registry, const char *src, const char *dst,
                            MPI_Datatype datatype, int num_levels);

/** The number of names. *Local.* */
int xt_registry_get_num_names(Xt_registry registry);
/** Name `index`, counted from 0 in the order of registration; valid until dropped. *Local.* */
const char *xt_registry_get_name(Xt_registry registry, int index);

/** What xt_registry_get_entry() tells of a cached redist. */
struct Xt_registry_entry {
  const char *src, *dst; /**< The names, valid until they are dropped. */
  int64_t element_size;  /**< In bytes. */
  int num_levels;
};
/** The number of cached redists. *Local.* */
int xt_registry_get_num_entries(Xt_registry registry);
/** Describes cached redist `index`, counted from 0 in no particular order. *Local.* */
int xt_registry_get_entry(Xt_registry registry, int index, struct Xt_registry_entry *entry);

/** Prints the names with their decompositions, and the cached redists. *Local.* */
int xt_registry_print(Xt_registry registry, FILE *stream);

#ifdef __cplusplus
}
#endif

#endif
