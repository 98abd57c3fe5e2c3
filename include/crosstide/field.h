/** \file
 * Arrays that the other ranks of a node can reach.
 */
#ifndef CROSSTIDE_FIELD_H
#define CROSSTIDE_FIELD_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Allocates uninitialised memory, aligned to 64 bytes, that peers on the node read and write in
 * one copy. It is ordinary memory in every other way, except that a forked child shares it.
 * *Local.* */
void *xt_field_alloc(size_t bytes);

/** Frees memory from xt_field_alloc(), also after xt_finalize(). NULL is ignored. In a forked
 * child it leaves the array to the parent. *Local.* */
int xt_field_free(void *field);

#ifdef __cplusplus
}
#endif

#endif
