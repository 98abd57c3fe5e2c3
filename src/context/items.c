#include "context/items.h"

#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "context/context.h"
#include "pattern/contents.h"

enum { ALIGNMENT = 64 };

static int check_datatype(Xt_context context, MPI_Datatype datatype) {
  if (datatype == MPI_DATATYPE_NULL || datatype == (MPI_Datatype)0)
    return xti_fail(XT_ERR_ARGUMENT, "passed MPI_DATATYPE_NULL");
  /* A send that MPI refuses later would leave its receiver waiting. */
  if (MPI_Send(context, 1, datatype, MPI_PROC_NULL, 0, context->collectives) != MPI_SUCCESS)
    return xti_fail(XT_ERR_ARGUMENT, "passed a datatype that is not committed");
  return 0;
}

int xti_type_describe(Xt_context context, MPI_Datatype datatype, struct xti_type *type) {
  if (datatype == context->last_predefined.datatype) {
    *type = context->last_predefined;
    return 0;
  }
  *type = (struct xti_type){.datatype = MPI_BYTE, .dense = true};
  if (check_datatype(context, datatype)) return XT_ERR_ARGUMENT;
  MPI_Count size, lower, extent, start, span;
  MPI_Type_size_x(datatype, &size);
  MPI_Type_get_extent_x(datatype, &lower, &extent);
  MPI_Type_get_true_extent_x(datatype, &start, &span);
  if (size == 0) return 0;
  if (size > UINT32_MAX)
    return xti_fail(XT_ERR_RANGE, "passed an element of %lld bytes, and the limit is 4 GiB",
                    (long long)size);
  *type = (struct xti_type){.datatype = datatype,
                            .size = size,
                            .extent = extent,
                            .low = xti_min(start, 0),
                            .high = xti_max(start + span, xti_max(extent, 0)),
                            .dense = start == 0 && span == size && extent == size,
                            .predefined = xti_datatype_is_predefined(datatype)};
  if (type->predefined) {
    type->number = xti_number_of(datatype);
    context->last_predefined = *type;
  }
  return 0;
}

char *xti_items_make_room(struct xti_space *space, const struct xti_type *type, int64_t count) {
  bool overflow = false;
  int64_t last = xti_mul(xti_max(count - 1, 0), type->extent, &overflow);
  int64_t below = xti_add(-type->low, last < 0 ? -last : 0, &overflow);
  int64_t above = xti_add(type->high + ALIGNMENT, xti_max(last, 0), &overflow);
  int64_t bytes = xti_add(below, above, &overflow);
  if (overflow) bytes = INT64_MAX;
  if (bytes > space->bytes) {
    free(space->memory);
    space->memory = xti_alloc(bytes, 1);
    space->bytes = space->memory ? bytes : 0;
    if (!space->memory) return NULL;
  }
  char *array = space->memory + below;
  return array + -(uintptr_t)array % ALIGNMENT;
}

void xti_items_copy(Xt_context context, const struct xti_type *type, void *to, const void *from,
                    int count) {
  if (xti_status() || to == from || count == 0 || type->size == 0) return;
  if (type->dense)
    memmove(to, from, (size_t)(count * type->size));
  else
    xti_mpi(MPI_Sendrecv(from, count, type->datatype, context->rank, 0, to, count, type->datatype,
                         context->rank, 0, context->collectives, MPI_STATUS_IGNORE));
}

int xti_items_check_apart(const struct xti_type *type, const void *a, int64_t a_count,
                          const void *b, int64_t b_count) {
  if (a_count <= 0 || b_count <= 0 || type->size == 0) return 0;
  bool overlap = type->dense ? (uintptr_t)a < (uintptr_t)xti_item(type, b, b_count) &&
                                   (uintptr_t)b < (uintptr_t)xti_item(type, a, a_count)
                             : a == b;
  return overlap ? xti_fail(XT_ERR_ARGUMENT, "passed a result that overlaps the data") : 0;
}
