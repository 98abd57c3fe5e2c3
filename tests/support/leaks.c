/* Preloaded under TEST_LEAKS=1: counts MPI's objects, and fails a program that ends with some.
 * Each wrapper also takes the PMPI_ name, which Fortran and the tests' own wrappers call. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TYPES, COMMS, REQUESTS, GROUPS, OPS, NUM_KINDS };
static const char *const kind_names[] = {"datatypes", "communicators", "requests", "groups", "ops"};
static _Atomic long live[NUM_KINDS];

typedef void (*any_function)(void);

static any_function find(void *where, const char *name) {
  void *address = dlsym(where, name);
  any_function function;
  memcpy(&function, &address, sizeof function);
  return function;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WRAP(name, parameters, arguments, before, after)                                           \
  int PMPI_##name parameters {                                                                     \
    static _Atomic(any_function) next;                                                             \
    if (!next) next = find(RTLD_NEXT, "PMPI_" #name);                                              \
    int(*real) parameters = (int(*) parameters)next;                                               \
    before;                                                                                        \
    const int result = real arguments;                                                             \
    after;                                                                                         \
    return result;                                                                                 \
  }                                                                                                \
  int MPI_##name parameters { return PMPI_##name arguments; }

#define COUNT(kind, change, name, parameters, arguments)                                           \
  WRAP(name, parameters, arguments, , if (result == MPI_SUCCESS) live[kind] += (change))
#define LIST(...) __VA_ARGS__

/* These list every parameter but the last, which is the new object. */
#define MAKES(kind, handle, null, name, parameters, arguments)                                     \
  COUNT(kind, *made != (null), name, (LIST parameters, handle * made), (LIST arguments, made))
/* NOLINTEND(bugprone-macro-parentheses) */
#define TYPE(...) MAKES(TYPES, MPI_Datatype, MPI_DATATYPE_NULL, __VA_ARGS__)
#define COMM(...) MAKES(COMMS, MPI_Comm, MPI_COMM_NULL, __VA_ARGS__)
#define REQUEST(...) MAKES(REQUESTS, MPI_Request, MPI_REQUEST_NULL, __VA_ARGS__)
#define GROUP(...) MAKES(GROUPS, MPI_Group, MPI_GROUP_EMPTY, __VA_ARGS__)
#define MESSAGE(name, buffer)                                                                      \
  REQUEST(name, (buffer a, int b, MPI_Datatype c, int d, int e, MPI_Comm f), (a, b, c, d, e, f))

static int count_requests(int count, const MPI_Request *requests) {
  int found = 0;
  for (int i = 0; i < count; i++) found += requests[i] != MPI_REQUEST_NULL;
  return found;
}

/* A request is gone once its handle is null. */
#define ENDS(count, name, parameters, arguments)                                                   \
  WRAP(name, parameters, arguments, live[REQUESTS] -= count_requests(count, r),                    \
       live[REQUESTS] += count_requests(count, r))

/* Of the parts of a datatype, the caller owns those that are not predefined. */
static int count_owned_parts(MPI_Datatype type, const MPI_Datatype *parts) {
#if MPI_VERSION >= 4
  MPI_Count n, num_parts;
#define ENVELOPE(of, count) PMPI_Type_get_envelope_c(of, &n, &n, &n, count, &combiner)
#else
  int n, num_parts;
#define ENVELOPE(of, count) PMPI_Type_get_envelope(of, &n, &n, count, &combiner)
#endif
  int combiner, owned = 0;
  ENVELOPE(type, &num_parts);
  for (int i = 0; i < num_parts; i++) {
    ENVELOPE(parts[i], &n);
    owned += combiner != MPI_COMBINER_NAMED && combiner != MPI_COMBINER_F90_INTEGER &&
             combiner != MPI_COMBINER_F90_REAL && combiner != MPI_COMBINER_F90_COMPLEX;
  }
  return owned;
}

static void report(void) {
  int leaked = 0;
  for (int kind = 0; kind < NUM_KINDS; kind++)
    if (live[kind]) leaked = fprintf(stderr, "MPI leak: %ld %s\n", live[kind], kind_names[kind]);
  if (leaked) exit(EXIT_FAILURE);
}

/* What MPI allocates as it starts is not for LeakSanitizer to blame on us. */
static void tell_sanitizer(const char *call) {
  any_function function = find(RTLD_DEFAULT, call);
  if (function) function();
}
#define STARTS(...)                                                                                \
  WRAP(__VA_ARGS__, tell_sanitizer("__lsan_disable"), tell_sanitizer("__lsan_enable"))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
STARTS(Init, (int *a, char ***b), (a, b))
STARTS(Init_thread, (int *a, char ***b, int c, int *d), (a, b, c, d))
WRAP(Finalize, (void), (), , report())

TYPE(Type_dup, (MPI_Datatype a), (a))
TYPE(Type_contiguous, (int a, MPI_Datatype b), (a, b))
TYPE(Type_vector, (int a, int b, int c, MPI_Datatype d), (a, b, c, d))
TYPE(Type_indexed, (int a, const int *b, const int *c, MPI_Datatype d), (a, b, c, d))
TYPE(Type_create_hvector, (int a, int b, MPI_Aint c, MPI_Datatype d), (a, b, c, d))
TYPE(Type_create_hindexed, (int a, const int *b, const MPI_Aint *c, MPI_Datatype d), (a, b, c, d))
TYPE(Type_create_indexed_block, (int a, int b, const int *c, MPI_Datatype d), (a, b, c, d))
TYPE(Type_create_hindexed_block, (int a, int b, const MPI_Aint *c, MPI_Datatype d), (a, b, c, d))
TYPE(Type_create_resized, (MPI_Datatype a, MPI_Aint b, MPI_Aint c), (a, b, c))
TYPE(Type_create_struct, (int a, const int *b, const MPI_Aint *c, const MPI_Datatype *d),
     (a, b, c, d))
TYPE(Type_create_subarray, (int a, const int *b, const int *c, const int *d, int e, MPI_Datatype f),
     (a, b, c, d, e, f))
TYPE(Type_create_darray, (int a, int b, int c, const int *d, const int *e, const int *f,
     const int *g, int h, MPI_Datatype i), (a, b, c, d, e, f, g, h, i))
COUNT(TYPES, count_owned_parts(a, g), Type_get_contents, (MPI_Datatype a, int b, int c, int d,
      int *e, MPI_Aint *f, MPI_Datatype *g), (a, b, c, d, e, f, g))
#if MPI_VERSION >= 4
TYPE(Type_vector_c, (MPI_Count a, MPI_Count b, MPI_Count c, MPI_Datatype d), (a, b, c, d))
COUNT(TYPES, count_owned_parts(a, i), Type_get_contents_c, (MPI_Datatype a, MPI_Count b,
      MPI_Count c, MPI_Count d, MPI_Count e, int *f, MPI_Aint *g, MPI_Count *h, MPI_Datatype *i),
      (a, b, c, d, e, f, g, h, i))
#endif
COUNT(TYPES, -1, Type_free, (MPI_Datatype *a), (a))

COMM(Comm_dup, (MPI_Comm a), (a))
COMM(Comm_split, (MPI_Comm a, int b, int c), (a, b, c))
COMM(Comm_split_type, (MPI_Comm a, int b, int c, MPI_Info d), (a, b, c, d))
COMM(Comm_create, (MPI_Comm a, MPI_Group b), (a, b))
COMM(Comm_create_group, (MPI_Comm a, MPI_Group b, int c), (a, b, c))
COMM(Intercomm_create, (MPI_Comm a, int b, MPI_Comm c, int d, int e), (a, b, c, d, e))
COMM(Intercomm_merge, (MPI_Comm a, int b), (a, b))
COUNT(COMMS, -1, Comm_free, (MPI_Comm *a), (a))

MESSAGE(Isend, const void *)
MESSAGE(Issend, const void *)
MESSAGE(Send_init, const void *)
MESSAGE(Irecv, void *)
MESSAGE(Recv_init, void *)
REQUEST(Imrecv, (void *a, int b, MPI_Datatype c, MPI_Message *d), (a, b, c, d))
REQUEST(Ibarrier, (MPI_Comm a), (a))
REQUEST(Ibcast, (void *a, int b, MPI_Datatype c, int d, MPI_Comm e), (a, b, c, d, e))
REQUEST(Ialltoall, (const void *a, int b, MPI_Datatype c, void *d, int e, MPI_Datatype f,
        MPI_Comm g), (a, b, c, d, e, f, g))
REQUEST(Iallreduce, (const void *a, void *b, int c, MPI_Datatype d, MPI_Op e, MPI_Comm f),
        (a, b, c, d, e, f))
ENDS(1, Request_free, (MPI_Request *r), (r))
ENDS(1, Wait, (MPI_Request *r, MPI_Status *a), (r, a))
ENDS(1, Test, (MPI_Request *r, int *a, MPI_Status *b), (r, a, b))
ENDS(n, Waitall, (int n, MPI_Request *r, MPI_Status *a), (n, r, a))
ENDS(n, Testall, (int n, MPI_Request *r, int *a, MPI_Status *b), (n, r, a, b))
ENDS(n, Waitany, (int n, MPI_Request *r, int *a, MPI_Status *b), (n, r, a, b))
ENDS(n, Testsome, (int n, MPI_Request *r, int *a, int *b, MPI_Status *c), (n, r, a, b, c))

GROUP(Comm_group, (MPI_Comm a), (a))
GROUP(Comm_remote_group, (MPI_Comm a), (a))
GROUP(Group_union, (MPI_Group a, MPI_Group b), (a, b))
GROUP(Group_difference, (MPI_Group a, MPI_Group b), (a, b))
GROUP(Group_incl, (MPI_Group a, int b, const int *c), (a, b, c))
WRAP(Group_free, (MPI_Group *a), (a), live[GROUPS] -= *a != MPI_GROUP_EMPTY, )

MAKES(OPS, MPI_Op, MPI_OP_NULL, Op_create, (MPI_User_function *a, int b), (a, b))
COUNT(OPS, -1, Op_free, (MPI_Op *a), (a))
/* clang-format on */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
