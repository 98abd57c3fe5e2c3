/* Recording a failure where it happens, and reporting it when the public function returns. */
#ifndef XTI_BASE_ERROR_H
#define XTI_BASE_ERROR_H

#include <crosstide/core.h>
#include <stdbool.h>

#include "base/host_access.h"

enum { XTI_CAUSE_SIZE = 1000 };

/* Plain data, so that it can be sent to the other ranks concerned. */
struct xti_failure {
  int status, world_rank;
  char cause[XTI_CAUSE_SIZE];
};

struct xti_call {
  const char *function;              /* the outermost public function on this thread, or NULL */
  int status;                        /* of its first failure */
  const struct xti_comm *collective; /* whose ranks it needs all of; see xti_begin_collective */
};

extern _Thread_local struct xti_call xti_call __attribute__((tls_model("initial-exec")));
extern bool xti_running; /* between xt_initialize and xt_finalize */

void xti_call_handler(void);

static inline bool xti_call_enter(const char *function) {
  if (xti_call.function) return false;
  xti_call.function = function;
  return true;
}

static inline void xti_call_leave(const bool *outermost) {
  if (!*outermost) return;
  if (xti_call.status) xti_call_handler();
  xti_call.function = NULL;
  xti_call.collective = NULL;
}

/* The first line of every public function that can fail. Public functions may call one another:
 * the handler runs once, when the outermost returns, and the message carries that one's name. */
#define XTI_API                                                                                    \
  const bool xti_outermost __attribute__((cleanup(xti_call_leave), unused)) =                      \
      xti_call_enter(__func__)

void xti_record(int status, const char *format, ...) __attribute__((format(printf, 2, 3), cold));

/* Records the call's first failure and gives `status`, a constant. Without a user's handler it
 * aborts the job instead. The text follows "rank N", as in "passed a negative count (%d)". */
#define xti_fail(status, ...) (xti_record(status, __VA_ARGS__), (int)(status))

/* The status of the call's first failure, or 0: for after a function that returned NULL. */
static inline int xti_status(void) { return xti_call.status; }

/* The call's first failure, and the adoption of another rank's, which returns its status. */
const struct xti_failure *xti_failure(void);
int xti_fail_like(const struct xti_failure *failure);

/* Takes back the call's failure, a copy of which xti_fail_like is to report in a later call. */
static inline void xti_forget_failure(void) { xti_call.status = 0; }

/* Prints a line, for something that is amiss but fails no call. The text follows "rank N". */
void xti_warn(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

/* The name of the outermost public function, and this process's rank in MPI_COMM_WORLD. */
const char *xti_call_name(void);
int xti_own_world_rank(void);

/* Whether a failure on this rank may leave the job running. */
bool xti_handler_is_set(void);

/* Prints the call's first failure and ends the job. */
_Noreturn void xti_abort(void);

/* Turns the result of an MPI call into a status. */
int xti_mpi(int result);

/* Each gives 0, or fails with a message that names the argument. */
static inline int xti_check_running(void) {
  return xti_running ? 0 : xti_fail(XT_ERR_STATE, "called it without xt_initialize");
}

static inline int xti_check_pointer(const void *pointer, const char *name) {
  return pointer ? 0 : xti_fail(XT_ERR_ARGUMENT, "passed NULL for %s", name);
}

static inline int xti_check_count(int64_t count, const char *name) {
  return count >= 0 ? 0
                    : xti_fail(XT_ERR_ARGUMENT, "passed a negative %s (%" PRId64 ")", name, count);
}

/* For an array that the host will use. It may be NULL only if it is empty. */
static inline int xti_check_array(const void *array, int64_t count, const char *name) {
  if (count < 0)
    return xti_fail(XT_ERR_ARGUMENT, "passed a negative count (%" PRId64 ") for %s", count, name);
  if (count == 0) return 0;
  return array ? xti_check_on_host(array, name) : xti_check_pointer(array, name);
}

/* Enum values and ranks run from 0 to `end` - 1. */
static inline int xti_check_below(int value, int end, const char *name) {
  if (value >= 0 && value < end) return 0;
  return xti_fail(XT_ERR_ARGUMENT, "passed %d for %s, which is outside 0 to %d", value, name,
                  end - 1);
}

#endif
