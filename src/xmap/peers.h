/* Telling the other end of each message something, for the collective operations on maps. */
#ifndef XTI_XMAP_PEERS_H
#define XTI_XMAP_PEERS_H

#include "comm/sparse.h"
#include "xmap/draft.h"

/* Start from {.comm = ...}, and end with xti_notes_clear. */
struct xti_notes {
  const struct xti_comm *comm;
  struct xti_sparse_list out, in;
};

/* Room for `count` ints to the other end of this rank's message in `direction`, or NULL. */
int *xti_note_new(struct xti_notes *notes, enum xti_direction direction, int peer, int64_t count);

/* Notes the positions of each message in `direction`. */
void xti_note_positions(struct xti_notes *notes, const struct xti_xmap_messages *messages,
                        enum xti_direction direction);

/* Collective, with the same status on all ranks. */
int xti_notes_exchange(struct xti_notes *notes);

/* What the other end of this rank's message in `direction` has noted, or NULL. */
const int *xti_note_from(const struct xti_notes *notes, enum xti_direction direction, int peer,
                         int64_t *count);

/* Takes each note about a message in `direction` as the entries that it is to keep, in order. */
void xti_follow_notes(const struct xti_notes *notes, struct xti_xmap_messages *draft,
                      enum xti_direction direction);

void xti_notes_clear(struct xti_notes *notes);

/* Collective: refuses, on all ranks, an argument on which they differ. */
int xti_check_same(const struct xti_comm *comm, int value, const char *name);

/* Collective: refuses a message whose other end is missing or of another length, unless all ranks
 * know their messages to be matched. Gives the same status on all ranks. */
int xti_check_ends(struct xti_xmap_messages *messages);

/* Collective: xti_xmap_read and then xti_check_ends, where the communicator is known. */
int xti_xmap_read_matched(Xt_xmap xmap, struct xti_xmap_messages *messages);

#endif
