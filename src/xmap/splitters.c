#include "xmap/splitters.h"

#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "comm/rank_tree.h"
#include "comm/sparse.h"
#include "comm/wait.h"
#include "xmap/messages.h"

enum { WORK_PER_SAMPLE = 64 };

/* A number from 0 to 1, so that ranks with similar lists do not all sample the same places. */
static double random_offset(int rank, int64_t round) {
  return (double)(xti_hash(xti_hash(0, (uint64_t)rank), (uint64_t)round) >> 11) * 0x1p-53;
}

/* Held runs with gaps may interleave with other ranks', and are then matched point by point. */
static int work_of(const struct xti_index_run *run, bool held) {
  return held && run->step > 1 ? run->count : 1;
}

static void sample_runs(struct xti_splitters *summary, const struct xti_index_runs *runs, bool held,
                        double offset) {
  const struct xti_index_run *run = runs->items, *last = run + runs->count - 1;
  double before = 0;
  for (int k = 0; k < summary->num_samples; k++) {
    double target = (k + offset) * summary->work / summary->num_samples;
    while (run < last && before + work_of(run, held) <= target) before += work_of(run++, held);
    int64_t within = (int64_t)((target - before) / work_of(run, held) * run->count);
    summary->samples[k] = xti_index_run_at(run, xti_min(within, run->count - 1));
  }
  summary->low = runs->items->first;
  summary->high = xti_index_run_last(last);
}

static void sample_list(struct xti_splitters *summary, const struct xti_sorted_list *sorted,
                        bool held, double offset) {
  int64_t work = sorted->num_points;
  for (int64_t i = 0; i < sorted->runs.count; i++) work += work_of(&sorted->runs.items[i], held);
  if (xti_status()) work = 0;
  summary->work = (double)work;
  summary->low = INT64_MAX;
  summary->high = INT64_MIN;
  summary->flags = 0;
  summary->num_parts = 0;
  summary->num_words = 0;
  summary->num_samples = (int)xti_min(xti_ceil_div(work, WORK_PER_SAMPLE), XTI_MAX_SAMPLES);
  if (work == 0) return;
  if (sorted->runs.count) {
    sample_runs(summary, &sorted->runs, held, offset);
    return;
  }
  double spacing = summary->work / summary->num_samples;
  for (int k = 0; k < summary->num_samples; k++)
    summary->samples[k] = sorted->points[xti_min((int64_t)((k + offset) * spacing), work - 1)];
  summary->low = sorted->points[0];
  summary->high = sorted->points[work - 1];
}

static int bytes_of(const struct xti_splitters *summary) {
  return (int)(offsetof(struct xti_splitters, samples) +
               (size_t)(summary->num_samples + summary->num_words) * sizeof(int64_t));
}

/* Merges two summaries, and picks evenly among their samples by weight. `result` may be either. */
static void merge(const struct xti_splitters *a, const struct xti_splitters *b, double offset,
                  struct xti_splitters *result) {
  struct xti_splitters both;
  both.work = a->work + b->work;
  both.flags = a->flags | b->flags;
  both.num_parts = 0;
  both.num_words = a->num_words && b->num_words ? a->num_words + b->num_words : 0;
  if (both.num_words) {
    memcpy(both.words, a->words, (size_t)a->num_words * sizeof *a->words);
    memcpy(both.words + a->num_words, b->words, (size_t)b->num_words * sizeof *b->words);
  }
  both.low = xti_min(a->low, b->low);
  both.high = xti_max(a->high, b->high);
  both.num_samples = (int)xti_min(a->num_samples + b->num_samples, XTI_MAX_SAMPLES);
  double unit = both.num_samples ? both.num_samples / both.work : 0, passed = 0;
  double share_a = a->num_samples ? a->work / a->num_samples * unit : 0;
  double share_b = b->num_samples ? b->work / b->num_samples * unit : 0;
  int k = 0;
  for (int i = 0, j = 0; i < a->num_samples || j < b->num_samples;) {
    bool from_a = j == b->num_samples || (i < a->num_samples && a->samples[i] <= b->samples[j]);
    int64_t index = from_a ? a->samples[i++] : b->samples[j++];
    passed += from_a ? share_a : share_b;
    while (k < both.num_samples && k + offset < passed) both.samples[k++] = index;
  }
  while (k < both.num_samples) both.samples[k++] = both.high;
  memcpy(result, &both, (size_t)bytes_of(&both));
}

/* Merging is not associative, so MPI_Allreduce could give ranks different results. Here all ranks
 * of a level merge the same two summaries in the same order. */
static void merge_all(struct xti_splitters *splitters, const struct xti_comm *comm) {
  struct xti_splitters other;
  struct xti_rank_tree tree;
  xti_rank_tree_init(&tree, comm->rank, comm->size, 0);
  xti_begin_collective(comm->wire);
  for (int i = 0; i < tree.num_levels; i++) {
    const struct xti_rank_level *level = &tree.levels[i];
    if (xti_swap_halves(comm, XTI_TAG_SAMPLES, level, splitters, bytes_of(splitters), &other,
                        sizeof other))
      memset(&other, 0, sizeof other);
    const bool is_lower = xti_is_lower_half(level);
    const int first = is_lower ? level->own.first : level->other.first;
    merge(is_lower ? splitters : &other, is_lower ? &other : splitters,
          random_offset(first, level->own.count + level->other.count), splitters);
  }
  splitters->num_parts = comm->size;
}

void xti_splitters_choose(struct xti_splitters *splitters, const struct xti_sorted_list sorted[2],
                          uint64_t flags, const struct xti_comm *comm) {
  struct xti_splitters wanted;
  sample_list(splitters, &sorted[XTI_OUT], true, random_offset(comm->rank, -1));
  sample_list(&wanted, &sorted[XTI_IN], false, random_offset(comm->rank, -2));
  merge(splitters, &wanted, random_offset(comm->rank, -3), splitters);
  splitters->flags = flags;
  merge_all(splitters, comm);
}

void xti_splitters_choose_or_gather(struct xti_splitters *splitters, int num_words, uint64_t flags,
                                    const struct xti_comm *comm) {
  sample_list(splitters, &(struct xti_sorted_list){0}, false, 0);
  splitters->num_words = num_words;
  splitters->flags = flags;
  merge_all(splitters, comm);
}

static int64_t sample_or_end(const struct xti_splitters *splitters, uint64_t k) {
  if (k == 0) return splitters->low;
  return k > (uint64_t)splitters->num_samples ? splitters->high : splitters->samples[k - 1];
}

int64_t xti_splitters_end(const struct xti_splitters *splitters, int part) {
  if (part < 0) return INT64_MIN;
  if (part + 1 >= splitters->num_parts || splitters->num_samples == 0) return INT64_MAX;
  uint64_t parts = (uint64_t)splitters->num_parts;
  uint64_t scaled = (uint64_t)(part + 1) * (uint64_t)(splitters->num_samples + 1);
  uint64_t k = scaled / parts, fraction = scaled % parts;
  uint64_t below = (uint64_t)sample_or_end(splitters, k);
  uint64_t gap = (uint64_t)sample_or_end(splitters, k + 1) - below;
  return (int64_t)(below + gap / parts * fraction + gap % parts * fraction / parts);
}

/* The splitters are computed and not stored, so base/search.h cannot search them. */
int xti_splitters_find(const struct xti_splitters *splitters, int64_t index) {
  int first = 0, last = splitters->num_parts - 1;
  while (first < last) {
    int middle = first + (last - first) / 2;
    if (xti_splitters_end(splitters, middle) < index)
      first = middle + 1;
    else
      last = middle;
  }
  return first;
}
