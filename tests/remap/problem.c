/* Random remapping problems, and their oracle. */
#include "problem.h"

#include <math.h>

static Xt_int index_of(const struct problem *problem, int point) {
  return point < 0 ? XT_FIXED_VALUE : (point - 20) * problem->spacing;
}

static int by_source(const void *left, const void *right) {
  const struct link *a = left, *b = right;
  if (a->ends[SRC] != b->ends[SRC]) return a->ends[SRC] - b->ends[SRC];
  return (a->weights[0] > b->weights[0]) - (a->weights[0] < b->weights[0]);
}

void problem_finish(struct problem *problem) {
  qsort(problem->links, (size_t)problem->num_links, sizeof *problem->links, by_source);
  for (int side = SRC; side <= DST; side++) {
    Xt_int *indices = calloc((size_t)problem->counts[side] + 1, sizeof *indices);
    for (int i = 0; i < problem->counts[side]; i++)
      indices[i] = index_of(problem, problem->points[side][i]);
    problem->lists[side] = xt_idxvec_new(indices, problem->counts[side]);
    free(indices);
  }
}

static void deal_points(struct problem *problem, int side, bool copies) {
  const int size = problem->sizes[side];
  const int holders = 1 + test_random(test_size);
  const int first = test_random(test_size);
  const int run = 1 + test_random(20);
  int *order = calloc((size_t)size, sizeof *order);
  for (int i = 0; i < size; i++) order[i] = i;
  if (test_random(2)) test_shuffle(order, size);
  problem->points[side] = calloc(2 * (size_t)size, sizeof(int));
  for (int i = 0; i < size; i++) {
    if ((first + i / run % holders) % test_size == test_rank)
      problem->points[side][problem->counts[side]++] = order[i];
    if (copies && test_random(8 * test_size) == test_rank)
      problem->points[side][problem->counts[side]++] = order[i];
  }
  free(order);
}

struct problem problem_random(int width, bool copies) {
  struct problem problem = {.width = width};
  problem.sizes[SRC] = 1 + test_random(150);
  problem.sizes[DST] = 1 + test_random(400);
  problem.spacing = test_random(2) ? 1 : 0x100000003;
  problem.num_links = test_random(problem.sizes[test_random(2)] * (test_random(2) ? 2 : 7));
  problem.links = calloc((size_t)problem.num_links + 1, sizeof *problem.links);
  for (struct link *link = problem.links; link < problem.links + problem.num_links; link++) {
    link->ends[SRC] = test_random(problem.sizes[SRC]);
    link->ends[DST] = test_random(10) ? test_random(problem.sizes[DST]) : 0;
    if (link > problem.links && !test_random(10)) *link = link[-1];
    for (int k = 0; k < width; k++) {
      const double magnitude = (double)(test_random_bits() >> 11) - 0x1p51;
      link->weights[k] = ldexp(magnitude, -50 - test_random(9));
    }
  }
  deal_points(&problem, SRC, copies);
  deal_points(&problem, DST, copies);
  problem_finish(&problem);
  return problem;
}

void problem_transpose(struct problem *problem) {
  const struct problem old = *problem;
  for (int side = SRC; side <= DST; side++) {
    xt_idxlist_delete(old.lists[side]);
    problem->sizes[side] = old.sizes[!side];
    problem->counts[side] = old.counts[!side];
    problem->points[side] = old.points[!side];
  }
  for (struct link *link = old.links; link < old.links + old.num_links; link++) {
    const int source = link->ends[SRC];
    link->ends[SRC] = link->ends[DST];
    link->ends[DST] = source;
  }
  problem_finish(problem);
}

void problem_free(struct problem *problem) {
  for (int side = SRC; side <= DST; side++) {
    xt_idxlist_delete(problem->lists[side]);
    free(problem->points[side]);
  }
  free(problem->links);
}

Xt_weights problem_weights(const struct problem *problem) {
  const size_t room = (size_t)problem->num_links + 1;
  Xt_int *indices = calloc(2 * room, sizeof *indices);
  double *values = calloc(room * MAX_WIDTH, sizeof *values);
  int *order = calloc(room, sizeof *order);
  for (int i = 0; i < problem->num_links; i++) order[i] = i;
  test_shuffle(order, problem->num_links);
  const int givers = 1 + test_random(test_size);
  struct Xt_links links = {0, indices, indices + room, values, problem->width - 1};
  for (int i = 0; i < problem->num_links; i++) {
    const struct link *link = &problem->links[order[i]];
    if (test_random(givers) != test_rank) continue;
    indices[links.num_links] = index_of(problem, link->ends[SRC]);
    indices[room + (size_t)links.num_links] = index_of(problem, link->ends[DST]);
    for (int k = 0; k < problem->width; k++)
      values[links.num_links * problem->width + k] = link->weights[k];
    links.num_links++;
  }
  Xt_weights weights = xt_weights_custom_new(&links);
  free(order);
  free(values);
  free(indices);
  return weights;
}

double source_value(int point, int level) { return (float)(100 * sin(point * 1.7 + level * 0.37)); }

double *problem_oracle(const struct problem *problem, int level, int num_gradients) {
  double *sums = calloc((size_t)problem->sizes[DST], sizeof *sums);
  const struct link *end = problem->links + problem->num_links;
  for (int i = 0; i < problem->sizes[DST]; i++) sums[i] = UNTOUCHED;
  for (const struct link *link = problem->links; link < end; link++)
    sums[link->ends[DST]] = link->ends[SRC] < 0 ? link->weights[0] : 0;
  for (const struct link *link = problem->links; link < end; link++)
    for (int k = 0; k <= num_gradients && link->ends[SRC] >= 0; k++) {
      volatile double product = link->weights[k] * source_value(link->ends[SRC], level + k);
      sums[link->ends[DST]] += product;
    }
  return sums;
}

void problem_check(const struct problem *problem, Xt_redist remap) {
  double *src = calloc((size_t)problem->counts[SRC] + 1, sizeof *src);
  double *dst = calloc((size_t)problem->counts[DST] + 1, sizeof *dst);
  double *sums = problem_oracle(problem, 0, 0);
  for (int i = 0; i < problem->counts[SRC]; i++) src[i] = source_value(problem->points[SRC][i], 0);
  for (int i = 0; i < problem->counts[DST]; i++) dst[i] = UNTOUCHED;
  ck_assert_int_eq(placed_exchange(remap, src, (size_t)problem->counts[SRC] * sizeof *src, dst,
                                   (size_t)problem->counts[DST] * sizeof *dst),
                   0);
  for (int i = 0; i < problem->counts[DST]; i++)
    assert_same_bits(dst[i], sums[problem->points[DST][i]]);
  free(sums);
  free(dst);
  free(src);
}
