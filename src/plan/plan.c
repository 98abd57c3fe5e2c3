/* Makes the plan of a pattern, when a message that has the pattern is first measured.
 *
 * Working outwards from the runs, the two innermost loops or lists become the runs and the rows of
 * a kernel call, and any further ones become loop steps. That alone can be very slow: a Z-order
 * curve is a deep nest of loops of two, and would take a call for every four runs. So at each node
 * the estimated cost of those steps is compared with that of a table that lists the node's runs,
 * and the cheaper is kept. A loop needs a table for only a few of its repetitions.
 *
 * The time and the memory are linear in the nodes of the pattern, with a bounded table for each.
 * The pattern's own tables are used where they lie. */
#include "plan/plan.h"

#include <limits.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"

/* Costs, in fifths of what one listed run takes. They were measured on one machine, and need be
 * only roughly right. */
enum {
  CALL_COST = 240,
  LOOP_COST = 120, /* for each call, and each loop step around it */
  ROW_COST = 12,
  FUSED_ROW_COST = 3, /* in the kernels for pairs of runs and for transposes */
  STRIDED_RUN_COST = 4,
  LISTED_RUN_COST = 5,
  UNEVEN_RUN_COST = 24,
  ENTRY_COST = 2,     /* to fetch an entry of a new table, which then serves all its repetitions */
  BYTES_PER_COST = 8, /* moving the data, however it is addressed */
  MIN_GAIN = 16       /* a table must save one part in so many */
};

enum {
  ROW_ENTRIES = 256,     /* a row of so many runs makes ROW_COST negligible */
  MAX_ENTRIES = 4096,    /* a table stays in the first-level cache... */
  ENTRIES_PER_NODE = 16, /* ...unless it is smaller than the nodes that it stands for */
  FEW_STEPS = 16,
  BATCH = 128
};

static const int64_t MAX_COST = INT64_C(1) << 56;

static int64_t times(int64_t count, int64_t cost) {
  bool overflow = false;
  const int64_t product = xti_mul(count, cost, &overflow);
  return overflow ? MAX_COST : xti_min(product, MAX_COST);
}

/* What is known about a node once it has its steps. */
struct estimate {
  int64_t cost, calls; /* of running them once */
  int64_t nodes, runs;
  int64_t common_length; /* the greatest common divisor of the lengths of the runs */
};

/* A step whose table, if it needs a new one, is still to be written. */
struct draft {
  struct xti_step step;
  const struct xti_pattern *source; /* the table lists the first `row_size` bytes of this */
};

/* Steps are pushed at the front of `drafts`. Those that become a loop's body move to its back. */
struct planner {
  struct draft *drafts;
  int num_open, first_closed;
};

static void push(struct planner *planner, struct xti_block block, int64_t row_size,
                 const struct xti_pattern *source) {
  planner->drafts[planner->num_open++] =
      (struct draft){.step = {.block = block, .row_size = row_size}, .source = source};
}

static void number_stream(struct draft *drafts, int count) {
  for (int64_t i = 0, begin = 0; i < count; i++) {
    drafts[i].step.begin = begin;
    begin += drafts[i].step.row_size * drafts[i].step.block.rows;
  }
}

static int64_t call_cost(const struct xti_block *block) {
  const bool strided = !block->list && !block->row_list;
  const bool fused = strided && (block->count == 2 || block->row_stride == block->run);
  int64_t run_cost = block->list ? LISTED_RUN_COST : STRIDED_RUN_COST;
  if (block->totals) run_cost = UNEVEN_RUN_COST;
  const int64_t row_cost = (fused ? FUSED_ROW_COST : ROW_COST) + times(block->count, run_cost);
  return CALL_COST + times(block->rows, row_cost);
}

/* Tables. */

/* Stands for a table that is not written yet. */
static const int unwritten[1];

static int64_t table_entries(const struct xti_block *block) {
  return block->totals ? 2 * block->count + 1 : block->count;
}

/* The cheaper table for the runs of a node, as one row that has no place in memory yet: either cut
 * into pieces of one length, or uneven. Operators need whole elements, so only runs of one kind of
 * element are cut. */
static struct xti_block table_row(const struct xti_pattern *node, const struct estimate *estimate) {
  /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every node has a run, and none is empty */
  const int64_t pieces = node->size / estimate->common_length;
  const bool even =
      pieces == estimate->runs ||
      (node->element && times(pieces, LISTED_RUN_COST) <= times(estimate->runs, UNEVEN_RUN_COST));
  return (struct xti_block){.run = even ? estimate->common_length : 0,
                            .count = even ? pieces : estimate->runs,
                            .rows = 1,
                            .list = unwritten,
                            .totals = even ? NULL : unwritten};
}

/* Whether a call with a new table beats the steps that a node has. The node runs `repeats` times.
 */
static bool table_pays(const struct xti_pattern *node, const struct estimate *estimate,
                       const struct xti_block *block, int64_t cost, int64_t repeats) {
  const int64_t entries = table_entries(block);
  if (entries > xti_max(MAX_ENTRIES, ENTRIES_PER_NODE * estimate->nodes)) return false;
  const int64_t gain = estimate->cost - cost - entries * ENTRY_COST / repeats;
  return gain > (estimate->cost + node->size / BYTES_PER_COST) / MIN_GAIN;
}

/* Has the table count from the lowest place of `source`. Fails if ints cannot reach all of that. */
static bool anchor_table(struct xti_block *block, const struct xti_pattern *source) {
  block->offset = source->low;
  block->stride = xti_pattern_common_divisor(source);
  return xti_max(source->high - source->low, source->size) / block->stride <= INT_MAX;
}

static void write_table(struct xti_block *block, const struct draft *draft, int *entries) {
  const struct xti_pattern *source = draft->source;
  const int64_t unit = block->stride;
  const int64_t units_per_piece = block->run / unit;
  int *totals = block->totals ? entries + block->count : NULL;
  block->list = entries;
  block->totals = totals;
  if (totals) *totals = 0;
  struct xti_span spans[BATCH];
  for (int64_t position = 0; position < draft->step.row_size;) {
    const int count = xti_pattern_read_spans(source, &position, draft->step.row_size, spans, BATCH);
    for (const struct xti_span *span = spans; span < spans + count; span++) {
      int64_t start = (span->start - source->low) / unit;
      if (totals) {
        *entries++ = (int)start;
        totals[1] = totals[0] + (int)(span->length / unit);
        totals++;
        continue;
      }
      for (int64_t done = 0; done < span->length; done += block->run) {
        *entries++ = (int)start;
        start += units_per_piece;
      }
    }
  }
}

/* Nodes. Each function pushes the steps for one, without the node's own offset. */

static struct estimate plan_node(struct planner *planner, const struct xti_pattern *node,
                                 int64_t repeats);

static struct estimate plan_runs(struct planner *planner, const struct xti_pattern *node) {
  struct xti_block block = {.run = node->size, .count = 1, .rows = 1};
  int64_t common_length = node->size;
  if (node->kind == XTI_RUNS) {
    block = (struct xti_block){.count = node->count,
                               .stride = node->stride,
                               .rows = 1,
                               .list = node->table->values,
                               .totals = xti_runs_totals(node)};
    for (int64_t i = 0; i < node->count && common_length != node->stride; i++)
      common_length = xti_gcd(xti_block_run_length(&block, i), common_length);
  }
  push(planner, block, node->size, NULL);
  return (struct estimate){call_cost(&block), 1, 1, block.count, common_length};
}

static struct estimate plan_sequence(struct planner *planner, const struct xti_pattern *node,
                                     int64_t repeats) {
  const struct planner before = *planner;
  struct estimate estimate = {.nodes = 1};
  for (int64_t i = 0; i < node->count; i++) {
    const struct estimate part = plan_node(planner, node->parts[i].pattern, repeats);
    estimate.cost = xti_min(estimate.cost + part.cost, MAX_COST);
    estimate.calls += part.calls;
    estimate.nodes += part.nodes;
    estimate.runs += part.runs;
    estimate.common_length = xti_gcd(estimate.common_length, part.common_length);
  }
  struct xti_block table = table_row(node, &estimate);
  const int64_t cost = call_cost(&table);
  if (!table_pays(node, &estimate, &table, cost, repeats) || !anchor_table(&table, node))
    return estimate;
  *planner = before;
  table.offset -= node->offset;
  push(planner, table, node->size, node);
  estimate.cost = cost;
  estimate.calls = 1;
  return estimate;
}

static void set_rows(struct xti_block *block, const struct xti_pattern *node) {
  block->rows = node->count;
  block->row_stride = node->stride;
  block->row_list = node->table ? node->table->values : NULL;
}

/* Makes a loop or a list part of its child's one kernel call, if that has room for it. */
static bool absorb(struct xti_step *step, const struct xti_pattern *node) {
  struct xti_block *block = &step->block;
  if (block->rows > 1) return false;
  if (block->list || block->count > 1) {
    set_rows(block, node);
    return true;
  }
  block->count = node->count;
  block->stride = node->stride;
  block->list = node->table ? node->table->values : NULL;
  step->row_size = node->size;
  return true;
}

/* Makes the open steps from `first` on the body of a new loop step. */
static void enclose(struct planner *planner, int first, const struct xti_pattern *node) {
  const int count = planner->num_open - first;
  number_stream(planner->drafts + first, count);
  while (planner->num_open > first)
    planner->drafts[--planner->first_closed] = planner->drafts[--planner->num_open];
  struct xti_block loop = {0};
  set_rows(&loop, node);
  push(planner, loop, node->child->size, NULL);
  planner->drafts[first].step.body_first = planner->first_closed;
  planner->drafts[first].step.body_count = count;
}

/* Replaces the steps of a loop or a list by a call whose row is a table of `group` repetitions, if
 * that pays. What is left of a loop takes a second call. */
static void try_table(struct planner *planner, const struct planner *before,
                      const struct xti_pattern *node, const struct estimate *child,
                      struct estimate *estimate, int64_t repeats) {
  struct xti_block table = table_row(node->child, child);
  const int64_t child_entries = table.count;
  int64_t group = xti_max(1, xti_min(ROW_ENTRIES / child_entries, node->count));
  if (node->kind == XTI_LIST && group < node->count) group = 1;
  const int64_t rest = node->count % group;
  const struct xti_pattern *source = group == 1 ? node->child : node;
  if (group == 1) {
    set_rows(&table, node);
  } else {
    table.count *= group;
    table.rows = node->count / group;
    table.row_stride = table.rows > 1 ? group * node->stride : 0;
  }
  struct xti_block last = table;
  last.count = rest * child_entries;
  last.rows = 1;
  const int64_t cost = call_cost(&table) + (rest ? call_cost(&last) : 0);
  if (!table_pays(node, estimate, &table, cost, repeats) || !anchor_table(&table, source)) return;

  *planner = *before;
  if (source == node) table.offset -= node->offset;
  push(planner, table, group * node->child->size, source);
  last.offset = table.offset + table.rows * group * node->stride;
  last.stride = table.stride;
  if (rest) push(planner, last, rest * node->child->size, source);
  estimate->cost = cost;
  estimate->calls = rest ? 2 : 1;
}

static struct estimate plan_repetitions(struct planner *planner, const struct xti_pattern *node,
                                        int64_t repeats) {
  const struct planner before = *planner;
  const struct estimate child = plan_node(planner, node->child, times(repeats, node->count));
  if (node->is_item) return child;
  struct estimate estimate = child;
  estimate.nodes++;
  estimate.runs *= node->count;
  struct xti_step *first = &planner->drafts[before.num_open].step;
  if (child.calls == 1 && absorb(first, node)) {
    estimate.cost = call_cost(&first->block);
    if (first->block.rows == 1) return estimate; /* no table beats one plain row */
  } else {
    enclose(planner, before.num_open, node);
    estimate.cost = times(node->count, child.cost + times(child.calls, LOOP_COST));
    estimate.calls *= node->count;
  }
  try_table(planner, &before, node, &child, &estimate, repeats);
  return estimate;
}

/* Pushes the steps for a node that runs `repeats` times in the whole pattern. */
static struct estimate plan_node(struct planner *planner, const struct xti_pattern *node,
                                 int64_t repeats) {
  const int first = planner->num_open;
  struct estimate estimate;
  if (node->child)
    estimate = plan_repetitions(planner, node, repeats);
  else if (node->kind == XTI_SEQUENCE)
    estimate = plan_sequence(planner, node, repeats);
  else
    estimate = plan_runs(planner, node);
  for (int i = first; i < planner->num_open; i++)
    planner->drafts[i].step.block.offset += node->offset;
  return estimate;
}

/* The whole plan. */

/* A run takes one step, and a loop or a list adds at most one to those of its child. */
static int64_t max_steps(const struct xti_pattern *node) {
  if (node->child) return 1 + max_steps(node->child);
  if (node->kind != XTI_SEQUENCE) return 1;
  int64_t steps = 0;
  for (int64_t i = 0; i < node->count && steps <= INT_MAX; i++)
    steps += max_steps(node->parts[i].pattern);
  return steps;
}

/* Puts the steps and their new tables into one allocation. */
static struct xti_plan *assemble(const struct planner *planner, int capacity) {
  const int gap = planner->first_closed - planner->num_open;
  const int num_steps = capacity - gap;
  int64_t num_entries = 0;
  for (int i = 0; i < num_steps; i++) {
    const struct draft *draft = &planner->drafts[i < planner->num_open ? i : i + gap];
    if (draft->source) num_entries += table_entries(&draft->step.block);
  }
  struct xti_plan *plan =
      xti_alloc((int64_t)sizeof *plan + num_steps * (int64_t)sizeof *plan->steps +
                    num_entries * (int64_t)sizeof(int),
                1);
  if (!plan) return NULL;
  plan->num_steps = num_steps;
  plan->num_outer = planner->num_open;
  int *entries = (int *)(plan->steps + num_steps);
  for (int i = 0; i < num_steps; i++) {
    const struct draft *draft = &planner->drafts[i < planner->num_open ? i : i + gap];
    struct xti_step *step = &plan->steps[i];
    *step = draft->step;
    if (step->body_count) step->body_first -= gap;
    if (!draft->source) continue;
    write_table(&step->block, draft, entries);
    entries += table_entries(&step->block);
  }
  return plan;
}

static struct xti_plan *make_plan(const struct xti_pattern *pattern) {
  const int64_t capacity = max_steps(pattern);
  if (capacity > INT_MAX) {
    xti_record(XT_ERR_RANGE, "describes a message of over 2^31 separate parts");
    return NULL;
  }
  struct draft few[FEW_STEPS];
  struct draft *drafts = capacity <= FEW_STEPS ? few : xti_alloc(capacity, sizeof *drafts);
  if (!drafts) return NULL;
  struct planner planner = {drafts, 0, (int)capacity};
  const struct estimate estimate = plan_node(&planner, pattern, 1);
  number_stream(drafts, planner.num_open);
  struct xti_plan *plan = assemble(&planner, (int)capacity);
  if (drafts != few) free(drafts);
  if (!plan) return NULL;
  plan->size = pattern->size;
  plan->num_runs = estimate.runs;
  plan->whole_lines = (pattern->low | estimate.common_length) % XTI_CACHE_LINE == 0 &&
                      xti_pattern_common_divisor(pattern) % XTI_CACHE_LINE == 0;
  return plan;
}

const struct xti_plan *xti_plan_of(const struct xti_pattern *pattern) {
  struct xti_plan *existing = pattern->plan;
  if (existing) return existing;
  struct xti_plan *made = make_plan(pattern);
  if (!made ||
      atomic_compare_exchange_strong(&((struct xti_pattern *)pattern)->plan, &existing, made))
    return made;
  free(made); /* another thread was first */
  return existing;
}
