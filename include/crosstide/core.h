/** \file
 * Basic types, starting and ending the library, and errors.
 *
 * A redist is an exchange that is set up once and run many times. A rank's *peers* in it are the
 * ranks that it sends to or receives from.
 *
 * Each function is marked *local* (it never waits for another rank), *with peers* (the ranks that
 * exchange data with this one call it too, in the same order) or *collective* (all ranks of the
 * communicator do). Every input may be freed as soon as a constructor returns.
 */
#ifndef CROSSTIDE_CORE_H
#define CROSSTIDE_CORE_H

#include <inttypes.h>
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A global index: any value from -XT_INT_MAX to XT_INT_MAX. */
typedef int64_t Xt_int;
typedef uint64_t Xt_uint; /**< The unsigned type of the same width. */
typedef uint64_t Xt_uid;  /**< Identifies an index list for the life of the process. */

#define XT_INT_MAX INT64_MAX    /**< The largest index. */
#define XT_INT_MIN (-INT64_MAX) /**< The smallest index. */
#define XT_INT_FMT PRId64       /**< Prints an Xt_int: `printf("%" XT_INT_FMT, index)`. */
#define Xt_int_dt MPI_INT64_T   /**< The MPI datatype of Xt_int. */
#define Xt_uint_dt MPI_UINT64_T /**< The MPI datatype of Xt_uint. */

typedef struct Xt_idxlist_ *Xt_idxlist; /**< The global indices of a rank's points, in order. */
typedef struct Xt_xmap_ *Xt_xmap;       /**< Who sends which position to whom. */
typedef struct Xt_redist_ *Xt_redist;   /**< A map bound to an element type and a memory layout. */
typedef struct Xt_request_ *Xt_request; /**< An exchange in flight. */
typedef struct Xt_config_ *Xt_config;   /**< Settings for constructors. */

/** Consecutive positions: rising from `start` if `size` is positive, falling if negative. */
struct Xt_pos_ext {
  int start, size;
};

/** What functions return, and what an error handler is told. */
enum Xt_status {
  XT_SUCCESS,       /**< No error. */
  XT_ERR_ARGUMENT,  /**< An argument cannot be right. */
  XT_ERR_RANGE,     /**< A value overflows its type or passes a stated limit. */
  XT_ERR_MEMORY,    /**< An allocation failed. */
  XT_ERR_MISMATCH,  /**< Two ranks disagree. */
  XT_ERR_COLLISION, /**< Two values would land in one place. */
  XT_ERR_NOT_FOUND, /**< Nobody holds an index or a name. */
  XT_ERR_STATE,     /**< The call is not allowed now. */
  XT_ERR_OPERATOR,  /**< A user's operator reported failure. */
  XT_ERR_PEER,      /**< A peer's side of the exchange failed. */
  XT_ERR_SYSTEM,    /**< An MPI call or a system call failed. */
  XT_ERR_DEADLOCK   /**< Ranks wait for each other in a circle. */
};

/** A few words for a value of Xt_status, such as "out of memory". Never NULL. *Local.* */
const char *xt_status_string(int status);

/** Starts the library, after MPI_Init. Further calls do nothing. *Local.*
 * \param default_comm the ranks that will call xt_finalize() together, for the run report */
int xt_initialize(MPI_Comm default_comm);

/** Ends the library; it can be initialised again. All ranks that shared a communicator through it
 * call this, or leave it to MPI_Finalize. It is *local*, but *collective* over the default
 * communicator when `CROSSTIDE_REPORT` is set. */
int xt_finalize(void);

/** Whether xt_initialize() has ever been called. *Local.* */
int xt_initialized(void);

/** Whether xt_finalize() has been called since the last xt_initialize(). *Local.* */
int xt_finalized(void);

/** The library's version, such as "1.1.0". *Local.* */
const char *xt_version(void);

/** Called once by a function that fails, just before it returns. The message names the function,
 * the rank in MPI_COMM_WORLD that made the mistake, the cause and the offending value. */
typedef void (*Xt_error_handler)(int status, const char *message, void *user_data);

/** Replaces the default handler, which prints the message and aborts the job; NULL restores it.
 * If the handler returns, constructors give NULL and other calls a non-zero status, or -1 where
 * they return a count. Set the same handler on all ranks, while no other thread is in the library.
 * It may be called before xt_initialize(). *Local.* */
int xt_set_error_handler(Xt_error_handler handler, void *user_data);

/** Reports a failure as the library does, for language bindings and users' own maps. *Local.*
 * \param function the name that the message starts with
 * \param status a value of Xt_status other than XT_SUCCESS
 * \param cause follows the words "rank N" in the message, such as "passed no array"
 * \return `status`, if the handler returns */
int xt_raise_error(const char *function, int status, const char *cause);

/** Fails if an array that the host is about to use lies in a GPU's own memory, for language
 * bindings that copy arrays. For managed memory it waits for the GPU's work, as an exchange does.
 * *Local.* \param name of the argument, for the message */
int xt_check_host_array(const void *array, const char *name);

/** Opens a call of a language binding. Until xt_call_end(), messages carry `function` as their name
 * and a handler that returns waits its turn. A collective that is called after xt_raise_error()
 * fails on the other ranks too. Calls nest, and the outermost counts. *Local.*
 * \return the token for xt_call_end() */
int xt_call_begin(const char *function);
/** Closes that call, and runs the handler if anything in it failed. *Local.* */
void xt_call_end(int token);

#ifdef __cplusplus
}
#endif

#endif
