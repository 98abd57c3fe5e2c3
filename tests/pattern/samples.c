#include "samples.h"

#include <stdlib.h>

#include "support/harness.h"

static void fill_flat(struct sample *sample, int limit) {
  int longest = 1 + test_random(test_random(2) ? 3 : 40), spread = 1 + test_random(500);
  int count = 1 + test_random(limit < 300 ? limit : 300), even = test_random(2);
  for (sample->count = 0; sample->count < count;)
    for (int n = even ? longest : 1 + test_random(longest), at = test_random(spread) - 20;
         n > 0 && sample->count < count; n--)
      sample->places[sample->count++] = at++;
  sample->pattern = xti_pattern_from_ints(count, sample->places);
}

/* Builds a pattern and, by plain loops, the places that it should have. */
struct sample *random_sample(int depth, int limit) {
  struct sample *sample = calloc(1, sizeof *sample);
  int kind = depth == 0 || limit < 4 ? test_random(2) : 2 + test_random(3);
  if (kind == 0) {
    sample->count = 1 + test_random(limit < 70 ? limit : 70);
    int start = test_random(50);
    for (int i = 0; i < sample->count; i++) sample->places[i] = start + i;
    sample->pattern = xti_pattern_run(start, sample->count);
  } else if (kind == 1) {
    fill_flat(sample, limit);
  } else {
    struct sample *a = random_sample(depth - 1, limit / 2);
    struct sample *b = /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no sample is empty */
        random_sample(kind == 4 ? depth - 1 : 0, kind == 4 ? limit / 2 : limit / a->count);
    int strides[] = {a->count, (int)(a->pattern->high - a->pattern->low), test_random(60) - 30};
    int stride = strides[test_random(3)] % 60, shift = test_random(400);
    for (int i = 0; kind != 4 && i < a->count * b->count; i++)
      sample->places[sample->count++] =
          (kind == 2 ? i / a->count : b->places[i / a->count]) * stride + a->places[i % a->count];
    for (int i = 0; kind == 4 && i < a->count + b->count; i++)
      sample->places[sample->count++] =
          i < a->count ? a->places[i] : b->places[i - a->count] + shift;
    if (kind == 2) {
      sample->pattern = xti_pattern_loop(b->count, stride, a->pattern);
      xti_pattern_release(b->pattern);
    } else if (kind == 3)
      sample->pattern = xti_pattern_expand(b->pattern, stride, a->pattern);
    else
      sample->pattern = xti_pattern_concat(
          2, (struct xti_pattern *[]){a->pattern, xti_pattern_shift(b->pattern, shift)});
    free(a);
    free(b);
  }
  return sample;
}

void free_sample(struct sample *sample) {
  xti_pattern_release(sample->pattern);
  free(sample);
}
