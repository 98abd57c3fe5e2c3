/* The C side of api/context.api. */
#include <string.h>

#include "fortran/glue/call.h"

/* An array as the context takes it. After a failure the count is -1, which the context refuses. */
struct items {
  void *data;
  int count;
  MPI_Datatype type;
};

static MPI_Datatype intrinsic_type(Array array) {
  const struct {
    int code;
    unsigned size;
    MPI_Datatype type;
  } types[] = {{XT_TYPE_INTEGER, 1, MPI_INTEGER1}, {XT_TYPE_INTEGER, 2, MPI_INTEGER2},
               {XT_TYPE_INTEGER, 4, MPI_INTEGER},  {XT_TYPE_INTEGER, 8, MPI_INTEGER8},
               {XT_TYPE_REAL, 4, MPI_REAL},        {XT_TYPE_REAL, 8, MPI_DOUBLE_PRECISION},
               {XT_TYPE_COMPLEX, 8, MPI_COMPLEX},  {XT_TYPE_COMPLEX, 16, MPI_DOUBLE_COMPLEX}};
  if (array->type == XTF_CHARACTER) return MPI_CHARACTER;
  for (size_t i = 0; i < sizeof types / sizeof *types; i++)
    if (array->type == types[i].code && xtf_element_size(array) == types[i].size)
      return types[i].type;
  return MPI_DATATYPE_NULL;
}

static void free_type(struct call *call, void *type) {
  (void)call;
  MPI_Type_free(type);
}

/* A type of `count` elements, which lasts until the call ends. */
static MPI_Datatype several(struct call *call, int count, MPI_Datatype element) {
  if (count == 1) return element;
  MPI_Datatype *type = call->failed ? NULL : xtf_scratch(call, 1, sizeof *type);
  if (!type) return MPI_DATATYPE_NULL;
  MPI_Type_contiguous(count, element, type);
  MPI_Type_commit(type);
  xtf_at_end(type, free_type);
  return *type;
}

static int64_t count_that_fit(struct call *call, int64_t bytes, MPI_Datatype type,
                              const char *name) {
  if (bytes == 0 || type == MPI_DATATYPE_NULL) return 0;
  MPI_Aint lower_bound, extent, first, span;
  MPI_Type_get_extent(type, &lower_bound, &extent);
  MPI_Type_get_true_extent(type, &first, &span);
  if (extent > 0 && first >= 0 && first + span <= bytes) return (bytes - first - span) / extent + 1;
  xtf_fail(call, XT_ERR_ARGUMENT, "passed a datatype that does not fit into %s", name);
  return -1;
}

/* Takes the elements to be of `type`, unless that is null. */
static struct items take_as(struct call *call, Array array, MPI_Datatype type, enum access access,
                            const char *name) {
  const int64_t size = xtf_size(array), bytes = size * array->shape.element_size;
  if (size < 0) xtf_fail(call, XT_ERR_ARGUMENT, "passed an assumed-size array for %s", name);
  if (array->rank == 0 && array->type == XTF_ADDRESS)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed a c_ptr for %s: pass the array itself", name);
  if (type == MPI_DATATYPE_NULL) type = intrinsic_type(array);
  if (type == MPI_DATATYPE_NULL) type = several(call, (int)xtf_element_size(array), MPI_BYTE);
  const int64_t count = call->failed ? -1 : count_that_fit(call, bytes, type, name);
  if (count > INT_MAX)
    xtf_fail(call, XT_ERR_RANGE, "passed %" PRId64 " elements in %s, too many for MPI", count,
             name);
  void *data = call->failed ? NULL : xtf_data(call, array, 0, access, name);
  return (struct items){data, call->failed ? -1 : (int)count, type};
}

static struct items take(struct call *call, Array array, Handle datatype, enum access access,
                         const char *name) {
  if (datatype && DATATYPE(datatype) == MPI_DATATYPE_NULL)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed MPI_DATATYPE_NULL");
  return take_as(call, array, datatype ? DATATYPE(datatype) : MPI_DATATYPE_NULL, access, name);
}
#define TAKE(array, datatype, access) take(call, array, datatype, access, #array)
#define TAKE_BYTES(array) take_as(call, array, MPI_BYTE, READ, #array)

/* An array for results, of the type of `data`, with room for `copies` of it. */
static void *room_for(struct call *call, Array result, Array data, int copies, const char *name) {
  xtf_match(call, data, result, "data", name);
  return call->failed ? NULL : xtf_data(call, result, xtf_size(data) * copies, WRITE, name);
}
#define ROOM_FOR(result, data, copies) room_for(call, result, data, copies, #result)

Xt_context f_xt_context_new(Handle comm) { return xt_context_new(COMM(comm)); }

MPI_Fint f_xt_context_get_mpi_comm(Xt_context context) {
  return MPI_Comm_c2f(xt_context_get_MPI_Comm(context));
}

void f_xt_context_finish(Xt_context *context) {
  xt_context_finish(*context);
  *context = NULL;
}

void f_xt_context_set_strict(Xt_context context, Array strict) {
  BINDING;
  xt_context_set_strict(context, FLAG(strict));
}

void f_xt_send(Xt_context context, Array data, int destination, int tag, Handle datatype) {
  BINDING;
  const struct items items = TAKE(data, datatype, READ);
  xt_context_send(context, items.data, items.count, items.type, destination, tag);
}

void f_xt_recv(Xt_context context, Array data, int source, int tag, struct Xt_envelope *envelope,
               Handle datatype) {
  BINDING;
  const struct items items = TAKE(data, datatype, WRITE);
  xt_context_recv(context, items.data, items.count, items.type, source, tag, envelope);
}

void f_xt_send_object(Xt_context context, Array object, int destination, int tag) {
  BINDING;
  const struct items bytes = TAKE_BYTES(object);
  xt_context_send(context, bytes.data, bytes.count, MPI_BYTE, destination, tag);
}

void f_xt_recv_object(Xt_context context, struct xtf_result *object, int source, int tag,
                      struct Xt_envelope *envelope) {
  BINDING;
  struct Xt_envelope own;
  void *bytes;
  if (!envelope) envelope = &own;
  if (!xt_context_recv_object(context, &bytes, source, tag, envelope))
    xtf_give(object, bytes, envelope->count);
}

void f_xt_broadcast(Xt_context context, Array data, int root, Handle datatype) {
  BINDING;
  const struct items items = TAKE(data, datatype, xt_context_rank(context) == root ? READ : WRITE);
  xt_context_broadcast(context, items.data, items.count, items.type, root);
}

/* The root passes `object`, and the others `result`. */
void f_xt_broadcast_object(Xt_context context, Array object, struct xtf_result *result, int root) {
  BINDING;
  struct items bytes = object ? TAKE_BYTES(object) : (struct items){0};
  if (!xt_context_broadcast_object(context, &bytes.data, &bytes.count, root) && result)
    xtf_give(result, bytes.data, bytes.count);
}

typedef int Fortran_stage(void *data, int count, MPI_Fint datatype, int stage, void *user_data);

struct closure {
  Fortran_stage *function;
  void *user_data;
};

static int run_stage(void *data, int count, MPI_Datatype datatype, int stage, void *user_data) {
  const struct closure *closure = user_data;
  return closure->function(data, count, MPI_Type_c2f(datatype), stage, closure->user_data);
}

void f_xt_broadcast_tree(Xt_context context, Array data, int root, Fortran_stage *function,
                         void *const *user_data, Handle datatype) {
  BINDING;
  const struct items items = TAKE(data, datatype, WRITE);
  xt_context_broadcast_tree(context, items.data, items.count, items.type, root,
                            function ? run_stage : NULL,
                            &(struct closure){function, user_data ? *user_data : NULL});
}

static bool is_master(Xt_context context) { return xt_context_is_master(context) > 0; }

void f_xt_collect(Xt_context context, Array data, Array all, Handle datatype) {
  BINDING;
  void *room = is_master(context) ? ROOM_FOR(all, data, xt_context_size(context)) : NULL;
  const struct items items = TAKE(data, datatype, READ);
  xt_context_collect(context, items.data, items.count, items.type, room);
}

void f_xt_collect_to(Xt_context context, Array data, Array all, int root, Handle datatype) {
  BINDING;
  void *room =
      xt_context_rank(context) == root ? ROOM_FOR(all, data, xt_context_size(context)) : NULL;
  const struct items items = TAKE(data, datatype, READ);
  xt_context_collect_to(context, items.data, items.count, items.type, room, root);
}

/* Gives the master the bytes of all ranks' items, and their number in `*bytes`. */
static void *collect_varying(struct call *call, Xt_context context, struct items items,
                             Array counts, int64_t *bytes) {
  const int size = is_master(context) ? xt_context_size(context) : 0;
  int *each = counts ? INTS_OUT(counts, size) : xtf_scratch(call, size, sizeof *each), item_size;
  void *all = NULL;
  if (xt_context_collect_varying(context, items.data, items.count, items.type, &all, each) || !each)
    return NULL;
  MPI_Type_size(items.type, &item_size);
  for (int rank = 0; rank < size; rank++) *bytes += (int64_t)each[rank] * item_size;
  return all;
}

void f_xt_collect_varying(Xt_context context, Array data, Array all, Array counts) {
  BINDING;
  if (is_master(context) && !all) xtf_fail(call, XT_ERR_ARGUMENT, "is the master, and omitted all");
  MATCH(data, all);
  int64_t bytes = 0;
  void *collected = collect_varying(call, context, TAKE(data, NULL, READ), counts, &bytes);
  void *room = bytes > 0 ? DATA_OUT(all, xtf_elements_in(bytes, all)) : NULL;
  if (room && collected) memcpy(room, collected, (size_t)bytes);
  free(collected);
}

void f_xt_collect_objects(Xt_context context, Array object, struct xtf_result *all, Array counts) {
  BINDING;
  int64_t bytes = 0;
  void *collected = collect_varying(call, context, TAKE_BYTES(object), counts, &bytes);
  xtf_give(all, collected, bytes);
}

void f_xt_collect_all(Xt_context context, Array value, Array all) {
  BINDING;
  void *room = ROOM_FOR(all, value, xt_context_size(context));
  const struct items items = TAKE(value, NULL, READ);
  xt_context_collect_all(context, items.data, several(call, items.count, items.type), room);
}

void f_xt_global_reduce(Xt_context context, Array data, Array result, Xt_op op, Handle datatype) {
  BINDING;
  void *room = ROOM_FOR(result, data, 1);
  const struct items items = TAKE(data, datatype, READ);
  xt_context_reduce(context, items.data, room, items.count, items.type, xtf_op(op));
}

void f_xt_global_sum(Xt_context context, Array data, Array result, Handle datatype) {
  BINDING;
  f_xt_global_reduce(context, data, result, XT_SUM, datatype);
}

void f_xt_global_min(Xt_context context, Array data, Array result, Handle datatype) {
  BINDING;
  f_xt_global_reduce(context, data, result, XT_MIN, datatype);
}

void f_xt_global_max(Xt_context context, Array data, Array result, Handle datatype) {
  BINDING;
  f_xt_global_reduce(context, data, result, XT_MAX, datatype);
}

void f_xt_shift(Xt_context context, Array data, Array result, int distance, Handle datatype) {
  BINDING;
  void *room = ROOM_FOR(result, data, 1);
  const struct items items = TAKE(data, datatype, READ);
  xt_context_shift(context, items.data, room, items.count, items.type, distance);
}

void f_xt_shift_object(Xt_context context, Array object, struct xtf_result *result, int distance) {
  BINDING;
  const struct items bytes = TAKE_BYTES(object);
  void *arrived;
  int size;
  if (!xt_context_shift_object(context, bytes.data, bytes.count, &arrived, &size, distance))
    xtf_give(result, arrived, size);
}

void f_xt_transpose_tiles(Xt_context context, Array tiles, Handle datatype) {
  BINDING;
  const struct items items = TAKE(tiles, datatype, WRITE);
  const int size = xt_context_size(context);
  if (size <= 0) return;
  if (items.count % size != 0)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed %d elements, which make no %d equal tiles", items.count,
             size);
  xt_context_transpose(context, items.data, call->failed ? -1 : items.count / size, items.type);
}

void f_xt_transpose_layout(Xt_context context, Array send_counts, Array recv_counts,
                           Array recv_offsets, int *recv_total) {
  BINDING;
  const int size = xt_context_size(context);
  xt_context_transpose_layout(context, INTS(send_counts, size), INTS_OUT(recv_counts, size),
                              INTS_OUT(recv_offsets, size), recv_total);
}

/* Gives the counts, or NULL if a tile lies outside the array. */
static const int *check_tiles(struct call *call, int size, const int *counts, const int *offsets,
                              struct items items, const char *name) {
  for (int i = 0; !call->failed && i < size; i++)
    if (counts[i] > 0 && (offsets[i] < 0 || (int64_t)offsets[i] + counts[i] > items.count))
      xtf_fail(call, XT_ERR_ARGUMENT, "passed %d elements for %s, whose tile %d has %d from %d",
               items.count, name, i, counts[i], offsets[i]);
  return call->failed ? NULL : counts;
}

void f_xt_transpose_varying(Xt_context context, Array data, Array send_counts, Array send_offsets,
                            Array result, Array recv_counts, Array recv_offsets, Handle datatype) {
  BINDING;
  const int size = xt_context_size(context);
  MATCH(data, result);
  const struct items out = TAKE(data, datatype, READ), in = TAKE(result, datatype, WRITE);
  const int *from = INTS(send_offsets, size), *to = INTS(recv_offsets, size);
  const int *sent = check_tiles(call, size, INTS(send_counts, size), from, out, "data");
  const int *received = check_tiles(call, size, INTS(recv_counts, size), to, in, "result");
  xt_context_transpose_varying(context, out.data, sent, from, in.data, received, to, out.type);
}

/* The text without its trailing blanks, as a line. */
static const char *line_of(struct call *call, Array text, int *length) {
  char *line = (char *)STRING(text);
  *length = line ? (int)strlen(line) : -1;
  if (line) line[(*length)++] = '\n'; /* in place of the terminator */
  return line;
}

void f_xt_print_master(Xt_context context, Array text, const int *unit) {
  BINDING;
  int length;
  const char *line = line_of(call, text, &length);
  xt_context_write_master(context, STREAM(unit), line, length);
}

void f_xt_print_ordered(Xt_context context, Array text, const int *unit) {
  BINDING;
  int length;
  const char *line = line_of(call, text, &length);
  xt_context_write_ordered(context, STREAM(unit), line, length == 1 ? 0 : length);
}
