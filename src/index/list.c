/* Making, copying, deleting and printing a list, and the queries that need none of its indices. */
#include "index/list.h"

#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "index/section.h"

enum { EMPTY_UID = 1, ITEMS_PRINTED = 8 };

const struct xti_list xti_blank_list = {0};

static struct xti_list no_indices = {.kind = XTI_VECTOR, .min = XT_INT_MAX, .max = -XT_INT_MAX};
static struct Xt_idxlist_ empty = {EMPTY_UID, &no_indices};
static _Atomic Xt_uid last_uid = EMPTY_UID;

/* Most are NULL, and the calls would take as long as making a section does. */
static void free_arrays(const struct xti_list *list) {
  if (list->stripes) free(list->stripes);
  if (list->stripe_positions) free(list->stripe_positions);
  if (list->box) free(list->box);
  if (list->flat) free(list->flat);
  if (list->index_table) free(list->index_table);
  if (list->row_table) free(list->row_table);
}

static Xt_idxlist new_handle(struct xti_list *list) {
  Xt_idxlist handle = xti_alloc(1, sizeof *handle);
  if (!handle) return NULL;
  *handle = (struct Xt_idxlist_){++last_uid, list};
  list->references++;
  return handle;
}

Xt_idxlist xti_list_new(const struct xti_list *contents) {
  struct xti_list *list = contents->count ? xti_alloc(1, sizeof *list) : NULL;
  if (!list) {
    free_arrays(contents);
    return contents->count ? NULL : &empty;
  }
  const Xt_uid uid = ++last_uid;
  memcpy(list, contents, sizeof *list);
  atomic_init(&list->references, 1);
  list->first_handle = (struct Xt_idxlist_){uid, list};
  return &list->first_handle;
}

void *xti_cache_publish(_Atomic(void *) *cache, void *made) {
  void *earlier = NULL;
  if (!made || atomic_compare_exchange_strong(cache, &earlier, made)) return made;
  free(made);
  return earlier;
}

int xti_check_length(int64_t count) {
  if (count <= INT_MAX) return 0;
  return xti_fail(XT_ERR_RANGE, "passed %" PRId64 " indices or more, and a list holds at most %d",
                  count, INT_MAX);
}

Xt_idxlist xt_idxempty_new(void) {
  XTI_API;
  return xti_check_running() ? NULL : &empty;
}

Xt_idxlist xt_idxlist_copy(Xt_idxlist idxlist) {
  XTI_API;
  if (xti_check_running() || xti_check_list(idxlist)) return NULL;
  return idxlist == &empty ? &empty : new_handle(idxlist->list);
}

int xt_idxlist_delete(Xt_idxlist idxlist) {
  if (!idxlist || idxlist == &empty) return 0;
  struct xti_list *list = idxlist->list;
  if (idxlist != &list->first_handle) free(idxlist);
  if (list->references == 1 || --list->references == 0) {
    free_arrays(list);
    free(list);
  }
  return 0;
}

Xt_uid xt_idxlist_get_uid(Xt_idxlist idxlist) {
  XTI_API;
  return xti_check_list(idxlist) ? 0 : idxlist->uid;
}

int xt_idxlist_get_num_indices(Xt_idxlist idxlist) {
  XTI_API;
  return xti_check_list(idxlist) ? -1 : idxlist->list->count;
}

Xt_int xt_idxlist_get_min_index(Xt_idxlist idxlist) {
  XTI_API;
  return xti_check_list(idxlist) ? -1 : idxlist->list->min;
}

Xt_int xt_idxlist_get_max_index(Xt_idxlist idxlist) {
  XTI_API;
  return xti_check_list(idxlist) ? -1 : idxlist->list->max;
}

static void print_vector(const struct xti_list *list, FILE *stream) {
  const Xt_int *indices = list->flat;
  fputs("a vector\n ", stream);
  for (int i = 0; i < list->count && i < ITEMS_PRINTED; i++)
    fprintf(stream, " %" XT_INT_FMT, indices[i]);
  fputs(list->count > ITEMS_PRINTED ? " ...\n" : "\n", stream);
}

static void print_stripes(const struct xti_list *list, FILE *stream) {
  fprintf(stream, "%d stripe%s\n", list->num_rows, list->num_rows == 1 ? "" : "s");
  for (int i = 0; i < list->num_rows && i < ITEMS_PRINTED; i++)
    fprintf(stream, "  %d from %" XT_INT_FMT " in steps of %" XT_INT_FMT "\n",
            list->stripes[i].nstrides, list->stripes[i].start, list->stripes[i].stride);
  if (list->num_rows > ITEMS_PRINTED) fputs("  ...\n", stream);
}

static void print_section(const struct xti_subarray *box, FILE *stream) {
  fprintf(stream, "a section of a grid that starts at %" XT_INT_FMT "\n", box->start);
  for (int d = 0; d < box->num_dims; d++)
    fprintf(stream, "  dimension %d: %" XT_INT_FMT " from %" XT_INT_FMT " of %" XT_INT_FMT "\n", d,
            box->dims[d].local_size, box->dims[d].local_start, box->dims[d].global_size);
}

int xt_idxlist_print(Xt_idxlist idxlist, FILE *stream) {
  XTI_API;
  if (xti_check_list(idxlist) || xti_check_pointer(stream, "the stream")) return xti_status();
  const struct xti_list *list = idxlist->list;
  if (list->count == 0) {
    fputs("index list: empty\n", stream);
    return 0;
  }
  fprintf(stream, "index list: %d %s from %" XT_INT_FMT " to %" XT_INT_FMT ", as ", list->count,
          list->count == 1 ? "index" : "indices", list->min, list->max);
  switch (list->kind) {
  case XTI_VECTOR: print_vector(list, stream); break;
  case XTI_STRIPES: print_stripes(list, stream); break;
  case XTI_SECTION: print_section(list->box, stream); break;
  }
  return 0;
}
