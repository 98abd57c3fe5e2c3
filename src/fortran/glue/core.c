/* The C side of api/core.api. */
#include "fortran/glue/call.h"

static MPI_Fint default_handle;
static bool has_default_handle;

void f_xt_initialize(Handle default_comm) {
  if (xt_initialized() && !xt_finalized()) return;
  int started, ended; /* a handle may be converted only while MPI runs */
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (xt_initialize(started && !ended ? COMM(default_comm) : MPI_COMM_NULL)) return;
  default_handle = *default_comm;
  has_default_handle = true;
}

MPI_Fint f_xt_get_default_comm(void) {
  return has_default_handle ? default_handle : MPI_Comm_c2f(MPI_COMM_WORLD);
}

void f_xt_raise_error(Array function_name, int status, Array cause) {
  char name[100], text[400];
  snprintf(name, sizeof name, "%.*s", (int)xtf_element_size(function_name),
           (const char *)function_name->address);
  snprintf(text, sizeof text, "%.*s", (int)xtf_element_size(cause), (const char *)cause->address);
  xt_raise_error(name, status, text);
}

Xt_op xtf_op(Xt_op op) {
  const uintptr_t builtin = (uintptr_t)op - 1;
  return builtin <= XT_OP_MAX ? xt_op_builtin((int)builtin) : op;
}

typedef int Fortran_operator(const void *in, void *inout, int count, MPI_Fint datatype,
                             void *user_data);

struct closure {
  Fortran_operator *function;
  void *user_data;
};

static int run_operator(const void *in, void *inout, int count, MPI_Datatype datatype, void *data) {
  const struct closure *closure = data;
  return closure->function(in, inout, count, MPI_Type_c2f(datatype), closure->user_data);
}

Xt_op f_xt_op_new(Fortran_operator *function, const int *flags, void *const *user_data) {
  BINDING;
  struct closure *closure = xtf_alloc(call, sizeof *closure);
  if (!closure) return NULL;
  *closure = (struct closure){function, user_data ? *user_data : NULL};
  Xt_op op = xt_op_new(run_operator, (flags ? *flags : 0) | XT_OP_OWNS_DATA, closure);
  if (!op) free(closure);
  return op;
}

void f_xt_op_delete(Xt_op *op) {
  xt_op_delete(xtf_op(*op));
  *op = NULL;
}
