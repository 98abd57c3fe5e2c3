/* A segment, a fill or a product becomes one task. Under an operator, a segment that mixes kinds of
 * number becomes one for each stretch. The first term of a mean and the operands of a product need
 * none, as the task that uses them reads them from the buffer. */
#include "device/tasks.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "pattern/element.h"

/* A segment, and where it lies in the buffer. */
struct arrival {
  const struct xti_segment *segment;
  int64_t offset;
};

struct lister {
  const struct xti_gpu_work *work;
  struct xti_tables *tables;
  struct xti_task_list *list;
  struct arrival *arrivals; /* of all messages, in order */
  int64_t num_arrivals;
  struct xti_hash_table first_terms; /* by the number of their sum */
};

/* Completes a task, which has its kind, its array and its values. With a size of 0 it takes the
 * whole pattern. */
static void add_task(struct lister *lister, struct xti_task task,
                     const struct xti_pattern *pattern) {
  struct xti_task_list *list = lister->list;
  const struct xti_plan *plan = xti_status() ? NULL : xti_plan_of(pattern);
  if (!plan || xti_reserve(&list->tasks, &list->task_capacity, list->count + 1, sizeof task) ||
      xti_reserve(&list->patterns, &list->pattern_capacity, list->count + 1,
                  sizeof *list->patterns))
    return;
  task.steps = xti_tables_share_steps(lister->tables, plan);
  task.num_steps = plan->num_steps;
  task.num_outer = plan->num_outer;
  if (task.size == 0) task.size = pattern->size;
  if (xti_task_copies(&task)) {
    const int64_t multiples = xti_pattern_common_divisor(pattern) | pattern->low | task.offset;
    task.unit = xti_widest_word((uint64_t)multiples);
    list->widest_copy = (int)xti_max(list->widest_copy, task.unit);
  }
  task.first_tile = list->num_tiles;
  list->num_tiles += xti_ceil_div(task.size, xti_tile_size(&task));
  list->computes |= !xti_task_copies(&task);
  list->tasks[list->count] = task;
  list->patterns[list->count++] = pattern;
}

/* Those that a GPU lacks have a size of 0. */
static const struct {
  enum xti_number_family family;
  int size, parts;
} numbers[XTI_NUM_NUMBERS] = {
    [XTI_INT8] = {XTI_SIGNED, 1, 1},        [XTI_INT16] = {XTI_SIGNED, 2, 1},
    [XTI_INT32] = {XTI_SIGNED, 4, 1},       [XTI_INT64] = {XTI_SIGNED, 8, 1},
    [XTI_UINT8] = {XTI_UNSIGNED, 1, 1},     [XTI_UINT16] = {XTI_UNSIGNED, 2, 1},
    [XTI_UINT32] = {XTI_UNSIGNED, 4, 1},    [XTI_UINT64] = {XTI_UNSIGNED, 8, 1},
    [XTI_FLOAT] = {XTI_REAL, 4, 1},         [XTI_DOUBLE] = {XTI_REAL, 8, 1},
    [XTI_COMPLEX_FLOAT] = {XTI_REAL, 4, 2}, [XTI_COMPLEX_DOUBLE] = {XTI_REAL, 8, 2}};

bool xti_kernels_know_numbers(const struct xti_pattern *pattern) {
  if (pattern->size == 0) return true;
  if (pattern->element) return numbers[xti_number_of(pattern->element->scalar)].size > 0;
  if (pattern->child) return xti_kernels_know_numbers(pattern->child);
  for (int64_t i = 0; i < pattern->count; i++)
    if (!xti_kernels_know_numbers(pattern->parts[i].pattern)) return false;
  return true;
}

static void set_number(struct xti_task *task, enum xti_number number) {
  task->family = numbers[number].family;
  task->number_size = numbers[number].size;
  task->unit = numbers[number].size * numbers[number].parts;
}

/* Segments. */

static void add_packing(struct lister *lister, const struct xti_segment *segment, int buffer,
                        int64_t offset) {
  const struct xti_task task = {.kind =
                                    segment->weight.converts ? XTI_TASK_PACK_FLOATS : XTI_TASK_PACK,
                                .array = segment->array,
                                .unit = sizeof(double),
                                .buffer = buffer,
                                .offset = offset};
  add_task(lister, task, segment->pattern);
}

/* Gives false for the first term of a mean. The terms of a mean are not halved one by one. */
static bool set_weight(struct lister *lister, struct xti_task *task,
                       const struct arrival *arrival) {
  const struct xti_weight weight = arrival->segment->weight;
  task->negates = weight.factor < 0;
  task->halves = weight.factor != -1;
  if (!weight.sum) return true;
  const struct arrival *first = xti_hash_table_get(&lister->first_terms, weight.sum, 0);
  if (!first) {
    xti_hash_table_set(&lister->first_terms, weight.sum, 0, arrival);
    return false;
  }
  task->has_other = true;
  task->negates_other = first->segment->weight.factor < 0;
  task->other_offset = first->offset;
  return true;
}

static void add_stretches(struct lister *lister, struct xti_task task,
                          const struct xti_pattern *pattern) {
  for (; task.begin < pattern->size && !xti_status(); task.begin += task.size) {
    task.size = pattern->size - task.begin;
    const struct xti_pattern *uniform = xti_pattern_uniform_at(pattern, task.begin, &task.size);
    set_number(&task, xti_number_of(uniform->element->scalar));
    add_task(lister, task, pattern);
    task.offset += task.kind == XTI_TASK_UNPACK_FLOATS ? task.size / 2 : task.size;
  }
}

static void add_unpacking(struct lister *lister, const struct arrival *arrival) {
  const struct xti_segment *segment = arrival->segment;
  const struct xti_weight weight = segment->weight;
  struct xti_task task = {.kind = weight.converts ? XTI_TASK_UNPACK_FLOATS : XTI_TASK_WEIGH,
                          .array = segment->array,
                          .offset = arrival->offset};
  if (weight.product) return;
  if (xti_is_weighted(weight)) {
    set_number(&task, weight.number);
    if (set_weight(lister, &task, arrival)) add_task(lister, task, segment->pattern);
  } else if (lister->work->kind != XTI_STORES) {
    add_stretches(lister, task, segment->pattern);
  } else {
    if (!weight.converts) task.kind = XTI_TASK_UNPACK;
    set_number(&task, XTI_DOUBLE);
    add_task(lister, task, segment->pattern);
  }
}

/* A message to this rank is packed into a buffer of its own choice. */
static void add_messages(struct lister *lister, const struct xti_span *places) {
  const struct xti_gpu_work *work = lister->work;
  for (int i = 0; i < work->num_messages; i++)
    for (int s = 0; s < work->messages[i]->num_segments && !xti_status(); s++) {
      const struct xti_segment *segment = &work->messages[i]->segments[s];
      const int64_t start = segment->end - xti_segment_size(segment);
      struct arrival *arrival = &lister->arrivals[lister->num_arrivals++];
      *arrival = (struct arrival){segment, places[i].start + start};
      if (work->kind != XTI_PACKS)
        add_unpacking(lister, arrival);
      else if (i == work->own_message)
        add_packing(lister, segment, XTI_OWN_MESSAGE, start);
      else
        add_packing(lister, segment, XTI_MESSAGES, arrival->offset);
    }
}

/* Its element is stored in words, as if they were integers. */
static void add_fill(struct lister *lister, const struct xti_fill *fill) {
  const int word = (int)xti_gcd(xti_gcd(xti_pattern_common_divisor(fill->places), fill->value_size),
                                sizeof(uint64_t));
  const struct xti_task task = {.kind = XTI_TASK_FILL,
                                .array = fill->array,
                                .fill =
                                    xti_tables_add(lister->tables, fill->value, fill->value_size),
                                .fill_size = fill->value_size,
                                .unit = word,
                                .number_size = word};
  add_task(lister, task, fill->places);
}

/* Products. */

static int by_product_then_column(const void *left, const void *right) {
  const struct xti_segment *a = ((const struct arrival *)left)->segment;
  const struct xti_segment *b = ((const struct arrival *)right)->segment;
  if (a->weight.product != b->weight.product) return a->weight.product < b->weight.product ? -1 : 1;
  return (a->pattern->low > b->pattern->low) - (a->pattern->low < b->pattern->low);
}

/* Each segment is one range of columns, in one copy after another. */
static struct xti_operand_range range_of(const struct xti_product *product,
                                         const struct arrival *arrival) {
  const struct xti_pattern *places = arrival->segment->pattern;
  const int64_t column_size = (int64_t)product->matrix->tables.src_size * product->depth;
  return (struct xti_operand_range){places->low / column_size, arrival->offset,
                                    places->size / xti_product_copies(product)};
}

static void add_product(struct lister *lister, const struct xti_product *product,
                        const struct xti_operand_range *ranges, int num_ranges) {
  const struct xti_matrix *matrix = &product->matrix->tables;
  if (product->places->size == 0) return;
  struct xti_task task = {.kind = XTI_TASK_MULTIPLY,
                          .array = product->array,
                          .product = {.matrix = xti_tables_share_matrix(lister->tables, matrix),
                                      .rows = xti_tables_share_rows(lister->tables, matrix),
                                      .ranges = ranges,
                                      .num_ranges = num_ranges,
                                      .output = product->output,
                                      .depth = product->depth}};
  set_number(&task, matrix->dst_size == sizeof(float) ? XTI_FLOAT : XTI_DOUBLE);
  add_task(lister, task, product->places);
}

/* A matrix's further outputs share the operands of its first. */
static void add_products(struct lister *lister) {
  const struct xti_gpu_work *work = lister->work;
  struct xti_operand_range *ranges = xti_alloc(lister->num_arrivals, sizeof *ranges);
  if (!ranges) return;
  qsort(lister->arrivals, (size_t)lister->num_arrivals, sizeof *lister->arrivals,
        by_product_then_column);
  const struct arrival *next = lister->arrivals;
  const struct arrival *end = next + lister->num_arrivals;
  const struct xti_operand_range *copied = NULL;
  for (int p = 0, count = 0; p < work->num_products; p++) {
    const struct xti_product *product = &work->products[p];
    if (product->output == 0) {
      for (count = 0; next < end && next->segment->weight.product <= p + 1; next++)
        if (next->segment->weight.product == p + 1) ranges[count++] = range_of(product, next);
      copied = xti_tables_add(lister->tables, ranges, count * (int64_t)sizeof *ranges);
    }
    add_product(lister, product, copied, count);
  }
  free(ranges);
}

int xti_list_tasks(const struct xti_gpu_work *work, const struct xti_span *places,
                   struct xti_tables *tables, struct xti_task_list *list) {
  int64_t num_segments = 0;
  for (int i = 0; i < work->num_messages; i++) num_segments += work->messages[i]->num_segments;
  struct lister lister = {work, tables, list,
                          .arrivals = xti_alloc(num_segments, sizeof *lister.arrivals)};
  if (!lister.arrivals) return XT_ERR_MEMORY;
  add_messages(&lister, places);
  for (int64_t i = 0; work->kind == XTI_STORES && i < work->fills->count; i++)
    add_fill(&lister, &work->fills->list[i]);
  if (work->kind != XTI_PACKS && work->num_products > 0 && !xti_status()) add_products(&lister);
  free(lister.first_terms.entries);
  free(lister.arrivals);
  return xti_status();
}
