/* Builds a map without the directory, where all ranks' lists together fit in one short message.
 * They then travel in place of the samples (splitters.h), and each rank matches them all. */
#ifndef XTI_XMAP_SHORT_LISTS_H
#define XTI_XMAP_SHORT_LISTS_H

#include "xmap/messages.h"

/* The words that all ranks' lists may take: one for each index, and one for each rank. */
enum { XTI_SHORT_LIST_WORDS = 960 };

/* Writes this rank's lists, by xti_direction, and gives the number of words. Gives 0 after a
 * failure, and if they would take more than this rank's share. */
int xti_short_lists_write(const Xt_idxlist lists[2], const struct xti_comm *comm, int64_t *words);

/* Local, and otherwise as xti_directory_resolve. `words` are all ranks', by ascending rank. */
void xti_short_lists_resolve(struct xti_xmap_messages *map, const int64_t *words,
                             struct xti_pattern **unowned);

#endif
