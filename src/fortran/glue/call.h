/* Turning the arguments of a call from Fortran into those of the C interface.
 *
 * The function f_xt_NAME is the C side of the Fortran procedure xt_NAME, which ../api declares. An
 * absent optional argument is NULL. Where a helper fails, it records why and gives NULL or -1. The
 * C function is called all the same, so that its peers hear of the failure.
 */
#ifndef XTF_CALL_H
#define XTF_CALL_H

#include <stdbool.h>
#include <yaxt.h>

#include "fortran/glue/view.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

_Static_assert(sizeof(MPI_Fint) == sizeof(int), "default integers must be C's int");
_Static_assert(sizeof(MPI_Aint) == sizeof(intptr_t), "MPI's addresses must be C's intptr_t");

/* A handle from "use mpi" or "use mpi_f08": each is one default integer. */
typedef const MPI_Fint *Handle;

struct call {
  int token;
  bool failed; /* in a helper */
  struct scratch *scratch;
};

/* Items on their way to an allocatable vector. Fortran allocates it, and sets the rest. */
struct xtf_result {
  void *items, *room;
  int64_t count;
  int status; /* of the allocation */
};

#pragma GCC visibility push(hidden)

/* Writes copies back to their arrays, frees them, and lets the error handler run. */
void xtf_end(struct call *call);

/* The first line of each function that can fail. It declares `call`, which the macros below use. */
#define BINDING_FOR(function)                                                                      \
  struct call xtf_call __attribute__((cleanup(xtf_end))) = {xt_call_begin(function), false, NULL}; \
  struct call *const call __attribute__((unused)) = &xtf_call
#define BINDING BINDING_FOR(__func__ + sizeof "f_" - 1)

void xtf_fail(struct call *call, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

void *xtf_alloc(struct call *call, size_t bytes);

/* Memory that lasts until the call ends. */
void *xtf_scratch(struct call *call, int64_t count, size_t size);
/* Has `finish` run on such memory when the call ends. */
void xtf_at_end(void *data, void (*finish)(struct call *call, void *data));

/* The value of `count`, an integer of any kind, or the size of the array if that is absent. */
int xtf_count(struct call *call, Array array, Array count, const char *name);
#define COUNT(array, count) xtf_count(call, array, count, #array)

/* The value of an integer or a logical of any kind; 0 if it is absent. */
int64_t xtf_integer(Array scalar);
#define FLAG(scalar) (xtf_integer(scalar) != 0)

enum access { READ, WRITE };

/* The elements, of which there must be `needed`, in one piece: a strided section is copied. */
void *xtf_data(struct call *call, Array array, int64_t needed, enum access access,
               const char *name);
#define DATA(array, needed) xtf_data(call, array, needed, READ, #array)
#define DATA_OUT(array, needed) xtf_data(call, array, needed, WRITE, #array)

/* The same for the first `needed` integers or logicals of any kind, converted to `size` bytes. */
void *xtf_integers(struct call *call, Array array, int64_t needed, size_t size, enum access access,
                   const char *name);
#define INTS(array, needed) xtf_integers(call, array, needed, sizeof(int), READ, #array)
#define INTS_OUT(array, needed) xtf_integers(call, array, needed, sizeof(int), WRITE, #array)
#define INDICES(array, needed) xtf_integers(call, array, needed, sizeof(Xt_int), READ, #array)
#define INDICES_OUT(array, needed) xtf_integers(call, array, needed, sizeof(Xt_int), WRITE, #array)

/* DATA where YAXT takes an assumed-size array, so that a scalar is the first of its elements. */
#define SEQUENCE(array, needed) DATA(array, (array) && (array)->rank > 0 ? (needed) : 0)
#define SEQUENCE_OUT(array, needed) DATA_OUT(array, (array)->rank > 0 ? (needed) : 0)

/* Fails unless two arrays have one type. `b` may be absent. */
void xtf_match(struct call *call, Array a, Array b, const char *a_name, const char *b_name);
#define MATCH(a, b) xtf_match(call, a, b, #a, #b)

/* A string without its trailing blanks. */
const char *xtf_string(struct call *call, Array string);
#define STRING(string) xtf_string(call, string)

/* Hands items from malloc to an allocatable vector, which stays unallocated if they are NULL. */
static inline void xtf_give(struct xtf_result *vector, void *items, int64_t count) {
  vector->items = items;
  vector->count = count;
}

/* A stream whose lines go to a Fortran unit, or the standard output, when the call ends. */
FILE *xtf_stream(struct call *call, const int *unit);
#define STREAM(unit) xtf_stream(call, unit)

/* Deletes a handle, or an array of them, and sets each to null. */
#define DELETE_EACH(Type, handles, delete)                                                         \
  do {                                                                                             \
    const int count = COUNT(handles, NULL);                                                        \
    __typeof__(Type) *each = DATA_OUT(handles, count);                                             \
    for (int i = 0; each && i < count; i++) {                                                      \
      delete (each[i]);                                                                            \
      each[i] = NULL;                                                                              \
    }                                                                                              \
  } while (0)

/* The value of an optional config. */
#define CONFIG(config) ((config) ? *(config) : NULL)

#define COMM(handle) MPI_Comm_f2c(*(handle))
#define DATATYPE(handle) MPI_Type_f2c(*(handle))

/* The operator behind a Fortran handle, whose built-in ones are small constants. */
Xt_op xtf_op(Xt_op op);

/* A blocking exchange with one array as source and destination. */
void xtf_exchange_in_place(struct call *call, Xt_redist redist, Array field);

/* The lengths of arrays that reach to a map's largest position on each side. */
int64_t xtf_num_src_positions(Xt_xmap xmap);
int64_t xtf_num_dst_positions(Xt_xmap xmap);

#pragma GCC visibility pop

#endif
