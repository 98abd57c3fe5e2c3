/* Threads, random delays and very many objects. TEST_ROUNDS makes the random part longer.
 * RANKS: 3 */
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ring.h"

enum { THREADS = 3, DEPTH = 5, TAG_BOUND = 32767 };

/* The least that MPI may offer. */
int MPI_Comm_get_attr(MPI_Comm comm, int key, void *value, int *found) {
  static int bound = TAG_BOUND;
  if (key != MPI_TAG_UB) return PMPI_Comm_get_attr(comm, key, value, found);
  *(int **)value = &bound;
  *found = true;
  return MPI_SUCCESS;
}

int MPI_Isend(const void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
              MPI_Request *request) {
  if (tag > TAG_BOUND) ck_abort_msg("tag %d passes the bound", tag);
  return PMPI_Isend(data, count, type, rank, tag, comm, request);
}

/* A thread's own redist, with a source and a destination for each exchange that may be live. */
struct worker {
  struct ring ring;
  unsigned seed; /* differs between ranks, so each makes its own choices */
  int rounds, wrong;
  struct slot {
    double *memory[2], *dst; /* from the heap, and a field */
    Xt_request requests[2];
    int step;
  } slots[DEPTH];
};

static int draw(struct worker *worker, int bound) { return rand_r(&worker->seed) / 8 % bound; }

static void complete(struct worker *worker, struct slot *slot) {
  for (int i = 0, first = draw(worker, 2); i < 2; i++) xt_request_wait(&slot->requests[i ^ first]);
  if (slot->dst) worker->wrong += ring_count_wrong(&worker->ring, slot->dst, slot->step);
  slot->dst = NULL;
}

static void start(struct worker *worker, struct slot *slot, int step) {
  const struct ring *ring = &worker->ring;
  const int how = draw(worker, 5);
  double *src = slot->memory[draw(worker, 2)];
  slot->dst = how == 0 ? src : slot->memory[draw(worker, 2)] + ring->count;
  slot->step = step;
  const void *from = src;
  void *to = slot->dst;
  Xt_request *request = draw(worker, 2) ? &slot->requests[0] : NULL;
  ring_fill(ring, src, step);
  if (how == 1) {
    xt_redist_put(ring->redist, 1, &from, &slot->requests[1]);
    xt_redist_get(ring->redist, 1, &to, request);
  } else {
    struct Xt_exchange call = {1, &from, &to, .op = how == 2 ? XT_MAX : NULL};
    xt_redist_exchange(ring->redist, &call, request);
  }
  if (!request && how != 1) ring_fill(ring, how == 0 ? src + ring->count : src, -2);
}

static void *work(void *data) {
  struct worker *worker = data;
  for (int step = 0, done; step < worker->rounds; step++) {
    struct slot *slot = &worker->slots[draw(worker, DEPTH)];
    complete(worker, slot);
    if (draw(worker, 16) == 0) usleep((unsigned)draw(worker, 200));
    start(worker, slot, step);
    xt_request_test(&worker->slots[draw(worker, DEPTH)].requests[draw(worker, 2)], &done);
  }
  for (int i = 0; i < DEPTH; i++) complete(worker, &worker->slots[i]);
  xt_redist_delete(worker->ring.redist);
  worker->ring.redist = NULL;
  return NULL;
}

static struct worker new_worker(int count, bool backwards) {
  const char *rounds = getenv("TEST_ROUNDS");
  struct worker worker = {ring_new(count, backwards), (unsigned)(test_random(99999) + test_rank),
                          rounds ? (int)strtol(rounds, NULL, 10) : 100};
  for (struct slot *slot = worker.slots; slot < worker.slots + DEPTH; slot++) {
    slot->memory[0] = new_doubles(2 * count);
    slot->memory[1] = xt_field_alloc(16 * (size_t)count);
    ring_fill(&worker.ring, slot->memory[1] + count, -2); /* below all values, for XT_MAX */
  }
  return worker;
}

static void check_and_free(struct worker *worker) {
  ck_assert_int_eq(worker->wrong, 0);
  for (struct slot *slot = worker->slots; slot < worker->slots + DEPTH; slot++) {
    free(slot->memory[0]);
    xt_field_free(slot->memory[1]);
  }
  ring_free(&worker->ring);
}

static const int counts[THREADS] = {SMALL, 3000, LARGE};

START_TEST(mixed_calls_with_random_delays) {
  for (int kind = 0; kind < 2 * THREADS; kind++) {
    struct worker worker = new_worker(counts[kind / 2], kind % 2);
    work(&worker);
    check_and_free(&worker);
  }
}
END_TEST

START_TEST(the_same_from_several_threads) {
  struct worker workers[THREADS];
  pthread_t threads[THREADS];
  int level;
  MPI_Query_thread(&level);
  if (level < MPI_THREAD_MULTIPLE) return;
  for (int t = 0; t < THREADS; t++) workers[t] = new_worker(counts[t], t == 1);
  for (int t = 0; t < THREADS; t++) pthread_create(&threads[t], NULL, work, &workers[t]);
  for (int t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
  for (int t = 0; t < THREADS; t++) check_and_free(&workers[t]);
}
END_TEST

/* The ends need not agree on the mode. */
START_TEST(the_openmp_mode) {
  Xt_config config = xt_config_new();
  xt_config_set_redist_mthread_mode(config, test_rank == 1 ? XT_MT_NONE : XT_MT_OPENMP);
  for (int backwards = 0; backwards < 2; backwards++) {
    struct worker worker = new_worker(300001, backwards);
    xt_redist_delete(worker.ring.redist);
    worker.ring.redist = xt_redist_p2p_custom_new(worker.ring.map, MPI_DOUBLE, config);
    worker.rounds /= 16;
    work(&worker);
    check_and_free(&worker);
  }
  xt_config_delete(config);
}
END_TEST

/* The long tests run once: on two ranks, with no transport forced. */
static bool is_repeat(void) { return test_size != 2 || getenv("CROSSTIDE_TRANSPORT"); }

/* Every tenth has an element type of its own, and uses the datatype transport. */
START_TEST(twenty_thousand_live_objects) {
  enum { COUNT = 20000 };
  if (is_repeat()) return;
  static Xt_xmap maps[COUNT];
  static Xt_redist redists[COUNT];
  struct ring ring = ring_new(SMALL, true);
  Xt_config config = xt_config_new();
  xt_config_set_transport(config, XT_TRANSPORT_DATATYPE);
  for (int i = 0; i < COUNT; i++) {
    MPI_Datatype element;
    MPI_Type_contiguous(1, MPI_DOUBLE, &element);
    maps[i] = i % 8 ? xt_xmap_copy(ring.map) : ring_map(SMALL, true, test_comm);
    redists[i] = i % 10 ? xt_redist_p2p_new(maps[i], MPI_DOUBLE)
                        : xt_redist_p2p_custom_new(maps[i], element, config);
    MPI_Type_free(&element);
  }
  for (int i = 0; i < COUNT; i += 5) ring_round(&ring, redists[i]);
  /* The tags come round again, past those that are still lent. */
  for (int i = 0; i < COUNT; i++) {
    int doomed = test_rank % 2 ? COUNT - 1 - i : i;
    if (doomed % 100) xt_redist_delete(redists[doomed]);
    xt_xmap_delete(maps[doomed]);
    if (i % 4) xt_redist_delete(xt_redist_copy(ring.redist));
  }
  Xt_redist late = xt_redist_copy(ring.redist);
  for (int i = 0; i < COUNT; i += 100) {
    ring_round(&ring, redists[i]);
    ring_round(&ring, late);
    xt_redist_delete(redists[i]);
  }
  xt_redist_delete(late);
  xt_config_delete(config);
  ring_free(&ring);
}
END_TEST

START_TEST(five_thousand_communicators_in_turn) {
  if (is_repeat()) return;
  struct ring ring = ring_new(SMALL, false);
  struct Xt_redist_msg out = {.rank = rank_after()}, in = {.rank = rank_before()};
  MPI_Type_contiguous(SMALL, MPI_DOUBLE, &out.datatype);
  in.datatype = out.datatype;
  for (int i = 0; i < 5000; i++) {
    MPI_Comm comm;
    MPI_Comm_dup(test_comm, &comm);
    Xt_redist redist = xt_redist_single_array_base_new(1, 1, &out, &in, comm);
    if (i % 2) MPI_Comm_free(&comm);
    ring_round(&ring, redist);
    xt_redist_delete(redist);
    if (i % 2 == 0) MPI_Comm_free(&comm);
  }
  MPI_Type_free(&out.datatype);
  ring_free(&ring);
}
END_TEST

int main(int argc, char **argv) {
  struct rlimit descriptors;
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = 256;
  setrlimit(RLIMIT_NOFILE, &descriptors);
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(mixed_calls_with_random_delays, the_same_from_several_threads,
                               the_openmp_mode, twenty_thousand_live_objects,
                               five_thousand_communicators_in_turn),
                         SIZES(2, 3), .each_transport = true, .threads = true});
}
