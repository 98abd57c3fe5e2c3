#include "xmap/splitters.h"

#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "comm/sparse.h"
#include "xmap/messages.h"

enum { WORK_PER_KNOT = 64 };

/* Ranks with like lists must not all sample the same places. */
static double phase(int rank, int64_t round) {
  return (double)(xti_hash(xti_hash(0, (uint64_t)rank), (uint64_t)round) >> 11) * 0x1p-53;
}

/* Held strands with gaps may interleave with other ranks', and are then matched point by point. */
static int work_of(const struct xti_strand *strand, bool held) {
  return held && strand->step > 1 ? strand->count : 1;
}

static void sample_strands(struct xti_splitters *sample, const struct xti_strands *strands,
                           bool held, double offset) {
  const struct xti_strand *strand = strands->items, *last = strand + strands->count - 1;
  double before = 0;
  for (int k = 0; k < sample->num_knots; k++) {
    double target = (k + offset) * sample->work / sample->num_knots;
    while (strand < last && before + work_of(strand, held) <= target)
      before += work_of(strand++, held);
    int64_t within = (int64_t)((target - before) / work_of(strand, held) * strand->count);
    sample->knots[k] = xti_strand_at(strand, xti_min(within, strand->count - 1));
  }
  sample->low = strands->items->first, sample->high = xti_strand_last(last);
}

static void sample_side(struct xti_splitters *sample, const struct xti_side *side, bool held,
                        double offset) {
  int64_t work = side->num_points;
  for (int64_t i = 0; i < side->strands.count; i++) work += work_of(&side->strands.items[i], held);
  if (xti_status()) work = 0;
  sample->work = (double)work, sample->low = INT64_MAX, sample->high = INT64_MIN;
  sample->num_parts = 0;
  sample->num_knots = (int)xti_min(xti_ceil_div(work, WORK_PER_KNOT), XTI_MAX_KNOTS);
  if (work == 0) return;
  if (side->strands.count) {
    sample_strands(sample, &side->strands, held, offset);
    return;
  }
  double spacing = sample->work / sample->num_knots;
  for (int k = 0; k < sample->num_knots; k++)
    sample->knots[k] = side->points[xti_min((int64_t)((k + offset) * spacing), work - 1)];
  sample->low = side->points[0], sample->high = side->points[work - 1];
}

static int bytes_of(const struct xti_splitters *sample) {
  return (int)(offsetof(struct xti_splitters, knots) + (size_t)sample->num_knots * sizeof(int64_t));
}

/* `result` may be either input. */
static void merge(const struct xti_splitters *a, const struct xti_splitters *b, double offset,
                  struct xti_splitters *result) {
  struct xti_splitters both;
  both.work = a->work + b->work, both.num_parts = 0;
  both.low = xti_min(a->low, b->low), both.high = xti_max(a->high, b->high);
  both.num_knots = (int)xti_min(a->num_knots + b->num_knots, XTI_MAX_KNOTS);
  double unit = both.num_knots ? both.num_knots / both.work : 0, passed = 0;
  double share_a = a->num_knots ? a->work / a->num_knots * unit : 0;
  double share_b = b->num_knots ? b->work / b->num_knots * unit : 0;
  int k = 0;
  for (int i = 0, j = 0; i < a->num_knots || j < b->num_knots;) {
    bool from_a = j == b->num_knots || (i < a->num_knots && a->knots[i] <= b->knots[j]);
    int64_t knot = from_a ? a->knots[i++] : b->knots[j++];
    passed += from_a ? share_a : share_b;
    while (k < both.num_knots && k + offset < passed) both.knots[k++] = knot;
  }
  while (k < both.num_knots) both.knots[k++] = both.high;
  memcpy(result, &both, (size_t)bytes_of(&both));
}

/* Either rank may be MPI_PROC_NULL. */
static void swap(const struct xti_comm *comm, int to, const struct xti_splitters *sent, int from,
                 struct xti_splitters *received) {
  if (xti_sendrecv(comm, XTI_TAG_SURVEY, to, sent, bytes_of(sent), from, received,
                   sizeof *received))
    memset(received, 0, sizeof *received);
}

/* Merging is not associative, so MPI_Allreduce could give ranks different results. Here both
 * partners of each round merge the same two samples in the same order. */
void xti_splitters_survey(struct xti_splitters *splitters, const struct xti_side sides[2],
                          const struct xti_comm *comm) {
  struct xti_splitters other;
  int rank = comm->rank, paired = 1;
  while (paired <= comm->size / 2) paired *= 2;
  sample_side(splitters, &sides[XTI_OUT], true, phase(rank, -1));
  sample_side(&other, &sides[XTI_IN], false, phase(rank, -2));
  merge(splitters, &other, phase(rank, -3), splitters);
  if (rank >= paired) {
    swap(comm, rank - paired, splitters, rank - paired, &other);
    memcpy(splitters, &other, (size_t)bytes_of(&other));
  } else {
    bool has_guest = rank < comm->size - paired;
    if (has_guest) {
      swap(comm, MPI_PROC_NULL, splitters, rank + paired, &other);
      merge(splitters, &other, phase(rank, 0), splitters);
    }
    for (int bit = 1; bit < paired; bit *= 2) {
      swap(comm, rank ^ bit, splitters, rank ^ bit, &other);
      merge(rank & bit ? &other : splitters, rank & bit ? splitters : &other,
            phase(rank / bit / 2, bit), splitters);
    }
    if (has_guest) swap(comm, rank + paired, splitters, MPI_PROC_NULL, &other);
  }
  splitters->num_parts = comm->size;
}

static int64_t knot_or_end(const struct xti_splitters *splitters, uint64_t k) {
  if (k == 0) return splitters->low;
  return k > (uint64_t)splitters->num_knots ? splitters->high : splitters->knots[k - 1];
}

int64_t xti_splitters_end(const struct xti_splitters *splitters, int part) {
  if (part < 0) return INT64_MIN;
  if (part + 1 >= splitters->num_parts || splitters->num_knots == 0) return INT64_MAX;
  uint64_t parts = (uint64_t)splitters->num_parts;
  uint64_t scaled = (uint64_t)(part + 1) * (uint64_t)(splitters->num_knots + 1);
  uint64_t k = scaled / parts, fraction = scaled % parts;
  uint64_t below = (uint64_t)knot_or_end(splitters, k);
  uint64_t gap = (uint64_t)knot_or_end(splitters, k + 1) - below;
  return (int64_t)(below + gap / parts * fraction + gap % parts * fraction / parts);
}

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
