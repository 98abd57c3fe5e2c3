/* The reverse of a redist that has remaps among its members. */
#ifndef XTI_REMAP_REVERSE_H
#define XTI_REMAP_REVERSE_H

#include <crosstide/core.h>

/* Called with peers, as xt_redist_reverse is. */
Xt_redist xti_remap_reverse(Xt_redist redist);

#endif
