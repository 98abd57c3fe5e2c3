/* Step 4 of the directory: within its part, a rank finds the holder of each wanted index, and
 * writes replies to both the holder and the requester. Of three methods, the first that applies
 * is taken: match_cyclic.c, match_runs.c, match_points.c. */
#ifndef XTI_XMAP_MATCH_H
#define XTI_XMAP_MATCH_H

#include "xmap/index_run.h"
#include "xmap/progression.h"

/* A reply is a series of records. A record is the wire rank of a peer, a number of entries, and the
 * entries by ascending index. An entry is one local id or an xti_progression of them: the reply's
 * width is the number of ints in one. */
enum xti_reply_width { XTI_SINGLE_IDS = 1, XTI_PROGRESSIONS = 3 };
enum { XTI_RECORD_HEAD = 2, XTI_NOBODY = -1 };

/* The indices that one rank holds or wants in this part: single ones ("points") or runs, ascending.
 */
struct xti_slice {
  int rank;
  int count;
  const int64_t *points;
  int first_local_id;               /* of the points */
  const struct xti_index_run *runs; /* the first and the last may reach outside the part */
  int *reply;
  int64_t reply_count, reply_capacity;
};

struct xti_match {
  int64_t below, last; /* the part is (below, last] */
  int num_holders, num_requesters;
  struct xti_slice *holders, *requesters; /* by ascending rank */
};

/* Entry k of a slice as a run, cut to the part. It may be empty. */
static inline struct xti_index_run xti_slice_run(const struct xti_match *match,
                                                 const struct xti_slice *slice, int k) {
  if (slice->points)
    return (struct xti_index_run){slice->points[k], 1, 1, slice->first_local_id + k, 1, 0};
  struct xti_index_run run = slice->runs[k];
  if (k == slice->count - 1) run.count = xti_index_run_count_to(&run, match->last);
  if (k == 0 && run.count) xti_index_run_advance(&run, xti_index_run_count_to(&run, match->below));
  return run;
}

/* The number of a slice's indices within the part. */
int xti_slice_size(const struct xti_match *match, const struct xti_slice *slice);

/* The matches for one requester. Those with one holder ascend by index. */
struct xti_matches {
  int count;
  const int *holders;        /* places in `holders`; `num_holders` stands for nobody */
  const void *held, *wanted; /* entries; NULL for `wanted` stands for the local ids of its points */
};

/* Scratch space for xti_match_reply, or NULL. Release with free. */
struct xti_reply_cursor *xti_reply_cursors_new(const struct xti_match *match);
/* Appends the matches to the replies for the requester and for each holder. */
int xti_match_reply(struct xti_match *match, struct xti_slice *requester,
                    const struct xti_matches *matches, enum xti_reply_width width,
                    struct xti_reply_cursor *cursors);

/* A growing list of matches between runs. Start from {0}. */
struct xti_run_matches {
  int *holders;
  struct xti_progression *held, *wanted;
  int64_t count, capacities[3];
};

int xti_run_matches_add(struct xti_run_matches *matches, int holder, struct xti_progression held,
                        struct xti_progression wanted);
void xti_run_matches_clear(struct xti_run_matches *matches);

/* Replies with all matches from `first` up to `end`. */
int xti_run_matches_reply(struct xti_match *match, struct xti_slice *requester,
                          const struct xti_run_matches *matches, int64_t first, int64_t end,
                          struct xti_reply_cursor *cursors);

/* These reply with progressions, or give false, having replied nothing, where they do not apply
 * or would be slower. */
bool xti_match_runs(struct xti_match *match);
bool xti_match_cyclic(struct xti_match *match);
/* Replies with single local ids. */
void xti_match_points(struct xti_match *match);

#endif
