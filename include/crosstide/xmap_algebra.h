/** \file
 * Making maps from maps. None of these changes its input or looks an index up.
 */
#ifndef CROSSTIDE_XMAP_ALGEBRA_H
#define CROSSTIDE_XMAP_ALGEBRA_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Which end of each message xt_xmap_reorder() sorts by. */
enum xt_reorder_type {
  XT_REORDER_NONE,    /**< The order stays. */
  XT_REORDER_SEND_UP, /**< Source positions ascend. */
  XT_REORDER_RECV_UP  /**< Destination positions ascend. */
};

/** Makes a map that moves the same values, with each message in another order. *Collective.* */
Xt_xmap xt_xmap_reorder(Xt_xmap xmap, enum xt_reorder_type type);
/** xt_xmap_reorder() with a config. */
Xt_xmap xt_xmap_reorder_custom(Xt_xmap xmap, enum xt_reorder_type type, Xt_config config);

/** Makes the map in which position p has become `positions[p]`. Each array reaches to the map's
 * largest position on its side; NULL leaves that side as it is. *Local.* */
Xt_xmap xt_xmap_update_positions(Xt_xmap xmap, const int *src_positions, const int *dst_positions);

/** Repeats each message, as for levels, with `displacements[k]` added to the positions of copy k.
 * *Collective.* */
Xt_xmap xt_xmap_spread(Xt_xmap xmap, int num_repetitions, const int *src_displacements,
                       const int *dst_displacements);

/** Makes the map that moves values from the destination positions back to the source positions.
 * Where a source position is sent more than once, its redists must accumulate; with XT_SUM they are
 * the adjoint. *Local.* */
Xt_xmap xt_xmap_reverse(Xt_xmap xmap);

/** Makes the map that does in one exchange what `first` and then `second` do in two. Destinations
 * that `second` reads from a position that `first` does not fill are left out; two values for a
 * position that `second` reads are refused. The communicators have the same (local) group, and at
 * most one is an intercommunicator, which the result is then on. *Collective.* */
Xt_xmap xt_xmap_compose(Xt_xmap first, Xt_xmap second);

/** Makes the map that moves a value only if the masks are non-zero at both its source and its
 * destination position. Each mask reaches to the map's largest position on its side; NULL keeps
 * all. *Collective.* */
Xt_xmap xt_xmap_restrict(Xt_xmap xmap, const int *src_mask, const int *dst_mask);

#ifdef __cplusplus
}
#endif

#endif
