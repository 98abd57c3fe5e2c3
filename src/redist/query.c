/* What a redist tells of itself. */
#include <crosstide/redist.h>
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "redist/redist.h"
#include "redist/usage.h"

int xt_redist_get_num_send_msg(Xt_redist redist) {
  XTI_API;
  return xti_redist_check(redist) ? -1 : redist->schedule->count[XTI_OUT];
}

int xt_redist_get_num_recv_msg(Xt_redist redist) {
  XTI_API;
  return xti_redist_check(redist) ? -1 : redist->schedule->count[XTI_IN];
}

int xt_redist_get_num_arrays(Xt_redist redist) {
  XTI_API;
  return xti_redist_check(redist) ? -1 : redist->schedule->num_arrays;
}

MPI_Comm xt_redist_get_MPI_Comm(Xt_redist redist) {
  XTI_API;
  return xti_redist_check(redist) ? MPI_COMM_NULL : redist->comm->handle;
}

static int describe(Xt_redist redist, int direction, int index, struct Xt_msg_info *info) {
  if (xti_redist_check(redist) || xti_check_pointer(info, "info") ||
      xti_check_below(index, redist->schedule->count[direction], "index"))
    return xti_status();
  const struct xti_route *route = &redist->schedule->routes[direction][index];
  const struct xti_link *link = &redist->links[direction][index];
  *info = (struct Xt_msg_info){route->rank, link->transport->kind(link, &route->message),
                               route->message.size};
  return 0;
}

int xt_redist_get_send_msg(Xt_redist redist, int index, struct Xt_msg_info *info) {
  XTI_API;
  return describe(redist, XTI_OUT, index, info);
}

int xt_redist_get_recv_msg(Xt_redist redist, int index, struct Xt_msg_info *info) {
  XTI_API;
  return describe(redist, XTI_IN, index, info);
}

int xt_redist_set_name(Xt_redist redist, const char *name) {
  XTI_API;
  if (xti_redist_check(redist) || xti_check_pointer(name, "name")) return xti_status();
  char *copy = xti_duplicate(name, (int64_t)strlen(name) + 1, 1);
  if (!copy) return xti_status();
  /* It goes into tables, a line for each redist. */
  for (char *c = copy; *c; c++)
    if ((unsigned char)*c < ' ' || *c == '\177') *c = '?';
  free(redist->name);
  redist->name = copy;
  size_t length = strnlen(copy, XTI_NAME_SIZE - 1);
  while (length > 0 && (copy[length] & 0xc0) == 0x80) length--; /* a whole UTF-8 character */
  snprintf(redist->endpoint->name, XTI_NAME_SIZE, "%.*s", (int)length, copy);
  if (redist->usage) xti_usage_set_name(redist->usage, redist->endpoint->name);
  return 0;
}

int xt_redist_print(Xt_redist redist, FILE *stream) {
  XTI_API;
  if (xti_redist_check(redist) || xti_check_pointer(stream, "stream")) return xti_status();
  const struct xti_schedule *schedule = redist->schedule;
  fprintf(stream, "redist%s%s on rank %d: %d array%s\n", redist->name ? " " : "",
          redist->name ? redist->name : "", redist->comm->rank - redist->comm->local_base,
          schedule->num_arrays, schedule->num_arrays == 1 ? "" : "s");
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++)
    for (int i = 0; i < schedule->count[direction]; i++) {
      const struct xti_message *message = &schedule->routes[direction][i].message;
      struct Xt_msg_info info = {0};
      char shape[120] = "0";
      describe(redist, direction, i, &info);
      if (message->num_segments > 0)
        xti_pattern_describe(message->segments->pattern, shape, sizeof shape);
      fprintf(stream, "  %-4s %d: %" PRId64 " bytes, %s, as %s",
              direction == XTI_OUT ? "to" : "from", info.rank, info.bytes,
              xti_transport_name(info.transport), shape);
      if (message->num_segments > 1) fprintf(stream, " and %d more", message->num_segments - 1);
      fputc('\n', stream);
    }
  return 0;
}
