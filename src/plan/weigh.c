/* Weights are applied in the staging buffer, where the values lie side by side and the kernels run
 * on whole vectors. The result is then stored, or combined, like any other stream. So an operator
 * sees each sum as one value, and a weighted value costs one or two more passes than a plain one.
 *
 * A halo has a few weighted values among many plain ones. Unless the call has an operator, such a
 * message is received through a second description of itself, in which the staging buffer is one
 * more array. The plain values then go straight to their places, under any transport.
 * A remap's operands reach their places in the staging buffer in the same way.
 *
 * The buffer holds the operands, the staged messages, and then the products' work space. */
#include "plan/weigh.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/fpenv.h"
#include "op/combine.h"
#include "op/scale.h"
#include "pattern/element.h"
#include "plan/combine.h"
#include "plan/convert.h"

enum { ALIGNMENT = 64 };

/* For a segment that is not the last term of a sum. */
enum { NO_SUM = -1, FIRST_TERM = -2 };

struct staged_message {
  struct xti_message *message;
  int64_t offset;       /* of the message's first byte in the staging buffer */
  int64_t *first_terms; /* for each segment, the offset of its sum's first term, or as above */
  /* The second description, without an operator and with one. It may have no segments. */
  struct xti_message direct[2];
};

struct xti_weighing {
  int count, num_arrays;
  int64_t weighted_size, whole_size; /* of the buffer, without an operator and with one */
  int64_t work_sizes[2];
  struct xti_product *products;
  int num_products;
  struct staged_message messages[];
};

struct term {
  uint64_t sum;
  int64_t offset;
  int64_t *first_term;
};

enum xti_number xti_weighable_number(const struct xti_pattern *pattern) {
  const enum xti_number number =
      pattern->element ? xti_number_of(pattern->element->scalar) : XTI_NO_NUMBER;
  if (xti_scale_kernels_for(number)) return number;
  xti_record(XT_ERR_ARGUMENT,
             "asked for a sign or a mean of elements that are not made of one kind of number");
  return XTI_NO_NUMBER;
}

static bool is_weighted(const struct xti_segment *segment) {
  return xti_is_weighted(segment->weight);
}

static int count_operand_segments(const struct xti_message *message) {
  int count = 0;
  for (int s = 0; s < message->num_segments; s++) count += message->segments[s].weight.product != 0;
  return count;
}

static int64_t offset_of(const struct staged_message *staged, const struct xti_segment *segment) {
  return staged->offset + segment->end - xti_segment_size(segment);
}

/* Puts the messages with weights, or those that only an operator stages, from `size` onwards.
 * Returns where they end. */
static int64_t place_messages(struct xti_weighing *weighing, bool with_weights, int64_t size) {
  bool overflow = false;
  for (int i = 0; i < weighing->count && !overflow; i++) {
    struct staged_message *staged = &weighing->messages[i];
    const struct xti_message *message = staged->message;
    if (with_weights ? !message->has_weights : message->has_weights || message->combines_in_chunks)
      continue;
    staged->offset = size;
    if (count_operand_segments(message) == message->num_segments) continue;
    size = xti_add(size, message->size, &overflow);
    size = xti_add(size, -message->size & (ALIGNMENT - 1), &overflow);
  }
  return overflow ? INT64_MAX : size;
}

static int describe_direct(const struct xti_weighing *weighing, struct staged_message *staged,
                           bool has_op) {
  const struct xti_message *message = staged->message;
  const struct xti_segment *end = message->segments + message->num_segments;
  int64_t weighted = 0;
  for (const struct xti_segment *segment = message->segments; segment < end; segment++)
    if (is_weighted(segment)) weighted += segment->pattern->size;
  /* MPI can receive a whole message into the staging buffer, which saves a copy of that part. */
  if ((has_op || weighted >= message->size - weighted) && count_operand_segments(message) == 0)
    return 0;

  struct xti_message *direct = &staged->direct[has_op];
  direct->segments = xti_alloc(message->num_segments, sizeof *direct->segments);
  if (!direct->segments) return XT_ERR_MEMORY;
  for (const struct xti_segment *segment = message->segments; segment < end; segment++) {
    int array = segment->array;
    struct xti_pattern *pattern;
    if (segment->weight.product) {
      array = weighing->num_arrays;
      pattern = xti_pattern_shift(xti_pattern_retain(segment->pattern),
                                  weighing->products[segment->weight.product - 1].operands);
    } else if (has_op || is_weighted(segment)) {
      while (segment + 1 < end && is_weighted(segment + 1) && !segment[1].weight.product) segment++;
      array = weighing->num_arrays;
      pattern = xti_pattern_run(staged->offset + direct->size, segment->end - direct->size);
    } else {
      pattern = xti_pattern_retain(segment->pattern);
    }
    const struct xti_weight weight = {.converts =
                                          array == segment->array && segment->weight.converts};
    if (xti_message_append(direct, array, weight, pattern)) return xti_status();
  }
  return xti_message_measure(direct);
}

static int by_sum_then_offset(const void *a, const void *b) {
  const struct term *x = a, *y = b;
  if (x->sum != y->sum) return x->sum < y->sum ? -1 : 1;
  return (x->offset > y->offset) - (x->offset < y->offset);
}

/* Offsets rise in the order in which segments are applied, so they tell which term is the last. */
static int pair_terms(struct xti_weighing *weighing, int64_t num_segments) {
  struct term *terms = xti_alloc(num_segments, sizeof *terms);
  if (!terms) return XT_ERR_MEMORY;
  int64_t count = 0;
  for (int i = 0; i < weighing->count; i++) {
    struct staged_message *staged = &weighing->messages[i];
    for (int s = 0; staged->first_terms && s < staged->message->num_segments; s++) {
      const struct xti_segment *segment = &staged->message->segments[s];
      staged->first_terms[s] = segment->weight.sum ? FIRST_TERM : NO_SUM;
      if (segment->weight.sum)
        terms[count++] =
            (struct term){segment->weight.sum, offset_of(staged, segment), &staged->first_terms[s]};
    }
  }
  qsort(terms, (size_t)count, sizeof *terms, by_sum_then_offset);
  for (int64_t i = 1; i < count; i++)
    if (terms[i].sum == terms[i - 1].sum) *terms[i].first_term = terms[i - 1].offset;
  free(terms);
  return 0;
}

static int prepare_weights(struct xti_weighing *weighing) {
  int64_t num_segments = 0;
  for (int i = 0; i < weighing->count; i++) {
    struct staged_message *staged = &weighing->messages[i];
    if (!staged->message->has_weights) continue;
    num_segments += staged->message->num_segments;
    staged->first_terms = xti_alloc(staged->message->num_segments, sizeof *staged->first_terms);
    if (!staged->first_terms || describe_direct(weighing, staged, false) ||
        describe_direct(weighing, staged, true))
      return xti_status();
  }
  return pair_terms(weighing, num_segments);
}

static int prepare_products(struct xti_weighing *weighing) {
  if (weighing->whole_size > INT64_MAX / 8)
    return xti_fail(XT_ERR_RANGE, "describes a remap whose values overflow a byte offset");
  for (int i = 0; i < weighing->num_products; i++)
    if (!xti_plan_of(weighing->products[i].places)) return xti_status();
  for (int has_op = 0; has_op < 2; has_op++)
    weighing->work_sizes[has_op] =
        xti_products_work_size(weighing->products, weighing->num_products, has_op);
  return 0;
}

struct xti_weighing *xti_weighing_new(struct xti_message *const *messages, int count,
                                      int num_arrays, struct xti_product *products,
                                      int num_products) {
  bool is_needed = num_products > 0;
  for (int i = 0; i < count; i++)
    is_needed |= messages[i]->has_weights || !messages[i]->combines_in_chunks;
  if (!is_needed) return NULL;
  struct xti_weighing *weighing =
      xti_alloc_zeroed(1, sizeof *weighing + (size_t)count * sizeof *weighing->messages);
  if (!weighing) return NULL;
  weighing->count = count;
  weighing->num_arrays = num_arrays;
  for (int i = 0; i < count; i++) weighing->messages[i].message = messages[i];
  weighing->products = products;
  weighing->num_products = num_products;
  weighing->weighted_size =
      place_messages(weighing, true, xti_products_place(products, num_products));
  weighing->whole_size = place_messages(weighing, false, weighing->weighted_size);
  if (num_products > 0) prepare_products(weighing);
  if (!xti_status() && weighing->weighted_size > 0) prepare_weights(weighing);
  if (!xti_status()) return weighing;
  xti_weighing_free(weighing);
  return NULL;
}

void xti_weighing_free(struct xti_weighing *weighing) {
  for (int i = 0; weighing && i < weighing->count; i++) {
    free(weighing->messages[i].first_terms);
    xti_message_clear(&weighing->messages[i].direct[0]);
    xti_message_clear(&weighing->messages[i].direct[1]);
  }
  free(weighing);
}

static int64_t work_offset(const struct xti_weighing *weighing, Xt_op op) {
  return op ? weighing->whole_size : weighing->weighted_size;
}

int64_t xti_weighing_buffer_size(const struct xti_weighing *weighing, Xt_op op) {
  return work_offset(weighing, op) + weighing->work_sizes[op != NULL];
}

static bool goes_direct(const struct staged_message *staged, Xt_op op) {
  return !op && staged->direct[0].num_segments > 0;
}

struct xti_view xti_weighing_view(struct xti_weighing *weighing, int index, char *const *bases,
                                  Xt_op op) {
  struct staged_message *staged = &weighing->messages[index];
  struct xti_message *direct = &staged->direct[op != NULL];
  if (direct->num_segments == 0)
    return (struct xti_view){.message = staged->message,
                             .bases = bases,
                             .flat = bases[weighing->num_arrays] + staged->offset};
  direct->arrangement = staged->message->arrangement;
  return (struct xti_view){.message = direct, .bases = bases};
}

/* Weighs a segment where it is staged. Says whether that gave its places' values; a sum has them
 * only with its last term. The terms of a mean are not halved one by one, which would round twice.
 */
static bool weigh(const struct staged_message *staged, int index, char *buffer,
                  bool earlier_arrived) {
  const struct xti_segment *segment = &staged->message->segments[index];
  const struct xti_scale_kernels *kernels = xti_scale_kernels_for(segment->weight.number);
  const int64_t size = segment->pattern->size, first_term = staged->first_terms[index];
  char *values = buffer + offset_of(staged, segment);
  if (segment->weight.factor < 0) kernels->negate(values, size);
  if (segment->weight.factor == -1) return true;
  if (first_term == FIRST_TERM || (first_term != NO_SUM && !earlier_arrived)) return false;

  const uint64_t flushing = xti_fp_keep_subnormals();
  if (first_term == NO_SUM)
    kernels->halve(values, size);
  else
    kernels->average(values, buffer + first_term, size);
  xti_fp_restore_flushing(flushing);
  return true;
}

static int store(const struct xti_segment *segment, struct xti_cursor *target, const char *values,
                 Xt_op op) {
  const int64_t size = xti_segment_size(segment);
  if (op)
    return segment->weight.converts ? xti_combine_floats(op, target, values, size)
                                    : xti_combine(op, target, values, size);
  if (segment->weight.converts)
    xti_unpack_floats(target, values, size);
  else
    xti_unpack(target, values, size, false);
  return 0;
}

int xti_weighing_apply(const struct xti_weighing *weighing, int index, char *const *bases, Xt_op op,
                       bool earlier_arrived) {
  const struct staged_message *staged = &weighing->messages[index];
  char *buffer = bases[weighing->num_arrays];
  for (int s = 0; s < staged->message->num_segments; s++) {
    const struct xti_segment *segment = &staged->message->segments[s];
    if (segment->weight.product) continue;
    if (is_weighted(segment) ? !weigh(staged, s, buffer, earlier_arrived) : goes_direct(staged, op))
      continue;
    struct xti_cursor target = {.base = bases[segment->array], .pattern = segment->pattern};
    char *values = buffer + offset_of(staged, segment);
    if (store(segment, &target, values, op)) return xti_status();
  }
  return 0;
}

int xti_weighing_multiply(const struct xti_weighing *weighing, char *const *bases, Xt_op op) {
  char *buffer = bases[weighing->num_arrays];
  return xti_products_run(weighing->products, weighing->num_products, bases, buffer,
                          buffer + work_offset(weighing, op), op);
}
