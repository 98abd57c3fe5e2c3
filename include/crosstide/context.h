/** \file
 * The parallel context: the collectives that a model needs beside its exchanges.
 *
 * A context's messages match no others. One thread at a time may use it. Rank 0 is the master.
 * Data is `count` elements of any committed MPI datatype; an *object* is a string of MPI_BYTE whose
 * length only its sender knows. In C11, the macros at the end take the datatype from the pointer.
 *
 * A mistake in a collective causes no hang: it fails the call on each rank whose result depends on
 * the rank that made it, and leaves that result undefined. The exception is ranks that disagree on
 * who talks to whom, through different roots or distances: see xt_context_set_strict().
 */
#ifndef CROSSTIDE_CONTEXT_H
#define CROSSTIDE_CONTEXT_H

#include "core.h"
#include "op.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Xt_context_ *Xt_context; /**< A group of ranks with private traffic. */

enum {
  XT_MASTER = 0,      /**< The master's rank. */
  XT_ANY_SOURCE = -1, /**< Receives from any rank. */
  XT_ANY_TAG = -1,    /**< Receives with any tag. */
  XT_MAX_TAG = 32767  /**< Tags run from 0 to this. */
};

/** Starts MPI (MPI_THREAD_SERIALIZED) and the library, and gives a context over MPI_COMM_WORLD that
 * owns both. The arguments are those of `main`, or NULL. *Collective.* */
Xt_context xt_context_start(int *argc, char ***argv);

/** A context over `comm`, after xt_initialize(). It merges the two groups of an intercommunicator.
 * *Collective.* */
Xt_context xt_context_new(MPI_Comm comm);

/** Frees a context, and ends the library and MPI if it owns them. It ignores NULL. *Collective.* */
int xt_context_finish(Xt_context context);

/** This rank's number. *Local.* */
int xt_context_rank(Xt_context context);
/** The number of ranks. *Local.* */
int xt_context_size(Xt_context context);
/** 1 on the master and 0 elsewhere. *Local.* */
int xt_context_is_master(Xt_context context);

/** A communicator with the context's ranks, valid while the context lives. It serves for
 * collectives and as input to any constructor; duplicate it for messages of your own. Do not free
 * it. *Local.* */
MPI_Comm xt_context_get_MPI_Comm(Xt_context context);

/** With `strict` not 0, the ranks compare their arguments before each later collective, at the cost
 * of two small reductions. Every mistake in an argument then fails on all ranks, different roots,
 * distances and even different calls included. *Collective.* */
int xt_context_set_strict(Xt_context context, int strict);

/** Returns when all ranks have called it. *Collective.* */
int xt_context_barrier(Xt_context context);

/** What a receive got. */
struct Xt_envelope {
  int source, tag;
  int count; /**< Elements, or bytes of an object. */
};

/** Sends to `destination`, and may wait until that receives, unless it is this rank. A call that is
 * refused sends nothing. Called *with peers*. */
int xt_context_send(Xt_context context, const void *data, int count, MPI_Datatype datatype,
                    int destination, int tag);

/** Receives at most `capacity` elements; a longer message is an error. Called *with peers*.
 * \param envelope may be NULL, and then a shorter message is an error too */
int xt_context_recv(Xt_context context, void *data, int capacity, MPI_Datatype datatype, int source,
                    int tag, struct Xt_envelope *envelope);

/** Receives an object into new memory, which the caller releases with `free`. Called *with peers*.
 */
int xt_context_recv_object(Xt_context context, void **object, int source, int tag,
                           struct Xt_envelope *envelope);

/** Copies the root's data to all other ranks. *Collective.* */
int xt_context_broadcast(Xt_context context, void *data, int count, MPI_Datatype datatype,
                         int root);

/** Copies the root's `*size` bytes at `*object`. The other ranks get the size and new memory, which
 * they release with `free`. *Collective.* */
int xt_context_broadcast_object(Xt_context context, void **object, int *size, int root);

/** Works on the data of a tree broadcast. `stage` is this rank's depth: 0 at the root.
 * \return 0, or any other value to fail with XT_ERR_OPERATOR here and further down the tree */
typedef int (*Xt_stage_function)(void *data, int count, MPI_Datatype datatype, int stage,
                                 void *user_data);

/** Broadcasts down a binary tree: counting from the root, rank n passes the data to ranks 2n + 1
 * and 2n + 2. Each rank first runs `function` on it, unless that is NULL. *Collective.* */
int xt_context_broadcast_tree(Xt_context context, void *data, int count, MPI_Datatype datatype,
                              int root, Xt_stage_function function, void *user_data);

/** Puts each rank's `count` elements into the master's `all`, in rank order. Other ranks may pass
 * NULL for it. *Collective.* */
int xt_context_collect(Xt_context context, const void *data, int count, MPI_Datatype datatype,
                       void *all);

/** xt_context_collect() to any root. *Collective.* */
int xt_context_collect_to(Xt_context context, const void *data, int count, MPI_Datatype datatype,
                          void *all, int root);

/** xt_context_collect() for objects, and for counts that differ. The master gets new memory in
 * `*all`, which it releases with `free`, and each rank's count in `counts`. Other ranks may pass
 * NULL for both. The datatype's bytes must lie within its extent. *Collective.* */
int xt_context_collect_varying(Xt_context context, const void *data, int count,
                               MPI_Datatype datatype, void **all, int *counts);

/** Puts one element from each rank into every rank's `all`, in rank order. *Collective.* */
int xt_context_collect_all(Xt_context context, const void *value, MPI_Datatype datatype, void *all);

/** Combines all ranks' arrays, element by element and in rank order, and gives every rank the same
 * bits. `data` and `result` may be the same array. *Collective.* */
int xt_context_reduce(Xt_context context, const void *data, void *result, int count,
                      MPI_Datatype datatype, Xt_op op);

/** Sends `data` to the rank `distance` further round the ring, and receives `result` from the rank
 * as far back. The distance has any sign and size. The two may be the same array. *Collective.* */
int xt_context_shift(Xt_context context, const void *data, void *result, int count,
                     MPI_Datatype datatype, int distance);

/** xt_context_shift() for objects. The caller releases `*result` with `free`. *Collective.* */
int xt_context_shift_object(Xt_context context, const void *object, int size, void **result,
                            int *result_size, int distance);

/** `tiles` holds one tile of `count` elements for each rank. Tile j of rank i trades places with
 * tile i of rank j, through one tile of workspace, or 256 KiB for small tiles. *Collective.* */
int xt_context_transpose(Xt_context context, void *tiles, int count, MPI_Datatype datatype);

/** Derives the receiving side of xt_context_transpose_varying(): each rank's count, the offsets of
 * tiles that follow one another in rank order, and their total. *Collective.* */
int xt_context_transpose_layout(Xt_context context, const int *send_counts, int *recv_counts,
                                int *recv_offsets, int *recv_total);

/** Sends tile j of `data` to rank j, and receives tile i of `result` from rank i. Counts and
 * offsets are in elements. The two arrays do not overlap. *Collective.* */
int xt_context_transpose_varying(Xt_context context, const void *data, const int *send_counts,
                                 const int *send_offsets, void *result, const int *recv_counts,
                                 const int *recv_offsets, MPI_Datatype datatype);

/** Writes and flushes `length` characters on the master, and nothing elsewhere. *Local.*
 * \param stream NULL for the standard output */
int xt_context_write_master(Xt_context context, FILE *stream, const char *text, int length);

/** Writes every rank's text to the master's `stream`, whole and in rank order. *Collective.*
 * \param stream NULL for the standard output */
int xt_context_write_ordered(Xt_context context, FILE *stream, const char *text, int length);

#ifdef __GNUC__
/** Has the compiler check a format string. */
#define XT_PRINTF_LIKE __attribute__((format(printf, 2, 3)))
#else
#define XT_PRINTF_LIKE
#endif

/** `printf` on the master only. *Local.* */
int xt_print_master(Xt_context context, const char *format, ...) XT_PRINTF_LIKE;
/** `printf` through xt_context_write_ordered(). *Collective.* */
int xt_print_ordered(Xt_context context, const char *format, ...) XT_PRINTF_LIKE;

#ifdef __cplusplus
}
#elif defined __STDC_VERSION__ && __STDC_VERSION__ >= 201112L

/* clang-format off */
/** The MPI datatype of the numbers that `pointer` points to. */
#define XT_DATATYPE_OF(pointer) _Generic(*(pointer),                                               \
    char: MPI_CHAR, signed char: MPI_SIGNED_CHAR, unsigned char: MPI_UNSIGNED_CHAR,                \
    short: MPI_SHORT, unsigned short: MPI_UNSIGNED_SHORT,                                          \
    int: MPI_INT, unsigned: MPI_UNSIGNED,                                                          \
    long: MPI_LONG, unsigned long: MPI_UNSIGNED_LONG,                                              \
    long long: MPI_LONG_LONG, unsigned long long: MPI_UNSIGNED_LONG_LONG,                          \
    float: MPI_FLOAT, double: MPI_DOUBLE, long double: MPI_LONG_DOUBLE,                            \
    float _Complex: MPI_C_FLOAT_COMPLEX, double _Complex: MPI_C_DOUBLE_COMPLEX)
/* clang-format on */

/** XT_DATATYPE_OF() for two pointers, which the compiler checks to be of one type. */
#define XT_DATATYPE_OF_BOTH(a, b) XT_DATATYPE_OF(1 ? &*(a) : (b))

/** \name Typed forms
 * \{ */
/** Calls the `xt_context_` function of the same name; the `xt_global_` ones reduce. */
#define xt_send(context, data, count, destination, tag)                                            \
  xt_context_send(context, data, count, XT_DATATYPE_OF(data), destination, tag)
#define xt_recv(context, data, capacity, source, tag, envelope)                                    \
  xt_context_recv(context, data, capacity, XT_DATATYPE_OF(data), source, tag, envelope)
#define xt_broadcast(context, data, count, root)                                                   \
  xt_context_broadcast(context, data, count, XT_DATATYPE_OF(data), root)
#define xt_broadcast_tree(context, data, count, root, function, user_data)                         \
  xt_context_broadcast_tree(context, data, count, XT_DATATYPE_OF(data), root, function, user_data)
#define xt_collect(context, data, count, all)                                                      \
  xt_context_collect(context, data, count, XT_DATATYPE_OF_BOTH(data, all), all)
#define xt_collect_to(context, data, count, all, root)                                             \
  xt_context_collect_to(context, data, count, XT_DATATYPE_OF_BOTH(data, all), all, root)
#define xt_collect_all(context, value, all)                                                        \
  xt_context_collect_all(context, value, XT_DATATYPE_OF_BOTH(value, all), all)
#define xt_global_reduce(context, data, result, count, op)                                         \
  xt_context_reduce(context, data, result, count, XT_DATATYPE_OF_BOTH(data, result), op)
#define xt_global_sum(context, data, result, count)                                                \
  xt_global_reduce(context, data, result, count, XT_SUM)
#define xt_global_min(context, data, result, count)                                                \
  xt_global_reduce(context, data, result, count, XT_MIN)
#define xt_global_max(context, data, result, count)                                                \
  xt_global_reduce(context, data, result, count, XT_MAX)
#define xt_shift(context, data, result, count, distance)                                           \
  xt_context_shift(context, data, result, count, XT_DATATYPE_OF_BOTH(data, result), distance)
#define xt_transpose_tiles(context, tiles, count)                                                  \
  xt_context_transpose(context, tiles, count, XT_DATATYPE_OF(tiles))
#define xt_transpose_varying(context, data, send_counts, send_offsets, result, recv_counts,        \
                             recv_offsets)                                                         \
  xt_context_transpose_varying(context, data, send_counts, send_offsets, result, recv_counts,      \
                               recv_offsets, XT_DATATYPE_OF_BOTH(data, result))
/** \} */

#endif

#endif
