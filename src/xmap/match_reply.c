#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "xmap/match.h"

/* One for each holder and one for nobody. Only those that a wanter meets are touched, so that the
 * work does not grow with the product of holders and wanters. */
struct xti_tally {
  int *held, *wanted; /* where the next entry goes */
  int count;
  int met; /* of the n-th tally: the n-th holder that was met */
};

int xti_column_size(const struct xti_match *match, const struct xti_column *column) {
  if (column->points) return column->count;
  int size = 0;
  for (int k = 0; k < column->count; k++) size += xti_column_strand(match, column, k).count;
  return size;
}

struct xti_tally *xti_tally_new(const struct xti_match *match) {
  return xti_alloc_zeroed((int64_t)match->num_holders + 1, sizeof(struct xti_tally));
}

static int make_room(struct xti_column *column, int64_t ints) {
  return xti_reserve(&column->reply, &column->reply_capacity, column->reply_count + ints,
                     sizeof(int));
}

static int *open_record(struct xti_column *column, int peer, int count, enum xti_width width) {
  int64_t ints = XTI_RECORD_HEAD + (int64_t)count * width;
  if (make_room(column, ints)) return NULL;
  int *record = column->reply + column->reply_count;
  column->reply_count += ints;
  record[0] = peer, record[1] = count;
  return record + XTI_RECORD_HEAD;
}

static inline __attribute__((always_inline)) void
deal(struct xti_findings findings, int first_handle, size_t width, struct xti_tally *tally) {
  const int *held = findings.held, *wanted = findings.wanted;
  for (int i = 0; i < findings.count; i++) {
    struct xti_tally *to = &tally[findings.holders[i]];
    int *to_held = to->held, *to_wanted = to->wanted;
    to->held += width, to->wanted += width;
    /* In this order, since for nobody the two are one place. */
    memcpy(to_held, held + (size_t)i * width, width * sizeof(int));
    if (wanted)
      memcpy(to_wanted, wanted + (size_t)i * width, width * sizeof(int));
    else
      *to_wanted = first_handle + i;
  }
}

int xti_match_reply(struct xti_match *match, struct xti_column *wanter,
                    const struct xti_findings *findings, enum xti_width width,
                    struct xti_tally *tally) {
  int num_met = 0;
  for (int i = 0, count = findings->count; i < count; i++)
    if (tally[findings->holders[i]].count++ == 0) tally[num_met++].met = findings->holders[i];
  if (make_room(wanter, (int64_t)num_met * XTI_RECORD_HEAD + (int64_t)findings->count * width))
    return XT_ERR_MEMORY;
  for (int m = 0; m < num_met; m++) {
    struct xti_tally *to = &tally[tally[m].met];
    struct xti_column *holder =
        tally[m].met < match->num_holders ? &match->holders[tally[m].met] : NULL;
    to->wanted = open_record(wanter, holder ? holder->rank : XTI_NOBODY, to->count, width);
    to->held = holder ? open_record(holder, wanter->rank, to->count, width) : to->wanted;
    if (!to->held) return XT_ERR_MEMORY;
    to->count = 0;
  }
  if (width == XTI_HANDLES)
    deal(*findings, wanter->first_handle, XTI_HANDLES, tally);
  else
    deal(*findings, 0, XTI_PROGRESSIONS, tally);
  return 0;
}
