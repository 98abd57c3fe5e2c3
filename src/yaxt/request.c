/* Requests made of a client's own MPI requests. All are the kind with an extra buffer. */
#define XT_NO_ARGUMENT_CHECKS /* this file defines a checked function */
#include <yaxt.h>

#include "base/alloc.h"
#include "base/error.h"
#include "comm/wait.h"
#include "redist/request.h"

struct messages {
  struct Xt_request_ base;
  int count, num_done;
  MPI_Request *requests;
  void *extra;
  Xt_request_msgs_ebuf_finalizer finalize;
};

static void delete_messages(struct messages *self) {
  if (!self) return;
  free(self->requests);
  free(self->extra);
  free(self);
}

static bool finish(Xt_request request, bool wait) {
  struct messages *self = (struct messages *)request;
  if (wait) xti_wait_all(self->count, self->requests);
  for (int done; !wait && self->num_done < self->count; self->num_done++) {
    if (xti_mpi(MPI_Test(&self->requests[self->num_done], &done, MPI_STATUS_IGNORE))) break;
    if (!done) return false;
  }
  if (self->finalize) self->finalize(request, self->extra);
  delete_messages(self);
  return true;
}

/* `requests` may be NULL, for ones that are yet to be started. */
static struct messages *new_messages(int count, const MPI_Request *requests, size_t extra_size,
                                     Xt_request_msgs_ebuf_finalizer finalize) {
  if (xti_check_running() || xti_check_count(count, "number of requests")) return NULL;
  struct messages *self = xti_alloc(1, sizeof *self);
  if (!self) return NULL;
  *self = (struct messages){.base = {finish},
                            .count = count,
                            .requests = xti_alloc(count, sizeof(MPI_Request)),
                            .extra = xti_alloc((int64_t)extra_size, 1),
                            .finalize = finalize};
  if (!self->requests || !self->extra) {
    delete_messages(self);
    return NULL;
  }
  for (int i = 0; i < count; i++) self->requests[i] = requests ? requests[i] : MPI_REQUEST_NULL;
  return self;
}

Xt_request xt_request_msgs_new(int n, const MPI_Request *requests, MPI_Comm comm) {
  XTI_API;
  (void)comm;
  if (xti_check_array(requests, n, "requests")) return XT_REQUEST_NULL;
  return (Xt_request)new_messages(n, requests, 0, NULL);
}

Xt_request xt_request_msgs_custom_new(int n, const MPI_Request *requests, MPI_Comm comm,
                                      Xt_config config) {
  XTI_API;
  (void)config;
  return xt_request_msgs_new(n, requests, comm);
}

Xt_request xt_request_msgs_ebuf_new(int n_requests, size_t extra_buf_size,
                                    Xt_fill_ebuf_requests init, void *data,
                                    Xt_request_msgs_ebuf_finalizer finalize, MPI_Comm comm) {
  XTI_API;
  if (!init) xti_record(XT_ERR_ARGUMENT, "passed NULL for init");
  struct messages *self = init ? new_messages(n_requests, NULL, extra_buf_size, finalize) : NULL;
  if (self) init(&self->base, self->requests, self->extra, data, comm);
  return (Xt_request)self;
}

Xt_request xt_request_msgs_ebuf_custom_new(int n_requests, size_t extra_buf_size,
                                           Xt_fill_ebuf_requests init, void *data,
                                           Xt_request_msgs_ebuf_finalizer finalize, MPI_Comm comm,
                                           Xt_config config) {
  XTI_API;
  (void)config;
  return xt_request_msgs_ebuf_new(n_requests, extra_buf_size, init, data, finalize, comm);
}

/* The extra buffer of a packed request. A buffer that is only to be freed has a null type. */
struct unpacking {
  void *destination;
  int64_t count;
  struct packed {
    void *buffer;
    MPI_Datatype type;
  } buffers[];
};

static void free_types(struct unpacking *unpacking) {
  for (int64_t i = 0; i < unpacking->count; i++)
    if (unpacking->buffers[i].type != MPI_DATATYPE_NULL) MPI_Type_free(&unpacking->buffers[i].type);
}

static void unpack(Xt_request request, void *extra) {
  (void)request;
  struct unpacking *unpacking = extra;
  for (int64_t i = 0; i < unpacking->count; i++) {
    const struct packed *packed = &unpacking->buffers[i];
    int size = 0, position = 0;
    if (packed->type != MPI_DATATYPE_NULL && !xti_status())
      xti_mpi(MPI_Pack_size(1, packed->type, MPI_COMM_SELF, &size));
    if (size > 0) /* MPICH 4.0 divides by the size */
      xti_mpi(MPI_Unpack(packed->buffer, size, &position, unpacking->destination, 1, packed->type,
                         MPI_COMM_SELF));
    free(packed->buffer);
  }
  free_types(unpacking);
}

Xt_request xt_request_msgs_packed_new(int n_requests, const MPI_Request *requests, MPI_Comm comm,
                                      int n_packed, int n_tmp_buffers,
                                      const MPI_Datatype *datatypes, void **packed_data,
                                      void **tmp_buffers, void *unpacked_data) {
  XTI_API;
  (void)comm;
  if (xti_check_array(requests, n_requests, "requests") ||
      xti_check_array(datatypes, n_packed, "datatypes") ||
      xti_check_array(packed_data, n_packed, "packed_data") ||
      xti_check_array(tmp_buffers, n_tmp_buffers, "tmp_buffers"))
    return XT_REQUEST_NULL;
  const size_t count = (size_t)n_packed + (size_t)n_tmp_buffers;
  struct messages *self = new_messages(
      n_requests, requests, sizeof(struct unpacking) + count * sizeof(struct packed), unpack);
  if (!self) return XT_REQUEST_NULL;
  struct unpacking *unpacking = self->extra;
  *unpacking = (struct unpacking){unpacked_data, (int64_t)count};
  for (int64_t i = 0; i < unpacking->count; i++) {
    struct packed *packed = &unpacking->buffers[i];
    *packed = (struct packed){i < n_packed ? packed_data[i] : tmp_buffers[i - n_packed],
                              MPI_DATATYPE_NULL};
    if (i >= n_packed) continue;
    if (datatypes[i] == MPI_DATATYPE_NULL)
      xti_record(XT_ERR_ARGUMENT, "passed MPI_DATATYPE_NULL for datatypes[%d]", (int)i);
    else
      xti_mpi(MPI_Type_dup(datatypes[i], &packed->type));
  }
  if (!xti_status()) return &self->base;
  free_types(unpacking);
  delete_messages(self);
  return XT_REQUEST_NULL;
}
