/* One reduction finds the lowest rank that has failed, and the least and greatest of each value.
 * It has the same length in every call, so it also matches between ranks that make different calls.
 * Only a call that fails sends more, to tell all ranks why. */
#include "comm/agree.h"

#include <stdarg.h>
#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "comm/collective.h"

uint64_t xti_hash_text(uint64_t hash, const char *text) {
  uint64_t folded = 0;
  for (; *text; text++) folded = (folded ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
  return xti_hash(hash, folded);
}

void xti_arguments_add(struct xti_arguments *arguments, const char *format, ...) {
  char addition[2 * XTI_ARGUMENTS_TEXT];
  va_list values;
  va_start(values, format);
  vsnprintf(addition, sizeof addition, format, values);
  va_end(values);
  arguments->hash = xti_hash_text(arguments->hash, addition);
  const size_t used = strlen(arguments->text);
  const size_t room = sizeof arguments->text - used;
  if ((size_t)snprintf(arguments->text + used, room, "%s", addition) >= room)
    memcpy(arguments->text + sizeof arguments->text - sizeof "...", "...", sizeof "...");
}

void xti_arguments_add_ints(struct xti_arguments *arguments, const char *before, const int *values,
                            int count, const char *between) {
  for (int i = 0; i < count; i++)
    xti_arguments_add(arguments, "%s%d", i ? between : before, values[i]);
}

int xti_arguments_compare(const struct xti_arguments *mine, const struct xti_arguments *theirs,
                          int world_rank) {
  if (mine->hash == theirs->hash) return 0;
  if (strcmp(mine->text, theirs->text) == 0)
    return xti_fail(XT_ERR_MISMATCH,
                    "and rank %d both passed %s, but with different blocks or ranks", world_rank,
                    mine->text);
  return xti_fail(XT_ERR_MISMATCH, "passed %s, but rank %d passed %s", mine->text, world_rank,
                  theirs->text);
}

/* Under MPI_MIN, the complement of a value gives the complement of the greatest. */
struct range {
  int64_t least, complement;
};

static struct range range_of(int64_t value) { return (struct range){value, ~value}; }

static bool differs(struct range range) { return range.least != ~range.complement; }

static int share_failure(MPI_Comm wire, int failed_rank) {
  struct xti_failure failure = *xti_failure();
  if (xti_broadcast(wire, &failure, sizeof failure, MPI_BYTE, failed_rank)) return xti_status();
  return xti_fail_like(&failure);
}

static int explain_difference(MPI_Comm wire, const struct xti_arguments *arguments) {
  struct {
    struct xti_arguments arguments;
    int64_t world_rank;
  } first = {*arguments, 0};
  int world_rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  first.world_rank = world_rank;
  if (!xti_broadcast(wire, &first, sizeof first, MPI_BYTE, 0))
    xti_arguments_compare(arguments, &first.arguments, (int)first.world_rank);
  return xti_agree(wire);
}

static int agree(MPI_Comm wire, const struct xti_arguments *arguments, int count,
                 const struct xti_named_value *values) {
  int rank;
  MPI_Comm_rank(wire, &rank);
  struct {
    int64_t failed_rank;
    struct range hash, values[XTI_MAX_NAMED_VALUES];
  } all = {.failed_rank = xti_status() ? rank : INT64_MAX,
           .hash = range_of((int64_t)arguments->hash)};
  for (int i = 0; i < XTI_MAX_NAMED_VALUES; i++)
    all.values[i] = range_of(i < count ? values[i].value : 0);
  if (xti_allreduce(wire, &all, sizeof all / sizeof(int64_t), MPI_INT64_T, MPI_MIN))
    return xti_status();
  if (all.failed_rank != INT64_MAX) return share_failure(wire, (int)all.failed_rank);
  for (int i = 0; i < XTI_MAX_NAMED_VALUES; i++)
    if (differs(all.values[i]))
      return xti_fail(
          XT_ERR_MISMATCH, "finds that the ranks differ in their %s, from %" PRId64 " to %" PRId64,
          i < count ? values[i].name : "call", all.values[i].least, ~all.values[i].complement);
  return differs(all.hash) ? explain_difference(wire, arguments) : 0;
}

static const struct xti_arguments no_arguments = {.text = "the arguments of another call"};

int xti_agree(MPI_Comm wire) { return agree(wire, &no_arguments, 0, NULL); }

int xti_agree_on(MPI_Comm wire, const struct xti_arguments *arguments) {
  return agree(wire, arguments, 0, NULL);
}

int xti_agree_on_values(MPI_Comm wire, int count, const struct xti_named_value *values) {
  return agree(wire, &no_arguments, count, values);
}
