/* Chooses the splitters that cut the range of indices into one part a rank, as in a sample sort,
 * so that all parts take about the same work.
 *
 * Each rank samples its sorted lists. Recursive doubling merges the samples in log2(ranks)
 * steps, and thins them to at most XTI_MAX_SAMPLES at each step, so no message exceeds about 4
 * KiB. With more ranks than samples, the splitters between two samples are evenly spaced, and
 * indices that cluster there load the parts unevenly. */
#ifndef XTI_XMAP_SPLITTERS_H
#define XTI_XMAP_SPLITTERS_H

#include "comm/comm.h"
#include "xmap/short_lists.h"
#include "xmap/sorted_list.h"

enum { XTI_MAX_SAMPLES = 512 };

/* The samples ascend from `low` to `high`, and each stands for an equal share of the `work`. */
struct xti_splitters {
  double work;
  int64_t low, high;
  uint64_t flags; /* the bitwise or of what the ranks passed, which saves them a reduction */
  int num_parts, num_samples;
  int num_words; /* not 0 if every rank passed short lists; there are then no samples */
  union {
    int64_t samples[XTI_MAX_SAMPLES];
    int64_t words[XTI_SHORT_LIST_WORDS];
  };
};

/* Collective, needs no memory and gives all ranks the same. `sorted` are by xti_direction. */
void xti_splitters_choose(struct xti_splitters *splitters, const struct xti_sorted_list sorted[2],
                          uint64_t flags, const struct xti_comm *comm);

/* The same for a rank that has put `num_words` of short lists in `words`. If all ranks have, each
 * gets them all. Otherwise they are left out, being too short to upset the balance. */
void xti_splitters_choose_or_gather(struct xti_splitters *splitters, int num_words, uint64_t flags,
                                    const struct xti_comm *comm);

/* The part that an index belongs to. */
int xti_splitters_find(const struct xti_splitters *splitters, int64_t index);

/* The highest index of a part. Part -1 ends below all indices. */
int64_t xti_splitters_end(const struct xti_splitters *splitters, int part);

#endif
