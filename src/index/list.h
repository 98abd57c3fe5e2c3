/* The object behind Xt_idxlist. A list is stored as a vector, as stripes or as a section; the other
 * constructors lower to these. Stripes and sections are both read as a sequence of rows. */
#ifndef XTI_INDEX_LIST_H
#define XTI_INDEX_LIST_H

#include <crosstide/idxlist.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/error.h"

enum xti_list_kind { XTI_VECTOR, XTI_STRIPES, XTI_SECTION };

struct Xt_idxlist_ {
  Xt_uid uid;
  struct xti_list *list;
};

/* Copies share one of these. Only its reference count and its caches ever change. */
struct xti_list {
  enum xti_list_kind kind;
  int count;
  Xt_int min, max;
  _Atomic int64_t references;
  struct Xt_idxlist_ first_handle; /* saves an allocation; copies have their own */

  int num_rows;
  struct Xt_stripe *stripes; /* none is empty, and a lone index has stride 1 */
  int *stripe_positions;     /* where each stripe starts, and `count` */
  bool ascends;              /* of stripes: each index is greater than the one before it */
  struct xti_subarray *box;  /* of a section */

  _Atomic(void *) flat;        /* Xt_int[count]: a vector's storage, a cache for the others */
  _Atomic(void *) index_table; /* a cache for xti_lookup_of_indices */
  _Atomic(void *) row_table;   /* a cache for xti_lookup_of_stripes */
  _Atomic int64_t scan_work;   /* stripes visited so far for lack of an index table */
};

extern const struct xti_list xti_blank_list; /* all zero */

/* Each constructor makes its list with a fresh `xti_list`, whose arrays it takes over even if it
 * fails. A count of 0 gives the empty list. */
Xt_idxlist xti_list_new(const struct xti_list *contents);
Xt_idxlist xti_vector_adopt(Xt_int *indices, int count);
/* `indices` need not be aligned. */
Xt_idxlist xti_vector_copy(const void *indices, int count);

/* Puts `made` in an empty cache, or frees it if another thread was first. Gives the cache's value,
 * or NULL if `made` is. */
void *xti_cache_publish(_Atomic(void *) *cache, void *made);

int xti_check_length(int64_t count);

static inline int xti_check_list(Xt_idxlist idxlist) {
  return xti_check_pointer(idxlist, "the index list");
}

/* The distance between two indices may pass XT_INT_MAX, so these calculate without a sign. */
static inline uint64_t xti_distance(Xt_int low, Xt_int high) {
  return (uint64_t)high - (uint64_t)low;
}

static inline uint64_t xti_magnitude(Xt_int value) {
  return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static inline Xt_int xti_advance(Xt_int index, uint64_t distance) {
  return (Xt_int)((uint64_t)index + distance);
}

static inline Xt_int xti_stripe_index(struct Xt_stripe stripe, int64_t steps) {
  return xti_advance(stripe.start, (uint64_t)stripe.stride * (uint64_t)steps);
}

/* Reading by position. */
struct Xt_stripe xti_list_row(const struct xti_list *list, int row);
void xti_stripe_expand(struct Xt_stripe stripe, Xt_int *indices);
void xti_list_expand(const struct xti_list *list, Xt_int *indices);

#endif
