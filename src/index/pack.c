/* Lists as bytes, unaligned and in the machine's byte order: a header, then
 *   a vector:  its indices
 *   stripes:   start, stride and nstrides of each
 *   a section: its grid's start, then global size, local start and local size of each dimension.
 * A list goes as a vector wherever that is shorter. Unpacking trusts nothing: it passes the values
 * through the constructors' checks, and allocates in proportion to the bytes that are there. */
#include <string.h>

#include "base/alloc.h"
#include "index/section.h"

enum {
  TAG = 0x58544c00, /* plus the kind */
  STRIPE_BYTES = 2 * sizeof(Xt_int) + sizeof(int)
};

struct header {
  uint32_t tag;
  int32_t num_items;
};

static int64_t packed_size(struct header header) {
  int64_t item = sizeof(Xt_int), fixed = sizeof header;
  if (header.tag == TAG + XTI_STRIPES) item = STRIPE_BYTES;
  if (header.tag == TAG + XTI_SECTION) {
    item = sizeof(struct xti_dimension);
    fixed += (int64_t)sizeof(Xt_int);
  }
  return fixed + item * header.num_items;
}

static struct header header_of(const struct xti_list *list) {
  struct header flat = {TAG + XTI_VECTOR, list->count};
  if (list->kind == XTI_VECTOR) return flat;
  struct header own = {TAG + list->kind, list->box ? list->box->num_dims : list->num_rows};
  return packed_size(own) <= packed_size(flat) ? own : flat;
}

static char *put(char *out, const void *data, size_t bytes) {
  return (char *)memcpy(out, data, bytes) + bytes;
}

static void write_list(const struct xti_list *list, struct header header, char *out) {
  out = put(out, &header, sizeof header);
  if (header.tag == TAG + XTI_SECTION) {
    out = put(out, &list->box->start, sizeof(Xt_int));
    put(out, list->box->dims, (size_t)header.num_items * sizeof *list->box->dims);
  } else if (header.tag == TAG + XTI_STRIPES) {
    for (int i = 0; i < list->num_rows; i++) out = put(out, &list->stripes[i], STRIPE_BYTES);
  } else if (list->flat) {
    put(out, list->flat, (size_t)list->count * sizeof(Xt_int));
  } else {
    for (int i = 0; i < list->num_rows; i++) {
      struct Xt_stripe row = xti_list_row(list, i);
      for (int k = 0; k < row.nstrides; k++)
        out = put(out, &(Xt_int){xti_stripe_index(row, k)}, sizeof(Xt_int));
    }
  }
}

static Xt_idxlist read_stripes(const char *in, int count) {
  struct Xt_stripe *stripes = xti_alloc(count, sizeof *stripes);
  if (!stripes) return NULL;
  for (int i = 0; i < count; i++, in += STRIPE_BYTES) memcpy(&stripes[i], in, STRIPE_BYTES);
  Xt_idxlist list = xt_idxstripes_new(stripes, count);
  free(stripes);
  return list;
}

static Xt_idxlist read_section(const char *in, int num_dims) {
  Xt_int start;
  memcpy(&start, in, sizeof start);
  struct xti_subarray *box = xti_subarray_new(start, num_dims);
  if (!box) return NULL;
  memcpy(box->dims, in + sizeof start, (size_t)num_dims * sizeof *box->dims);
  return xti_section_adopt(box);
}

static int check_comm(MPI_Comm comm) {
  return comm != MPI_COMM_NULL ? 0 : xti_fail(XT_ERR_ARGUMENT, "passed MPI_COMM_NULL");
}

static int check_room(const void *buffer, int size, const int *position, int64_t needed) {
  if (xti_check_array(buffer, 1, "the buffer") || xti_check_pointer(position, "the position") ||
      xti_check_count(size, "buffer size") || xti_check_count(*position, "position"))
    return XT_ERR_ARGUMENT;
  if (*position + needed <= size) return 0;
  return xti_fail(XT_ERR_RANGE,
                  "passed a buffer of %d bytes, but the list needs %" PRId64 " from position %d",
                  size, needed, *position);
}

size_t xt_idxlist_get_pack_size(Xt_idxlist idxlist, MPI_Comm comm) {
  XTI_API;
  if (xti_check_list(idxlist) || check_comm(comm)) return 0;
  return (size_t)packed_size(header_of(idxlist->list));
}

int xt_idxlist_pack(Xt_idxlist idxlist, void *buffer, int buffer_size, int *position,
                    MPI_Comm comm) {
  XTI_API;
  if (xti_check_list(idxlist) || check_comm(comm)) return XT_ERR_ARGUMENT;
  struct header header = header_of(idxlist->list);
  int status = check_room(buffer, buffer_size, position, packed_size(header));
  if (status) return status;
  write_list(idxlist->list, header, (char *)buffer + *position);
  *position += (int)packed_size(header);
  return 0;
}

Xt_idxlist xt_idxlist_unpack(void *buffer, int buffer_size, int *position, MPI_Comm comm) {
  XTI_API;
  struct header header;
  if (xti_check_running() || check_comm(comm) ||
      check_room(buffer, buffer_size, position, sizeof header))
    return NULL;
  const char *in = (const char *)buffer + *position;
  memcpy(&header, in, sizeof header);
  in += sizeof header;
  if (header.tag < TAG || header.tag > TAG + XTI_SECTION || header.num_items < 0) {
    xti_record(XT_ERR_ARGUMENT, "passed a buffer that holds no packed list at position %d",
               *position);
    return NULL;
  }
  if (check_room(buffer, buffer_size, position, packed_size(header))) return NULL;
  Xt_idxlist list = header.tag == TAG + XTI_VECTOR    ? xti_vector_copy(in, header.num_items)
                    : header.tag == TAG + XTI_STRIPES ? read_stripes(in, header.num_items)
                                                      : read_section(in, header.num_items);
  if (list) *position += (int)packed_size(header);
  return list;
}

/* The bytes say which kind they hold, so YAXT's name for each kind serves for all. */
#define UNPACK_AS(name)                                                                            \
  Xt_idxlist name(void *buffer, int buffer_size, int *position, MPI_Comm comm) {                   \
    XTI_API;                                                                                       \
    return xt_idxlist_unpack(buffer, buffer_size, position, comm);                                 \
  }

UNPACK_AS(xt_idxempty_unpack)
UNPACK_AS(xt_idxvec_unpack)
UNPACK_AS(xt_idxstripes_unpack)
UNPACK_AS(xt_idxsection_unpack)
UNPACK_AS(xt_idxlist_collection_unpack)
