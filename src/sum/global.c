/* Exact sums across ranks. Digits are integers, so MPI may add them in any order. The first
 * reduction has a fixed size, so that a rank can take part in it whatever its mistake. */
#include <crosstide/sum.h>
#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "comm/agree.h"
#include "comm/collective.h"
#include "sum/exact.h"

enum { FIRST_FIELDS = 16, WORDS = sizeof(struct xti_exact) / sizeof(int64_t) };

struct first_round {
  /* The ranks agree on the number of fields just if the mean square is the square of the mean. */
  uint64_t failures, fields, squares;
  struct xti_exact sums[FIRST_FIELDS];
};

static int add_up(void *words, size_t bytes, MPI_Comm comm) {
  return xti_allreduce(comm, words, (int)(bytes / sizeof(int64_t)), MPI_UINT64_T, MPI_SUM);
}

static int check_num_fields(int num_fields) {
  if (num_fields <= INT_MAX / WORDS) return xti_check_count(num_fields, "num_fields");
  return xti_fail(XT_ERR_RANGE, "passed %d fields, and the limit is %d", num_fields,
                  INT_MAX / WORDS);
}

static int reduce(struct xti_exact *sums, int num_fields, int room, double *results,
                  MPI_Comm comm) {
  if (xti_status() || check_num_fields(num_fields) || xti_check_array(results, num_fields, "sums"))
    num_fields = 0;
  const int early = (int)xti_min(num_fields, room);
  const uint64_t mine = (uint64_t)num_fields;
  const size_t bytes = offsetof(struct first_round, sums) + (size_t)room * sizeof *sums;
  struct first_round first;
  memset(&first, 0, bytes);
  first.failures = xti_status() != 0;
  first.fields = mine;
  first.squares = mine * mine;
  for (int f = 0; f < num_fields; f++) xti_exact_carry(&sums[f]);
  for (int f = 0; f < early; f++) first.sums[f] = sums[f];
  if (add_up(&first, bytes, comm)) return xti_status();
  if (first.failures) return xti_agree(comm);
  int size;
  MPI_Comm_size(comm, &size);
  if (first.fields != mine * (uint64_t)size || first.squares != mine * mine * (uint64_t)size)
    return xti_fail(XT_ERR_MISMATCH, "sums %d fields, and another rank does not", num_fields);
  if (num_fields > early && add_up(sums + early, (size_t)(num_fields - early) * sizeof *sums, comm))
    return xti_status();
  for (int f = 0; f < num_fields; f++)
    results[f] = xti_exact_round(f < early ? &first.sums[f] : &sums[f]);
  return 0;
}

static int finish(struct xti_exact *sums, int num_fields, int room, double *results,
                  MPI_Comm comm) {
  struct xti_comm *state = xti_comm_acquire(comm);
  int status = state ? reduce(sums, num_fields, room, results, state->wire) : xti_status();
  xti_comm_release(state);
  return status;
}

int xti_exact_finish(struct xti_exact *sums, int num_fields, double *results, MPI_Comm comm) {
  return finish(sums, num_fields, FIRST_FIELDS, results, comm);
}

static void sum_locally(struct xti_exact *sum, const double *values, size_t count) {
  xti_exact_start(sum);
  if (count > PTRDIFF_MAX / sizeof *values)
    xti_record(XT_ERR_ARGUMENT, "passed a count (%zu) that no array has", count);
  else if (!xti_check_array(values, (int64_t)count, "values"))
    xti_exact_add(sum, &(struct xti_summands){values, (int64_t)count, .stride = sizeof *values});
}

int xt_sum_exact(const double *values, size_t count, double *sum, MPI_Comm comm) {
  XTI_API;
  struct xti_exact local;
  xti_check_array(sum, 1, "sum");
  sum_locally(&local, values, count);
  return finish(&local, 1, 1, sum, comm);
}

int xt_sum_exact_fields(int num_fields, const double *const *fields, const size_t *counts,
                        double *sums, MPI_Comm comm) {
  XTI_API;
  struct xti_exact *local = NULL;
  if (!check_num_fields(num_fields) && !xti_check_array(fields, num_fields, "fields") &&
      !xti_check_array(counts, num_fields, "counts"))
    local = xti_alloc(num_fields, sizeof *local);
  for (int f = 0; local && f < num_fields; f++) sum_locally(&local[f], fields[f], counts[f]);
  int status = xti_exact_finish(local, local ? num_fields : 0, sums, comm);
  free(local);
  return status;
}
