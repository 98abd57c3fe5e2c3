/* The arena: its allocator, what of it can be read, and what a forked child may do. RANKS: 2 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "contract/ring.h"
#include "usage.h"

static Xt_redist new_shared_ring(const struct ring *ring) {
  Xt_config config = xt_config_new();
  xt_config_set_transport(config, XT_TRANSPORT_SHARED);
  Xt_redist redist = xt_redist_p2p_custom_new(ring->map, MPI_DOUBLE, config);
  xt_config_delete(config);
  return redist;
}

static bool holds_only(const unsigned char *bytes, size_t size, int value) {
  return size == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0);
}

START_TEST(fields_never_overlap_and_all_is_given_back) {
  enum { SLOTS = 250, STEPS = 5000 };
  unsigned char *fields[SLOTS] = {0};
  size_t sizes[SLOTS] = {0};
  for (int step = 0; step < STEPS + SLOTS; step++) {
    const int slot = step < STEPS ? test_random(SLOTS) : step - STEPS;
    ck_assert(holds_only(fields[slot], sizes[slot], slot));
    xt_field_free(fields[slot]);
    if (step >= STEPS) continue;
    sizes[slot] = (size_t)test_random(1 << test_random(22));
    fields[slot] = memset(xt_field_alloc(sizes[slot]), slot, sizes[slot]);
    ck_assert_uint_eq((uintptr_t)fields[slot] % 64, 0);
  }
  start_afresh();
  ck_assert_int_lt(arena_file_bytes(), MIB);
  ck_assert_int_lt(readable_arena_bytes(), MIB);
}
END_TEST

START_TEST(only_what_is_in_use_is_readable) {
  enum { SIZE = 300 * MIB };
  struct ring ring = ring_new(LARGE, false);
  Xt_redist redist = new_shared_ring(&ring);
  void *field = test_rank == 0 ? xt_field_alloc(SIZE) : NULL;
  void *above = xt_field_alloc(MIB); /* so that the field leaves a hole */
  ring_round(&ring, redist);
  ck_assert_int_gt(readable_arena_bytes(), SIZE);
  ck_assert_int_lt(readable_arena_bytes(), SIZE + 8 * MIB);
  MPI_Barrier(test_comm);
  xt_field_free(field);
  ring_round(&ring, redist);
  ck_assert_int_lt(readable_arena_bytes(), 8 * MIB);

  test_catch_errors();
  if (field) {
    ck_assert_int_eq(xt_field_free(field), XT_ERR_ARGUMENT);
    test_expect_error("no live field");
  }
  xt_field_free(above);
  xt_redist_delete(redist);
  ring_free(&ring);
}
END_TEST

/* Each hole would split the neighbour's mapping, and each field must still be readable there. */
START_TEST(many_holes_leave_the_rest_usable) {
  enum { FIELDS = 600 };
  struct ring ring = ring_new(LARGE, false);
  Xt_redist redist = new_shared_ring(&ring);
  double *fields[FIELDS];
  for (int i = 0; i < FIELDS; i++) fields[i] = xt_field_alloc(LARGE * sizeof(double));
  for (int i = 0; i < FIELDS; i += 2) xt_field_free(fields[i]);
  for (int i = 1; i < FIELDS; i += 4) {
    ring_fill(&ring, fields[i], i);
    xt_redist_s_exchange1(redist, fields[i], fields[i + 2]);
    ring_check(&ring, fields[i + 2], i);
  }
  for (int i = 1; i < FIELDS; i += 2) xt_field_free(fields[i]);
  xt_redist_delete(redist);
  ring_free(&ring);
}
END_TEST

/* What a child that runs its parent's clean-up would do, and then some. */
static int act_as_child(Xt_redist redist, double *large, double *small) {
  test_catch_errors();
  int failures = xt_redist_s_exchange1(redist, large, large + LARGE) != XT_ERR_STATE;
  failures += xt_field_free(large) + xt_field_free(small);
  xt_redist_delete(redist);
  for (int i = 0; i < 8; i++) {
    const size_t size = (i % 2 ? LARGE : SMALL) * sizeof(double);
    memset(xt_field_alloc(size), 0, size);
  }
  return failures;
}

START_TEST(a_forked_child_leaves_the_arenas_alone) {
  struct ring ring = ring_new(LARGE, false);
  Xt_redist redist = new_shared_ring(&ring);
  double *large = xt_field_alloc(300 * (size_t)MIB);
  double *small = xt_field_alloc(SMALL * sizeof(double));
  ring_fill(&ring, large, 1);
  memset(small, 7, SMALL * sizeof(double));
  xt_redist_s_exchange1(redist, large, ring.dst);
  MPI_Barrier(test_comm);

  const pid_t child = fork();
  if (child == 0) _exit(act_as_child(redist, large, small));
  int status = -1;
  ck_assert_int_eq(waitpid(child, &status, 0), child);
  ck_assert_int_eq(status, 0);
  MPI_Barrier(test_comm);

  ck_assert(holds_only((unsigned char *)small, SMALL * sizeof(double), 7));
  memset(ring.dst, 0, LARGE * sizeof(double));
  xt_redist_s_exchange1(redist, large, ring.dst);
  ring_check(&ring, ring.dst, 1);
  ck_assert_int_eq(xt_field_free(large), 0);
  ck_assert_int_eq(xt_field_free(small), 0);
  xt_redist_delete(redist);
  ring_free(&ring);
}
END_TEST

START_TEST(locking_all_memory_costs_little) {
  enum { STEPS = 400 };
  start_afresh();
  struct ring ring = ring_new(LARGE, false);
  Xt_redist redist = new_shared_ring(&ring);
  ring_round(&ring, redist);
  /* Where `ulimit -l` forbids it, the rest holds without. */
  if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0) puts("mlockall is not allowed here");
  MPI_Barrier(test_comm);
  ck_assert_int_lt(arena_file_bytes(), 4 * MIB);

  /* A backlog of 122 MiB, of which the pool keeps 40. */
  Xt_request requests[STEPS];
  ring_fill(&ring, ring.src, 1);
  for (int i = 0; i < STEPS; i++)
    xt_redist_put(redist, 1, (const void *[]){ring.src}, &requests[i]);
  MPI_Barrier(test_comm);
  for (int i = 0; i < STEPS; i++) xt_redist_get(redist, 1, (void *[]){ring.dst}, NULL);
  ring_check(&ring, ring.dst, 1);
  MPI_Barrier(test_comm);
  ck_assert_int_lt(arena_file_bytes(), 64 * MIB);
  for (int i = 0; i < STEPS; i++) xt_request_wait(&requests[i]);
  munlockall();
  xt_redist_delete(redist);
  ring_free(&ring);
}
END_TEST

int main(int argc, char **argv) {
  if (!usage_is_measurable()) return SKIPPED;
  return test_main(argc, argv,
                   (struct test_plan){TESTS(
                       fields_never_overlap_and_all_is_given_back, only_what_is_in_use_is_readable,
                       many_holes_leave_the_rest_usable, a_forked_child_leaves_the_arenas_alone,
                       locking_all_memory_costs_little)});
}
