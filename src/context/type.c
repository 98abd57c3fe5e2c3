#include "context/type.h"

#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "comm/comm.h"
#include "pattern/contents.h"

enum { ALIGNMENT = 64 };

int xti_type_describe(struct xti_type *type, MPI_Datatype handle) {
  if (type->predefined && type->handle == handle) return 0;
  *type = (struct xti_type){.handle = MPI_BYTE, .comm = type->comm};
  if (handle == MPI_DATATYPE_NULL || handle == (MPI_Datatype)0)
    return xti_fail(XT_ERR_ARGUMENT, "passed MPI_DATATYPE_NULL");
  /* A send that MPI refuses later would leave its receiver waiting. */
  if (MPI_Send(type, 1, handle, MPI_PROC_NULL, 0, type->comm) != MPI_SUCCESS)
    return xti_fail(XT_ERR_ARGUMENT, "passed a datatype that is not committed");
  MPI_Count size, lower, extent, start, span;
  MPI_Type_size_x(handle, &size);
  MPI_Type_get_extent_x(handle, &lower, &extent);
  MPI_Type_get_true_extent_x(handle, &start, &span);
  if (size == 0) return 0;
  if (size > UINT32_MAX)
    return xti_fail(XT_ERR_RANGE, "passed an element of %lld bytes, and the limit is 4 GiB",
                    (long long)size);
  *type = (struct xti_type){.handle = handle,
                            .comm = type->comm,
                            .size = size,
                            .extent = extent,
                            .low = xti_min(start, 0),
                            .high = xti_max(start + span, xti_max(extent, 0)),
                            .dense = start == 0 && span == size && extent == size,
                            .predefined = xti_datatype_is_predefined(handle)};
  if (type->predefined) type->number = xti_number_of(handle);
  return 0;
}

char *xti_workspace_array(struct xti_workspace *space, const struct xti_type *type, int64_t count) {
  if (xti_status()) return NULL;
  bool overflow = false;
  const int64_t last = xti_mul(xti_max(count - 1, 0), type->extent, &overflow);
  const int64_t below = xti_add(-type->low, last < 0 ? -last : 0, &overflow);
  const int64_t above = xti_add(type->high + ALIGNMENT, xti_max(last, 0), &overflow);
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

void xti_type_copy(const struct xti_type *type, void *to, const void *from, int count) {
  if (xti_status() || to == from || count == 0 || type->size == 0) return;
  if (type->dense) {
    memmove(to, from, (size_t)(count * type->size));
    return;
  }
  int rank;
  MPI_Comm_rank(type->comm, &rank);
  xti_mpi(MPI_Sendrecv(from, count, type->handle, rank, XTI_TAG_CONTEXT, to, count, type->handle,
                       rank, XTI_TAG_CONTEXT, type->comm, MPI_STATUS_IGNORE));
}

void xti_type_pack(const struct xti_type *type, enum xti_packing packing, const void *array,
                   int count, char *packed) {
  if (xti_status() || count == 0 || type->size == 0) return;
  const bool unpack = packing == XTI_UNPACK;
  /* A derived type without holes may still list its bytes out of order. */
  if (type->dense && type->predefined) {
    memcpy(unpack ? (void *)array : packed, unpack ? packed : array, (size_t)(count * type->size));
    return;
  }
  /* MPI counts packed bytes in an int. */
  const int most = (int)(INT_MAX / type->size);
  if (most == 0) xti_record(XT_ERR_RANGE, "passed an element of over 2 GiB, which MPI cannot pack");
  for (int64_t done = 0; done < count && !xti_status(); done += most) {
    const int part = (int)xti_min(count - done, most), bytes = (int)(part * type->size);
    char *elements = xti_type_at(type, array, done), *run = packed + done * type->size;
    int position = 0;
    xti_mpi(unpack ? MPI_Unpack(run, bytes, &position, elements, part, type->handle, type->comm)
                   : MPI_Pack(elements, part, type->handle, run, bytes, &position, type->comm));
  }
}

int xti_type_check_apart(const struct xti_type *type, const void *a, int64_t a_count, const void *b,
                         int64_t b_count) {
  if (a_count <= 0 || b_count <= 0 || type->size == 0) return 0;
  const bool overlap = type->dense ? (uintptr_t)a < (uintptr_t)xti_type_at(type, b, b_count) &&
                                         (uintptr_t)b < (uintptr_t)xti_type_at(type, a, a_count)
                                   : a == b;
  return overlap ? xti_fail(XT_ERR_ARGUMENT, "passed a result that overlaps the data") : 0;
}
