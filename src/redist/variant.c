#include "redist/variant.h"

#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "pattern/restride.h"
#include "redist/derive.h"

enum { MAX_VARIANTS = 32 };

/* Kept with the most recently used first. */
struct xti_variant {
  struct xti_variant *next;
  int num_fields, num_levels, level_order;
  int64_t level_strides[2];
  struct xti_schedule *whole;   /* for contiguous arrays */
  struct xti_schedule *strided; /* for `shapes`, or NULL */
  struct Xt_shape *shapes[2];   /* NULL where all arrays of a side are contiguous */
};

static void free_variant(struct xti_variant *variant) {
  xti_schedule_release(variant->whole);
  xti_schedule_release(variant->strided);
  free(variant->shapes[XTI_OUT]);
  free(variant->shapes[XTI_IN]);
  free(variant);
}

void xti_variants_free(struct xti_variant *variants) {
  for (struct xti_variant *next; variants; variants = next) {
    next = variants->next;
    free_variant(variants);
  }
}

static const struct Xt_shape *given_shapes(const struct Xt_exchange *call, int direction) {
  return direction == XTI_OUT ? call->src_shapes : call->dst_shapes;
}

static bool same_shapes(const struct Xt_shape *a, const struct Xt_shape *b, int count) {
  if (!a || !b) return a == b;
  for (int i = 0; i < count; i++)
    if (a[i].ndims != b[i].ndims ||
        (a[i].ndims > 0 &&
         (a[i].element_size != b[i].element_size ||
          memcmp(a[i].dims, b[i].dims, (size_t)a[i].ndims * sizeof *a->dims) != 0)))
      return false;
  return true;
}

static bool same_choice(const struct xti_variant *a, const struct xti_variant *b, int num_arrays) {
  return a->num_fields == b->num_fields && a->num_levels == b->num_levels &&
         a->level_order == b->level_order && a->level_strides[0] == b->level_strides[0] &&
         a->level_strides[1] == b->level_strides[1] &&
         same_shapes(a->shapes[0], b->shapes[0], num_arrays) &&
         same_shapes(a->shapes[1], b->shapes[1], num_arrays);
}

static struct xti_pattern *add_levels(const struct xti_pattern *pattern,
                                      enum xti_direction direction, int array, const void *data) {
  (void)array;
  const struct xti_variant *variant = data;
  if (variant->level_order == XT_LEVELS_FASTEST)
    return xti_pattern_deepen(xti_pattern_retain(pattern), variant->num_levels);
  return xti_pattern_loop(variant->num_levels, variant->level_strides[direction],
                          xti_pattern_retain(pattern));
}

static struct xti_pattern *add_strides(const struct xti_pattern *pattern,
                                       enum xti_direction direction, int array, const void *data) {
  const struct Xt_shape *shapes = ((const struct xti_variant *)data)->shapes[direction];
  if (!shapes || !xti_shape_is_strided(&shapes[array])) return xti_pattern_retain(pattern);
  return xti_pattern_restride(pattern, &shapes[array]);
}

static struct xti_schedule *derive(const struct xti_schedule *from, int copies,
                                   struct xti_derivation derivation) {
  const struct xti_schedule **members = xti_alloc(copies, sizeof *members);
  if (!members) return NULL;
  for (int i = 0; i < copies; i++) members[i] = from;
  derivation.num_members = copies;
  derivation.members = members;
  struct xti_schedule *schedule = xti_schedule_derive(&derivation);
  free(members);
  if (!xti_status() && !xti_schedule_seal(schedule)) return schedule;
  xti_schedule_release(schedule);
  return NULL;
}

static int keep_shapes(struct xti_variant *variant, const struct xti_variant *choice, int count) {
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    const struct Xt_shape *shapes = choice->shapes[direction];
    if (shapes && !(variant->shapes[direction] = xti_duplicate(shapes, count, sizeof *shapes)))
      return xti_status();
  }
  return 0;
}

/* Where the sizes agree, the bytes have the same order if this number does. */
static int arrangement_of(const struct xti_variant *choice) {
  if (choice->level_order == XT_LEVELS_FASTEST) return 2 + (choice->num_fields - 1) % INT16_MAX;
  return choice->num_fields > 1 || choice->num_levels > 1;
}

static void set_arrangement(struct xti_schedule *schedule, int arrangement) {
  for (int direction = XTI_OUT; schedule && direction <= XTI_IN; direction++)
    for (int i = 0; i < schedule->count[direction]; i++)
      schedule->routes[direction][i].message.arrangement = arrangement;
}

static struct xti_variant *make_variant(Xt_redist redist, const struct xti_variant *choice,
                                        const struct Xt_exchange *call, const bool runs[2]) {
  if (choice->num_levels > 1 && choice->level_order == XT_LEVELS_SLOWEST &&
      redist->unlike_peer >= 0) {
    xti_record(XT_ERR_MISMATCH, "asks for levels, but rank %d holds its data in other arrays",
               redist->unlike_peer);
    return NULL;
  }
  struct xti_variant *variant = xti_duplicate(choice, 1, sizeof *choice);
  if (!variant) return NULL;
  variant->shapes[XTI_OUT] = variant->shapes[XTI_IN] = NULL;
  const enum xti_rewrite_kind kind =
      variant->level_order == XT_LEVELS_FASTEST ? XTI_DEEPENS : XTI_COPIES_WHOLE;
  struct xti_schedule *levels =
      derive(redist->schedule, 1,
             (struct xti_derivation){.rewrite = add_levels, .data = variant, .kind = kind});
  if (levels) variant->whole = derive(levels, variant->num_fields, (struct xti_derivation){0});
  xti_schedule_release(levels);
  if (variant->whole && (choice->shapes[XTI_OUT] || choice->shapes[XTI_IN]) &&
      !keep_shapes(variant, choice, call->num_arrays) &&
      !xti_check_array_sizes(variant->whole, call, runs))
    variant->strided =
        derive(variant->whole, 1, (struct xti_derivation){.rewrite = add_strides, .data = variant});
  set_arrangement(variant->strided ? variant->strided : variant->whole, arrangement_of(choice));
  if (!xti_status()) return variant;
  free_variant(variant);
  return NULL;
}

static struct xti_variant *find_or_make(Xt_redist redist, const struct xti_variant *choice,
                                        const struct Xt_exchange *call, const bool runs[2]) {
  struct xti_variant **slot = &redist->variants, *variant;
  for (int seen = 1; *slot && !same_choice(*slot, choice, call->num_arrays); seen++)
    if (seen < MAX_VARIANTS) {
      slot = &(*slot)->next;
    } else {
      xti_variants_free(*slot);
      *slot = NULL;
    }
  if ((variant = *slot))
    *slot = variant->next;
  else if (!(variant = make_variant(redist, choice, call, runs)))
    return NULL;
  variant->next = redist->variants;
  return redist->variants = variant;
}

struct xti_schedule *xti_variant_for(Xt_redist redist, const struct Xt_exchange *call,
                                     const bool runs[2]) {
  if (xti_arrays_are_plain(redist->schedule, call)) return redist->schedule;
  if (xti_check_arrays(redist->schedule, call, runs)) return NULL;
  struct xti_variant choice = {.num_fields = call->num_fields ? call->num_fields : 1,
                               .num_levels = call->num_levels ? call->num_levels : 1};
  if (choice.num_levels > 1 && (choice.level_order = call->level_order) == XT_LEVELS_SLOWEST) {
    choice.level_strides[XTI_OUT] = call->src_level_stride;
    choice.level_strides[XTI_IN] = call->dst_level_stride;
  }
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    const struct Xt_shape *shapes = runs[direction] ? given_shapes(call, direction) : NULL;
    for (int a = 0; shapes && a < call->num_arrays; a++)
      if (xti_shape_is_strided(&shapes[a])) choice.shapes[direction] = (struct Xt_shape *)shapes;
  }
  if (choice.num_fields == 1 && choice.num_levels == 1 && !choice.shapes[0] && !choice.shapes[1])
    return xti_check_array_sizes(redist->schedule, call, runs) ? NULL : redist->schedule;
  const struct xti_variant *variant = find_or_make(redist, &choice, call, runs);
  if (!variant || xti_check_array_sizes(variant->whole, call, runs)) return NULL;
  return variant->strided ? variant->strided : variant->whole;
}
