#include "comm/agree.h"

#include <limits.h>
#include <stdarg.h>
#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "comm/comm.h"

uint64_t xti_hash_text(uint64_t hash, const char *text) {
  uint64_t folded = 0;
  for (; *text; text++) folded = (folded ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
  return xti_hash(hash, folded);
}

void xti_terms_add(struct xti_terms *terms, const char *format, ...) {
  char addition[2 * XTI_TERMS_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(addition, sizeof addition, format, arguments);
  va_end(arguments);
  terms->hash = xti_hash_text(terms->hash, addition);
  size_t used = strlen(terms->text), room = sizeof terms->text - used;
  if ((size_t)snprintf(terms->text + used, room, "%s", addition) >= room)
    memcpy(terms->text + sizeof terms->text - sizeof "...", "...", sizeof "...");
}

void xti_terms_add_ints(struct xti_terms *terms, const char *before, const int *values, int count,
                        const char *between) {
  for (int i = 0; i < count; i++) xti_terms_add(terms, "%s%d", i ? between : before, values[i]);
}

int xti_terms_compare(const struct xti_terms *mine, const struct xti_terms *theirs,
                      int world_rank) {
  if (mine->hash == theirs->hash) return 0;
  if (strcmp(mine->text, theirs->text) == 0)
    return xti_fail(XT_ERR_MISMATCH,
                    "and rank %d both passed %s, but with different blocks or ranks", world_rank,
                    mine->text);
  return xti_fail(XT_ERR_MISMATCH, "passed %s, but rank %d passed %s", mine->text, world_rank,
                  theirs->text);
}

int xti_agree(MPI_Comm intracomm) {
  int rank, first_failed;
  MPI_Comm_rank(intracomm, &rank);
  int mine = xti_status() ? rank : INT_MAX;
  if (xti_mpi(MPI_Allreduce(&mine, &first_failed, 1, MPI_INT, MPI_MIN, intracomm)))
    return xti_status();
  if (first_failed == INT_MAX) return 0;
  struct xti_failure failure = *xti_failure();
  MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first_failed, intracomm);
  return xti_fail_like(&failure);
}

int xti_agree_on(MPI_Comm intracomm, const struct xti_terms *terms) {
  /* A bit that differs between ranks is set both in the hash and in its complement. */
  uint64_t any[] = {xti_status() != 0, terms->hash, ~terms->hash};
  if (xti_mpi(MPI_Allreduce(MPI_IN_PLACE, any, 3, MPI_UINT64_T, MPI_BOR, intracomm)))
    return xti_status();
  if (any[0]) return xti_agree(intracomm);
  if (!(any[1] & any[2])) return 0;
  struct {
    struct xti_terms terms;
    int64_t world_rank;
  } first = {*terms, 0};
  int world_rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  first.world_rank = world_rank;
  if (!xti_mpi(MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, intracomm)))
    xti_terms_compare(terms, &first.terms, (int)first.world_rank);
  return xti_agree(intracomm);
}
