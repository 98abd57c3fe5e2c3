/* What the bindings of all kinds of halo share. */
#ifndef XTF_ARRAY_H
#define XTF_ARRAY_H

#include "fortran/glue/call.h"

#pragma GCC visibility push(hidden)

/* One field for each layout, until the call ends; NULL if there is no layout. If memory is short it
 * gives `spare`, with just the first layout, so that the caller can still tell the other ranks. */
const struct Xt_halo_field *xtf_halo_fields(struct call *call, Array layouts, Array stagger,
                                            Array is_vector, Array masks, const int *mask_ndims,
                                            Array fills, struct Xt_halo_field *spare);

#pragma GCC visibility pop

#endif
