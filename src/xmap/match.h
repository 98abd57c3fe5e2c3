/* What a rank does with its part of the directory: it finds the holder of each wanted index, and
 * writes replies that tell both ends. */
#ifndef XTI_XMAP_MATCH_H
#define XTI_XMAP_MATCH_H

#include "xmap/progression.h"
#include "xmap/strand.h"

/* A reply is a series of records: the wire rank of a peer, a number of entries, and the entries by
 * ascending index. Each entry takes as many ints as the reply's width. */
enum xti_width { XTI_HANDLES = 1, XTI_PROGRESSIONS = 3 };
enum { XTI_RECORD_HEAD = 2, XTI_NOBODY = -1 };

/* The indices that one rank holds or wants in this part: either points or strands, ascending. */
struct xti_column {
  int rank;
  int count;
  const int64_t *points;
  int first_handle;                 /* of the points */
  const struct xti_strand *strands; /* the first and the last may reach outside the part */
  int *reply;
  int64_t reply_count, reply_capacity;
};

struct xti_match {
  int64_t below, last; /* the part is (below, last] */
  int num_holders, num_wanters;
  struct xti_column *holders, *wanters; /* by ascending rank */
};

/* Entry k of a column as a strand, cut to the part. It may be empty. */
static inline struct xti_strand xti_column_strand(const struct xti_match *match,
                                                  const struct xti_column *column, int k) {
  if (column->points)
    return (struct xti_strand){column->points[k], 1, 1, column->first_handle + k, 1, 0};
  struct xti_strand strand = column->strands[k];
  if (k == column->count - 1) strand.count = xti_strand_count_to(&strand, match->last);
  if (k == 0 && strand.count)
    xti_strand_advance(&strand, xti_strand_count_to(&strand, match->below));
  return strand;
}

/* The number of a column's indices within the part. */
int xti_column_size(const struct xti_match *match, const struct xti_column *column);

/* What was found for one wanter. The entries of each holder ascend by index. */
struct xti_findings {
  int count;
  const int *holders;        /* places in `holders`; `num_holders` stands for nobody */
  const void *held, *wanted; /* entries; NULL for `wanted` gives the handles of the points */
};

/* Scratch space for xti_match_reply, or NULL. Release with free. */
struct xti_tally *xti_tally_new(const struct xti_match *match);
int xti_match_reply(struct xti_match *match, struct xti_column *wanter,
                    const struct xti_findings *findings, enum xti_width width,
                    struct xti_tally *tally);

/* Findings that grow. Start from {0}. */
struct xti_pieces {
  int *holders;
  struct xti_progression *held, *wanted;
  int64_t count, capacities[3];
};

int xti_pieces_add(struct xti_pieces *pieces, int holder, struct xti_progression held,
                   struct xti_progression wanted);
void xti_pieces_clear(struct xti_pieces *pieces);

/* Replies with all pieces from `first` up to `end`. */
int xti_pieces_reply(struct xti_match *match, struct xti_column *wanter,
                     const struct xti_pieces *pieces, int64_t first, int64_t end,
                     struct xti_tally *tally);

/* These reply with progressions, or give false, having replied nothing, where they do not pay. */
bool xti_match_strands(struct xti_match *match);
bool xti_match_cyclic(struct xti_match *match);
/* Replies with handles. */
void xti_match_points(struct xti_match *match);

#endif
