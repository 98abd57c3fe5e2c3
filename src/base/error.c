#include "base/error.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

enum { MESSAGE_SIZE = XTI_CAUSE_SIZE + 120 };

_Thread_local struct xti_call xti_call;
bool xti_running;

/* Initial-exec storage is scarce in a library loaded by dlopen, so the large part lies apart. */
static _Thread_local struct xti_failure first_failure;

static Xt_error_handler user_handler;
static void *user_handler_data;

static bool mpi_is_running(void) {
  int started;
  int ended;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started && !ended;
}

const char *xti_call_name(void) { return xti_call.function ? xti_call.function : "crosstide"; }

int xti_own_world_rank(void) {
  int rank = 0;
  if (mpi_is_running()) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

static void compose(char message[MESSAGE_SIZE]) {
  snprintf(message, MESSAGE_SIZE, "%.80s: rank %d %s", xti_call_name(), first_failure.world_rank,
           first_failure.cause);
}

void xti_warn(const char *format, ...) {
  char text[XTI_CAUSE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  fprintf(stderr, "crosstide: rank %d %s\n", xti_own_world_rank(), text);
}

void xti_abort(void) {
  char message[MESSAGE_SIZE];
  compose(message);
  fprintf(stderr, "%s\n", message);
  fflush(NULL);
  usleep(100000); /* launchers drop output that they have not read when the abort arrives */
  if (mpi_is_running()) MPI_Abort(MPI_COMM_WORLD, 1);
  abort();
}

void xti_call_handler(void) {
  char message[MESSAGE_SIZE];
  compose(message);
  int status = xti_call.status;
  xti_call = (struct xti_call){0}; /* the handler may call the library, or never return */
  if (!user_handler) xti_abort();
  user_handler(status, message, user_handler_data);
}

int xti_fail_like(const struct xti_failure *failure) {
  if (xti_call.status) return xti_call.status;
  first_failure = *failure;
  first_failure.cause[XTI_CAUSE_SIZE - 1] = '\0';
  xti_call.status = failure->status;
  if (!user_handler) xti_abort();
  return xti_call.status;
}

void xti_record(int status, const char *format, ...) {
  struct xti_failure failure = {.status = status};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(failure.cause, sizeof failure.cause, format, arguments);
  va_end(arguments);
  failure.world_rank = xti_own_world_rank();
  xti_fail_like(&failure);
}

const struct xti_failure *xti_failure(void) { return &first_failure; }

bool xti_handler_is_set(void) { return user_handler != NULL; }

int xti_mpi(int result) {
  if (result == MPI_SUCCESS) return 0;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length;
  MPI_Error_string(result, text, &length);
  return xti_fail(XT_ERR_SYSTEM, "got an error from MPI: %s", text);
}

const char *xt_status_string(int status) {
  switch ((enum Xt_status)status) {
  case XT_SUCCESS: return "success";
  case XT_ERR_ARGUMENT: return "invalid argument";
  case XT_ERR_RANGE: return "value out of range";
  case XT_ERR_MEMORY: return "out of memory";
  case XT_ERR_MISMATCH: return "ranks disagree";
  case XT_ERR_COLLISION: return "two values for one destination";
  case XT_ERR_NOT_FOUND: return "index or name not found";
  case XT_ERR_STATE: return "call not allowed now";
  case XT_ERR_OPERATOR: return "user's operator failed";
  case XT_ERR_PEER: return "peer failed";
  case XT_ERR_SYSTEM: return "MPI call or system call failed";
  case XT_ERR_DEADLOCK: return "ranks wait for each other";
  }
  return "unknown status";
}

int xt_set_error_handler(Xt_error_handler handler, void *user_data) {
  user_handler = handler;
  user_handler_data = user_data;
  return 0;
}

int xt_raise_error(const char *function, int status, const char *cause) {
  const bool outermost = xti_call_enter(function ? function : __func__);
  if (status == XT_SUCCESS) status = XT_ERR_ARGUMENT;
  xti_record(status, "%s", cause ? cause : "failed");
  xti_call_leave(&outermost);
  return status;
}

int xt_call_begin(const char *function) { return xti_call_enter(function ? function : __func__); }

void xt_call_end(int token) { xti_call_leave(&(const bool){token != 0}); }
