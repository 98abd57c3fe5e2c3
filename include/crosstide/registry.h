/** \file
 * The registry: components publish decompositions or layouts by name, and ask for the redists
 * between them.
 * Collective calls on one registry must not overlap with other threads' calls on it.
 */
#ifndef CROSSTIDE_REGISTRY_H
#define CROSSTIDE_REGISTRY_H

#include "array.h"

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

/** As xt_registry_add(), for the decomposition of `layout` together with the array that holds it.
 * Other ranks may call xt_registry_add() meanwhile. *Collective.* */
int xt_registry_add_layout(Xt_registry registry, const char *name, Xt_layout layout);

/** What a destination does about its points that no rank of the source holds. With all members
 * zero, they are an error. */
struct Xt_coupling_spec {
  int allow_unowned; /**< They are left as they are. */
  /** If not NULL, one element of the destination's type. Each exchange stores it to them, unless
   * it has an operator. */
  const void *fill;
  const struct Xt_shape *fill_shape; /**< For language bindings: checks the fill's type. */
};

/** Makes the redist from the array of one named layout to that of another. It neither reads nor
 * writes borders or padding. Both have the same extra dimensions, in any places. If one holds
 * doubles and the other floats, both real or both complex, the values travel as floats; they are
 * rounded to nearest, and raise no floating-point exception. The caller owns the redist.
 * *Collective.*
 * \param spec read only on the ranks of the destination; NULL means all zero */
Xt_redist xt_registry_exchange_new(Xt_registry registry, const char *src, const char *dst,
                                   const struct Xt_coupling_spec *spec);

/** The redist from one named decomposition to another. Its arrays have one element for each
 * position of the decomposition's index list, and level follows level. The registry owns it, until
 * it is dropped. All ranks ask for the same; that is *collective* the first time and *local*
 * afterwards. Datatypes are compared by their contents, not their handles. A name with a layout is
 * refused: see xt_registry_exchange_new(). */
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
