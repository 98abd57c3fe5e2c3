/* Lists that are stored as stripes, and turning other lists into stripes. */
#include "index/stripes.h"

#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "index/section.h"

static bool follows(Xt_int index, Xt_int stride, Xt_int next) {
  Xt_int sum;
  return !__builtin_add_overflow(index, stride, &sum) && sum == next;
}

/* Field by field: a wide copy of a struct that was just written stalls the processor. */
static inline void store(struct Xt_stripe *item, struct Xt_stripe stripe) {
  item->start = stripe.start;
  item->stride = stripe.stride;
  item->nstrides = stripe.nstrides;
}

static inline int append(struct xti_stripes *stripes, struct Xt_stripe stripe) {
  if (stripes->count == stripes->capacity &&
      xti_reserve(&stripes->items, &stripes->capacity, stripes->count + 1, sizeof stripe))
    return XT_ERR_MEMORY;
  store(&stripes->items[stripes->count++], stripe);
  return 0;
}

int xti_stripes_add(struct xti_stripes *stripes, struct Xt_stripe stripe) {
  if (stripe.nstrides == 0) return 0;
  if (stripe.nstrides == 1) stripe.stride = 1;
  if (stripes->count == 0) return append(stripes, stripe);
  struct Xt_stripe *last = &stripes->items[stripes->count - 1];
  Xt_int stride = last->nstrides > 1 ? last->stride : stripe.stride;
  if ((stripe.nstrides > 1 && stripe.stride != stride) ||
      !follows(xti_stripe_index(*last, last->nstrides - 1), stride, stripe.start))
    return append(stripes, stripe);
  last->stride = stride;
  last->nstrides += stripe.nstrides;
  return 0;
}

/* The longest stripe at the start of an array. Its last index is left to the next stripe if it
 * starts a run of consecutive indices. */
static inline struct Xt_stripe leading_stripe(const Xt_int *indices, int count) {
  Xt_int stride;
  if (count == 1 || __builtin_sub_overflow(indices[1], indices[0], &stride))
    return (struct Xt_stripe){indices[0], 1, 1};
  int length = 2;
  while (length < count && follows(indices[length - 1], stride, indices[length])) length++;
  if (length < count && stride != -1 && follows(indices[length - 1], 1, indices[length])) length--;
  return (struct Xt_stripe){indices[0], length > 1 ? stride : 1, length};
}

/* A scattered list has a stripe for every two indices. Room for all of them is made at once, as
 * soon as the list looks like that. */
static int add_indices(struct xti_stripes *stripes, const Xt_int *indices, int count) {
  enum { SAMPLE = 64 };
  const int64_t before = stripes->count;
  for (int done = 0; done < count;) {
    const int64_t made = stripes->count - before;
    const int64_t more = made >= SAMPLE && done < 3 * made ? (count - done) / 2 + SAMPLE : 1;
    if (xti_reserve(&stripes->items, &stripes->capacity, stripes->count + more,
                    sizeof *stripes->items))
      return XT_ERR_MEMORY;
    struct Xt_stripe *item = stripes->items + stripes->count;
    for (const struct Xt_stripe *end = stripes->items + stripes->capacity;
         done < count && item < end; item++) {
      const struct Xt_stripe stripe = leading_stripe(indices + done, count - done);
      store(item, stripe);
      done += stripe.nstrides;
    }
    stripes->count = item - stripes->items;
  }
  return 0;
}

int xti_stripes_add_list(struct xti_stripes *stripes, const struct xti_list *list) {
  if (list->kind == XTI_VECTOR) return add_indices(stripes, list->flat, list->count);
  int status = 0;
  for (int row = 0; row < list->num_rows && !status; row++)
    status = xti_stripes_add(stripes, xti_list_row(list, row));
  return status;
}

Xt_idxlist xti_stripes_finish(struct xti_stripes *stripes, int status) {
  int *positions = status ? NULL : xti_alloc(stripes->count + 1, sizeof *positions);
  if (!positions) {
    free(stripes->items);
    return NULL;
  }
  struct xti_list list = {.kind = XTI_STRIPES,
                          .min = XT_INT_MAX,
                          .max = -XT_INT_MAX,
                          .num_rows = (int)stripes->count,
                          .stripes = stripes->items,
                          .stripe_positions = positions,
                          .ascends = true};
  for (int i = 0; i < list.num_rows; i++) {
    struct Xt_stripe stripe = list.stripes[i];
    Xt_int last = xti_stripe_index(stripe, stripe.nstrides - 1);
    list.ascends &= stripe.stride > 0 && (i == 0 || stripe.start > list.max);
    list.min = xti_min(list.min, xti_min(stripe.start, last));
    list.max = xti_max(list.max, xti_max(stripe.start, last));
    positions[i] = list.count;
    list.count += stripe.nstrides;
  }
  positions[list.num_rows] = list.count;
  return xti_list_new(&list);
}

static int check_stripe(struct Xt_stripe stripe, int number) {
  if (stripe.nstrides < 0)
    return xti_fail(XT_ERR_ARGUMENT, "passed a negative nstrides (%d) in stripe %d",
                    stripe.nstrides, number);
  if (stripe.nstrides == 0) return 0;
  uint64_t span, room = stripe.stride < 0 ? xti_distance(-XT_INT_MAX, stripe.start)
                                          : xti_distance(stripe.start, XT_INT_MAX);
  if (stripe.start >= -XT_INT_MAX &&
      !__builtin_mul_overflow(xti_magnitude(stripe.stride), stripe.nstrides - 1, &span) &&
      span <= room)
    return 0;
  return xti_fail(XT_ERR_RANGE,
                  "passed stripe %d (start %" XT_INT_FMT ", stride %" XT_INT_FMT
                  ", nstrides %d), which overflows Xt_int",
                  number, stripe.start, stripe.stride, stripe.nstrides);
}

Xt_idxlist xt_idxstripes_new(const struct Xt_stripe *stripes, int num_stripes) {
  XTI_API;
  if (xti_check_running() || xti_check_array(stripes, num_stripes, "the stripes")) return NULL;
  struct xti_stripes joined = {0};
  int64_t count = 0;
  int status = xti_reserve(&joined.items, &joined.capacity, num_stripes, sizeof *stripes);
  for (int i = 0; i < num_stripes && !status; i++) {
    count += stripes[i].nstrides;
    status = check_stripe(stripes[i], i) || xti_check_length(count) ||
             xti_stripes_add(&joined, stripes[i]);
  }
  return xti_stripes_finish(&joined, status);
}

Xt_idxlist xt_idxvec_from_stripes_new(const struct Xt_stripe *stripes, int num_stripes) {
  XTI_API;
  return xt_idxstripes_new(stripes, num_stripes);
}

Xt_idxlist xt_idxstripes_from_idxlist_new(Xt_idxlist idxlist) {
  XTI_API;
  if (xti_check_running() || xti_check_list(idxlist)) return NULL;
  if (idxlist->list->kind != XTI_VECTOR) return xt_idxlist_copy(idxlist);
  struct xti_stripes stripes = {0};
  return xti_stripes_finish(&stripes, xti_stripes_add_list(&stripes, idxlist->list));
}

/* YAXT's clients expect a section's stripes to hold consecutive indices. */
static int add_rows(struct xti_stripes *stripes, const struct xti_list *list) {
  const struct Xt_stripe first = xti_list_row(list, 0);
  const bool split = list->kind == XTI_SECTION && xti_magnitude(first.stride) != 1;
  const int count = split ? list->count : list->num_rows;
  struct Xt_stripe *items = stripes->items = xti_alloc(count, sizeof *items);
  if (!items) return XT_ERR_MEMORY;
  stripes->count = count;
  if (list->kind == XTI_STRIPES) {
    memcpy(items, list->stripes, (size_t)count * sizeof *items);
    return 0;
  }
  for (int i = 0; i < count; i++)
    items[i] = (struct Xt_stripe){xti_subarray_index(list->box, !split, (unsigned)i),
                                  split ? 1 : first.stride, split ? 1 : first.nstrides};
  return 0;
}

static int check_results(struct Xt_stripe **stripes, int *num_stripes) {
  if (xti_check_pointer(stripes, "stripes") || xti_check_pointer(num_stripes, "num_stripes"))
    return XT_ERR_ARGUMENT;
  *stripes = NULL;
  *num_stripes = 0;
  return 0;
}

static int hand_over(struct xti_stripes *made, int status, struct Xt_stripe **stripes,
                     int *num_stripes) {
  if (status)
    free(made->items);
  else {
    *stripes = made->items;
    *num_stripes = (int)made->count;
  }
  return status;
}

int xt_convert_indices_to_stripes(const Xt_int *indices, int num_indices,
                                  struct Xt_stripe **stripes, int *num_stripes) {
  XTI_API;
  if (check_results(stripes, num_stripes) || xti_check_array(indices, num_indices, "the indices"))
    return XT_ERR_ARGUMENT;
  struct xti_stripes made = {0};
  return hand_over(&made, add_indices(&made, indices, num_indices), stripes, num_stripes);
}

int xt_idxlist_get_index_stripes(Xt_idxlist idxlist, struct Xt_stripe **stripes, int *num_stripes) {
  XTI_API;
  if (check_results(stripes, num_stripes) || xti_check_list(idxlist)) return XT_ERR_ARGUMENT;
  const struct xti_list *list = idxlist->list;
  struct xti_stripes made = {0};
  int status = list->kind == XTI_VECTOR ? xti_stripes_add_list(&made, list) : add_rows(&made, list);
  return hand_over(&made, status, stripes, num_stripes);
}
