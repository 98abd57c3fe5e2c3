/* Only the master writes: launchers interleave the output of different ranks as they like. */
#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "base/alloc.h"
#include "context/context.h"

static int write_text(FILE *stream, const char *text, size_t length) {
  if (!stream) stream = stdout;
  if ((length == 0 || fwrite(text, 1, length, stream) == length) && fflush(stream) == 0) return 0;
  return xti_fail(XT_ERR_SYSTEM, "could not write %zu characters: %s", length, strerror(errno));
}

int xt_context_write_master(Xt_context context, FILE *stream, const char *text, int length) {
  XTI_API;
  if (xti_context_check(context) || xti_check_array(text, length, "text")) return xti_status();
  return context->rank == XT_MASTER ? write_text(stream, text, (size_t)length) : 0;
}

int xt_context_write_ordered(Xt_context context, FILE *stream, const char *text, int length) {
  XTI_API;
  if (xti_context_check(context)) return xti_status();
  xti_check_array(text, length, "text");
  void *all = NULL;
  if (xt_context_collect_varying(context, text, length, MPI_CHAR, &all, context->counts) || !all)
    return xti_status();
  size_t total = 0;
  for (int rank = 0; rank < context->size; rank++) total += (size_t)context->counts[rank];
  write_text(stream, all, total);
  free(all);
  return xti_status();
}

typedef int writer(Xt_context context, FILE *stream, const char *text, int length);

/* The writer runs after a failure too, as the other ranks may be waiting in it. */
static __attribute__((format(printf, 3, 0))) int print(writer *write, Xt_context context,
                                                       const char *format, va_list arguments) {
  char *text = NULL;
  int length = 0;
  if (!xti_check_pointer(format, "format")) {
    va_list trial;
    va_copy(trial, arguments);
    length = vsnprintf(NULL, 0, format, trial);
    va_end(trial);
    if (length < 0)
      xti_record(XT_ERR_ARGUMENT, "could not format \"%.80s\"", format);
    else if ((text = xti_alloc((int64_t)length + 1, 1)))
      vsnprintf(text, (size_t)length + 1, format, arguments);
  }
  write(context, NULL, text, text ? length : 0);
  free(text);
  return xti_status();
}

int xt_print_master(Xt_context context, const char *format, ...) {
  XTI_API;
  va_list arguments;
  va_start(arguments, format);
  int status = print(xt_context_write_master, context, format, arguments);
  va_end(arguments);
  return status;
}

int xt_print_ordered(Xt_context context, const char *format, ...) {
  XTI_API;
  va_list arguments;
  va_start(arguments, format);
  int status = print(xt_context_write_ordered, context, format, arguments);
  va_end(arguments);
  return status;
}
