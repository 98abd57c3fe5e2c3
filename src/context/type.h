/* Arrays of any MPI datatype: their size, room for them, and copies. This asks MPI only for sizes
 * and bounds, since decoding a datatype into a pattern takes longer than a small collective. */
#ifndef XTI_CONTEXT_TYPE_H
#define XTI_CONTEXT_TYPE_H

#include <mpi.h>
#include <stdbool.h>

#include "op/kernels.h"

struct xti_type {
  MPI_Datatype handle;
  MPI_Comm comm; /* the wire of the context that it is used in */
  int64_t size, extent;
  int64_t low, high; /* one element's bytes and its extent lie in [low, high) */
  bool dense;        /* an array is just `count * size` bytes */
  bool predefined;
  enum xti_number number; /* if predefined */
};

/* Does nothing if `type` already describes this predefined datatype. A refused datatype is
 * described as one of size 0, so that the caller can carry on. */
int xti_type_describe(struct xti_type *type, MPI_Datatype handle);

static inline char *xti_type_at(const struct xti_type *type, const void *array, int64_t index) {
  return xti_place(array, (int64_t)((uint64_t)index * (uint64_t)type->extent));
}

/* Memory that grows as needed. Release `memory` with free. */
struct xti_workspace {
  char *memory;
  int64_t bytes;
};

/* An aligned array of `count` elements. It gives NULL once the call has failed. */
char *xti_workspace_array(struct xti_workspace *space, const struct xti_type *type, int64_t count);

/* These leave an array's holes alone, and do nothing once the call has failed. */
void xti_type_copy(const struct xti_type *type, void *to, const void *from, int count);
enum xti_packing { XTI_PACK, XTI_UNPACK };
void xti_type_pack(const struct xti_type *type, enum xti_packing packing, const void *array,
                   int count, char *packed);

/* Refuses two arrays that are known to share bytes. */
int xti_type_check_apart(const struct xti_type *type, const void *a, int64_t a_count, const void *b,
                         int64_t b_count);

#endif
