/* Plans against loops over flat lists of places, and the size of what they ask for. RANKS: 1 */
#include <stdlib.h>
#include <string.h>

#include "base/lifecycle.h"
#include "pattern/element.h"
#include "plan/combine.h"
#include "plan/message.h"
#include "plan/seek.h"
#include "samples.h"
#include "support/harness.h"

static void check_copy(const struct sample *to, const struct sample *from, int size) {
  int64_t to_span = (to->pattern->high - to->pattern->low) * size;
  int64_t from_span = (from->pattern->high - from->pattern->low) * size;
  char *source = malloc((size_t)from_span);
  char *memory = calloc(2, (size_t)to_span + XTI_CACHE_LINE);
  /* Short runs are written past the cache only if they fill whole lines. */
  char *got = memory + (test_random(2) ? -(uintptr_t)memory % XTI_CACHE_LINE : 0);
  char *wanted = got + to_span;
  for (int64_t i = 0; i < from_span; i++) source[i] = (char)(i * 31 + i / 251 + 1);
  int length = size * (to->count < from->count ? to->count : from->count);
  int begin = test_random(2) ? 0 : test_random(length),
      end = test_random(2) ? length : begin + test_random(length - begin);
  for (int i = begin; i < end; i++)
    wanted[(to->places[i / size] - to->pattern->low) * size + i % size] =
        source[(from->places[i / size] - from->pattern->low) * size + i % size];
  /* A plan cuts runs into equal pieces only if they have an element. */
  struct xti_pattern *byte = xti_pattern_of_datatype(MPI_BYTE);
  struct xti_element *element = test_random(4) ? byte->element : NULL;
  struct xti_pattern *bytes[2];
  for (int i = 0; i < 2; i++) {
    const struct xti_pattern *places = (i ? from : to)->pattern;
    bytes[i] = xti_pattern_expand(xti_pattern_retain(places), size,
                                  xti_pattern_element_run(-places->low * size, size, element));
  }
  const struct xti_cursor cursors[] = {{got, bytes[0], begin}, {source, bytes[1], begin}};
  const bool past_cache = test_random(2);
  ck_assert(xti_plan_of(bytes[0]) && xti_plan_of(bytes[1]));
  struct xti_cursor advanced[] = {cursors[0], cursors[1]};
  xti_copy_arrays(&advanced[0], &advanced[1], end - begin, past_cache);
  ck_assert(memcmp(got, wanted, (size_t)to_span) == 0);

  char *packed = malloc((size_t)length);
  memset(got, 0, (size_t)to_span);
  xti_pack(packed, &cursors[1], end - begin, past_cache);
  xti_unpack(&cursors[0], packed, end - begin, past_cache);
  ck_assert(memcmp(got, wanted, (size_t)to_span) == 0);
  free(packed);
  xti_pattern_release(bytes[0]);
  xti_pattern_release(bytes[1]);
  xti_pattern_release(byte);
  free(source);
  free(memory);
}

static struct sample *matrix(int rows, int columns, int row_stride, int stride) {
  struct sample *sample = calloc(1, sizeof *sample);
  for (; sample->count < rows * columns; sample->count++)
    sample->places[sample->count] =
        sample->count / columns * row_stride + sample->count % columns * stride;
  sample->pattern = xti_pattern_from_ints(sample->count, sample->places);
  return sample;
}

/* Short loops and lists around one another, and sequences of them: what the planner has to flatten.
 * No place repeats. */
static struct sample *random_nest(int limit) {
  struct sample *sample = matrix(1, 1 + test_random(3), 1, 1);
  for (int span = sample->count; test_random(12);) {
    const int count = 2 + test_random(test_random(5) ? 2 : 150);
    const int size = sample->count;
    if (count * size + 3 > limit || span > 50000) break;
    struct sample *outer = matrix(1, count, 1, 1);
    if (test_random(3) == 0) test_shuffle(outer->places, count);
    span += test_random(3);
    for (int i = count * size - 1; i >= 0; i--)
      sample->places[i] = outer->places[i / size] * span + sample->places[i % size];
    sample->pattern =
        xti_pattern_expand(xti_pattern_from_ints(count, outer->places), span, sample->pattern);
    sample->count *= count;
    span *= count;
    free_sample(outer);
    if (test_random(3)) continue;
    const int extra = 1 + test_random(3);
    sample->pattern = xti_pattern_concat(
        2, (struct xti_pattern *[]){sample->pattern, xti_pattern_run(span + 1, extra)});
    for (int i = 0; i < extra; i++) sample->places[sample->count++] = span + 1 + i;
    span += 1 + extra;
  }
  return sample;
}

/* Shuffled points, each with all its levels. */
static struct sample *columns_of_levels(int points, int levels, int plane) {
  struct sample *sample = matrix(points, levels, 1, plane);
  struct sample *order = matrix(1, points, 1, 1);
  struct sample *column = matrix(1, levels, 1, plane);
  test_shuffle(order->places, points);
  for (int i = 0; i < sample->count; i++)
    sample->places[i] = order->places[i / levels] + i % levels * plane;
  xti_pattern_release(sample->pattern);
  sample->pattern = xti_pattern_expand(xti_pattern_from_ints(points, order->places), 1,
                                       xti_pattern_retain(column->pattern));
  free_sample(order);
  free_sample(column);
  return sample;
}

START_TEST(levels_that_share_cache_sets_are_copied_right) {
  for (int round = 0; round < 30; round++) {
    const int points = 30 + test_random(40);
    const int levels = 9 + test_random(19);
    struct sample *planes = columns_of_levels(points, levels, 1024);
    struct sample *packed = matrix(points, levels, levels + round % 2, 1);
    check_copy(planes, packed, 4 << round % 3);
    check_copy(packed, planes, 4 << round % 3);
    free_sample(planes);
    free_sample(packed);
  }
}
END_TEST

START_TEST(copies_agree_with_a_byte_loop_in_every_kernel) {
  const int sizes[] = {1, 2, 3, 4, 4, 7, 8, 8, 12, 16, 16, 24, 40, 64, 100, 128, 136};
  bool allowed = xti_vectors_allowed;
  for (int round = 0; round < 3000; round++) {
    int rows = 1 + test_random(40), columns = 1 + test_random(40);
    xti_vectors_allowed = allowed && round % 2;
    struct sample *sides[2];
    for (int i = 0; i < 2; i++) {
      int kind = test_random(6);
      sides[i] = kind == 0   ? matrix(rows, columns, columns + test_random(2), 1)
                 : kind == 1 ? matrix(rows, columns, 1, rows + test_random(3))
                 : kind == 2 ? random_nest(2000)
                             : random_sample(test_random(4), 2000);
    }
    if (!xti_pattern_repeats(sides[0]->pattern))
      check_copy(sides[0], sides[1], sizes[test_random(17)]);
    if (!xti_pattern_repeats(sides[1]->pattern))
      check_copy(sides[1], sides[0], sizes[test_random(17)]);
    free_sample(sides[0]);
    free_sample(sides[1]);
  }
  xti_vectors_allowed = allowed;
}
END_TEST

/* A message that takes the sample's places, as `unsigned` elements, from each of two arrays. */
static struct xti_message message_of(const struct sample *sample) {
  struct xti_message message = {.segments = calloc(2, sizeof *message.segments)};
  struct xti_pattern *from_zero =
      xti_pattern_shift(xti_pattern_retain(sample->pattern), -sample->pattern->low);
  struct xti_pattern *bytes =
      xti_pattern_expand(from_zero, sizeof(unsigned), xti_pattern_of_datatype(MPI_UNSIGNED));
  xti_message_append(&message, 1, XTI_NO_WEIGHT, xti_pattern_retain(bytes));
  xti_message_append(&message, 0, XTI_NO_WEIGHT, bytes);
  ck_assert_int_eq(xti_message_measure(&message), 0);
  return message;
}

enum { MAX_FIELDS = 100, FIELD_POINTS = 60 };

/* Fields that lie in random order, most with the same places. `places` gets the offset of each
 * value of the stream. Gives the memory, which has `*length` values. */
static unsigned *random_fields(struct xti_message *message, char **bases, int *places,
                               int *length) {
  const int count = 1 + test_random(MAX_FIELDS);
  struct sample *samples[2];
  struct xti_message kinds[2];
  int span = 0;
  for (int i = 0; i < 2; i++) {
    samples[i] = random_nest(FIELD_POINTS);
    kinds[i] = message_of(samples[i]);
    span += (int)(samples[i]->pattern->high - samples[i]->pattern->low);
  }
  int order[MAX_FIELDS];
  for (int i = 0; i < count; i++) order[i] = i;
  test_shuffle(order, count);
  *length = count * span;
  unsigned *memory = calloc((size_t)*length, sizeof *memory);
  *message = (struct xti_message){.segments = calloc((size_t)count, sizeof *message->segments)};
  for (int field = 0; field < count; field++) {
    const int kind = test_random(20) == 0;
    bases[field] = (char *)(memory + order[field] * span);
    xti_message_append(message, field, XTI_NO_WEIGHT,
                       xti_pattern_retain(kinds[kind].segments->pattern));
    for (int i = 0; i < samples[kind]->count; i++)
      *places++ = order[field] * span + samples[kind]->places[i] - (int)samples[kind]->pattern->low;
  }
  ck_assert_int_eq(xti_message_measure(message), 0);
  for (int i = 0; i < 2; i++) {
    xti_message_clear(&kinds[i]);
    free_sample(samples[i]);
  }
  return memory;
}

START_TEST(any_range_of_many_small_fields_is_copied) {
  static int places[2][MAX_FIELDS * FIELD_POINTS];
  static unsigned buffer[MAX_FIELDS * FIELD_POINTS];
  const int size = sizeof(unsigned);
  for (int round = 0; round < 500; round++) {
    struct xti_message messages[2];
    char *bases[2][MAX_FIELDS];
    int lengths[2];
    unsigned *source = random_fields(&messages[0], bases[0], places[0], &lengths[0]);
    unsigned *got = random_fields(&messages[1], bases[1], places[1], &lengths[1]);
    unsigned *wanted = calloc((size_t)lengths[1], sizeof *wanted);
    const int count = (int)messages[messages[1].size < messages[0].size].size / size;
    const int begin = test_random(2) ? 0 : test_random(count);
    for (int i = 0; i < lengths[0]; i++) source[i] = (unsigned)i + 1;
    for (int i = begin; i < count; i++) wanted[places[1][i]] = source[places[0][i]];

    const bool past_cache = test_random(2);
    struct xti_view from = {.message = &messages[0], .bases = bases[0]};
    const struct xti_view to = {
        .message = &messages[1], .bases = bases[1], .past_cache = past_cache};
    if (test_random(2)) {
      const struct xti_view packed = {.flat = (char *)buffer, .past_cache = past_cache};
      xti_view_copy(&packed, &from, begin * size, count * size, false);
      from = packed;
    }
    xti_view_copy(&to, &from, begin * size, count * size, false);
    ck_assert(memcmp(got, wanted, (size_t)lengths[1] * sizeof *got) == 0);
    for (int i = 0; i < 2; i++) xti_message_clear(&messages[i]);
    free(source);
    free(got);
    free(wanted);
  }
}
END_TEST

/* Its result shows the order in which values arrive. */
static int triple_and_add(const void *in, void *inout, int count, MPI_Datatype datatype,
                          void *user_data) {
  (void)datatype;
  (void)user_data;
  for (int i = 0; i < count; i++)
    ((unsigned *)inout)[i] = 3 * ((unsigned *)inout)[i] + ((const unsigned *)in)[i];
  return 0;
}

static void check_spans(const struct xti_view *view, int begin, int end, unsigned *const *places) {
  const int64_t size = sizeof(unsigned);
  struct xti_span spans[20];
  for (int64_t position = begin * size; position < end * size;) {
    const int count = xti_view_read_spans(view, &position, end * size, spans, 1 + test_random(20));
    bool all_right = true;
    for (int s = 0; s < count; s++)
      for (int64_t at = 0; at < spans[s].length; at += size)
        all_right &= spans[s].start + at == (intptr_t)places[begin++];
    ck_assert(all_right && position == begin * size);
  }
}

START_TEST(any_range_of_a_message_is_combined_and_listed_in_order) {
  static unsigned values[2 * MAX_PLACES], *places[2 * MAX_PLACES];
  const int64_t size = sizeof(unsigned);
  Xt_op ordered = xt_op_new(triple_and_add, 0, NULL);
  for (int round = 0; round < 1000; round++) {
    struct sample *sample =
        test_random(2) ? random_nest(MAX_PLACES) : random_sample(test_random(4), MAX_PLACES);
    const int64_t span = sample->pattern->high - sample->pattern->low;
    unsigned *got = calloc((size_t)(4 * span), sizeof *got);
    unsigned *wanted = got + 2 * span;
    const bool sums = test_random(2);
    const int begin = test_random(2) ? 0 : test_random(2 * sample->count);
    const int end =
        2 * sample->count - (test_random(2) ? 0 : test_random(2 * sample->count - begin));
    for (int i = begin; i < end; i++) {
      const bool in_first = i < sample->count;
      const int place = sample->places[in_first ? i : i - sample->count];
      const int64_t at = (in_first ? span : 0) + place - sample->pattern->low;
      values[i] = (unsigned)test_random_bits();
      places[i] = got + at;
      wanted[at] = (sums ? 1 : 3) * wanted[at] + values[i];
    }
    struct xti_message message = message_of(sample);
    const struct xti_view to = {.message = &message,
                                .bases = (char *[]){(char *)got, (char *)(got + span)}};
    const struct xti_view from = xti_view_flat((char *)values, 0);
    ck_assert_int_eq(
        xti_view_combine(sums ? XT_SUM : ordered, &to, &from, begin * size, end * size), 0);
    ck_assert(memcmp(got, wanted, (size_t)(2 * span * size)) == 0);
    check_spans(&to, begin, end, places);
    xti_message_clear(&message);
    free_sample(sample);
    free(got);
  }
  xt_op_delete(ordered);
}
END_TEST

/* Consumes a pattern of at least 100,000 runs, and asserts that its plan makes few calls and has
 * only small tables of its own. */
static void assert_cheap(struct xti_pattern *places) {
  struct xti_pattern *bytes =
      xti_pattern_expand(places, sizeof(double), xti_pattern_of_datatype(MPI_DOUBLE));
  const struct xti_plan *plan = xti_plan_of(bytes);
  int64_t calls = 0;
  for (int64_t position = 0; position < bytes->size; calls++) {
    struct xti_block block;
    position += xti_plan_next(plan, position, bytes->size - position, &block);
    ck_assert_int_ge(block.count, 2);
    ck_assert_int_le(block.count, 1024);
  }
  ck_assert_int_ge(xti_pattern_num_runs(bytes), 100000);
  ck_assert_int_le(calls, xti_pattern_num_runs(bytes) / 200);
  ck_assert_int_le(plan->num_steps, 20);
  xti_pattern_release(bytes);
}

START_TEST(short_inner_loops_take_few_calls) {
  enum { BITS = 9, SIDE = 1 << BITS, COUNT = SIDE * SIDE };
  static int z_order[COUNT];
  for (int i = 0; i < COUNT; i++)
    for (int bit = 0; bit < BITS; bit++)
      z_order[i] |= (i >> 2 * bit & 1) << bit | (i >> (2 * bit + 1) & 1) << (BITS + bit);
  assert_cheap(xti_pattern_from_ints(COUNT, z_order));

  /* Records with holes, one after another and then in no order. */
  struct xti_pattern *record =
      xti_pattern_concat(2, (struct xti_pattern *[]){xti_pattern_run(0, 1), xti_pattern_run(2, 3)});
  assert_cheap(xti_pattern_loop(COUNT + 7, 6, xti_pattern_retain(record)));
  test_shuffle(z_order, COUNT);
  assert_cheap(xti_pattern_expand(xti_pattern_from_ints(COUNT, z_order), 6, record));
}
END_TEST

START_TEST(a_transpose_and_a_box_of_long_rows_need_no_table) {
  struct xti_pattern *patterns[] = {
      xti_pattern_loop(100, 8, xti_pattern_loop(100, 800, xti_pattern_run(0, 8))),
      xti_pattern_loop(
          50, 1 << 20,
          xti_pattern_loop(3, 1 << 17, xti_pattern_loop(9, 2000, xti_pattern_run(0, 1600))))};
  for (int i = 0; i < 2; i++) {
    const struct xti_plan *plan = xti_plan_of(patterns[i]);
    ck_assert_ptr_eq(xti_plan_of(patterns[i]), plan);
    ck_assert_int_eq(plan->num_steps, i + 1);
    ck_assert_ptr_null(plan->steps[i].block.list);
    xti_pattern_release(patterns[i]);
  }
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){.tests = TESTS(levels_that_share_cache_sets_are_copied_right,
                                        copies_agree_with_a_byte_loop_in_every_kernel,
                                        any_range_of_many_small_fields_is_copied,
                                        any_range_of_a_message_is_combined_and_listed_in_order,
                                        short_inner_loops_take_few_calls,
                                        a_transpose_and_a_box_of_long_rows_need_no_table)});
}
