/* Ways to call an exchange with arrays on a GPU. It runs on a real driver and on the stand-in; what
 * is counted is checked only on the stand-in. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "gpu_ring.h"

enum { MEDIUM = 3000 };

static CUcontext current_context(void) {
  CUcontext context;
  CUDA(cuCtxGetCurrent(&context));
  return context;
}

/* What the stand-in counts in one exchange. */
static struct driver_counts count_exchange(Xt_redist redist, const void *src, void *dst) {
  stand_in->counts = (struct driver_counts){0};
  xt_redist_s_exchange1(redist, src, dst);
  return stand_in->counts;
}

START_TEST(each_kind_of_memory) {
  for (enum gpu_memory kind = DEVICE_MEMORY; kind <= PINNED_MEMORY; kind++) {
    struct gpu_ring ring = gpu_ring_new(MEDIUM, kind);
    CUcontext before = current_context();
    gpu_ring_round(&ring);
    ck_assert_ptr_eq(current_context(), before);
    if (stand_in)
      ck_assert_int_eq(count_exchange(ring.host.redist, ring.src, ring.dst).launches,
                       kind == PINNED_MEMORY ? 0 : 2);
    gpu_ring_free(&ring);
  }
}
END_TEST

/* After the first exchange, nothing but the messages is copied, and those only if they leave the
 * rank and MPI cannot take them from the device. New arrays change none of that. */
START_TEST(tables_are_copied_once) {
  require_gpu();
  if (!stand_in) return;
  struct gpu_ring ring = gpu_ring_new(MEDIUM, DEVICE_MEMORY);
  int *offsets = calloc(MEDIUM, sizeof *offsets);
  for (int i = 0; i < MEDIUM; i++) offsets[i] = i;
  test_shuffle(offsets, MEDIUM);
  Xt_redist lists = xt_redist_p2p_off_new(ring.host.map, offsets, offsets, MPI_DOUBLE);
  gpu_ring_round(&ring);
  const struct driver_counts first = count_exchange(lists, ring.src, ring.dst);
  const _Atomic long *device_messages = dlsym(RTLD_DEFAULT, "stand_in_device_messages");
  for (int round = 0; round < 3; round++) {
    const long messages_before = device_messages ? *device_messages : 0;
    const struct driver_counts later = count_exchange(lists, ring.dst, ring.src);
    const bool went_direct = device_messages && *device_messages > messages_before;
    const long copied = test_size == 1 || went_direct ? 0 : (long)ring.bytes;
    ck_assert_int_eq(later.launches, 2);
    ck_assert_int_eq(later.uploaded_bytes, copied);
    ck_assert_int_eq(later.downloaded_bytes, copied);
    ck_assert_int_eq(later.pageable_copies + later.allocations + later.compilations, 0);
    ck_assert_int_gt(first.uploaded_bytes, copied + MEDIUM);
    const char *transport = getenv("CROSSTIDE_TRANSPORT");
    if (device_messages && test_size > 1 && transport && strcmp(transport, "packed") == 0)
      ck_assert(went_direct);
  }
  xt_redist_delete(lists);
  free(offsets);
  gpu_ring_free(&ring);
}
END_TEST

/* Leaves two copies on the stream: one fills the source, and one clears the destination. An
 * exchange that overtook either would give wrong values. */
static void queue_work(const struct gpu_ring *ring, double *pinned, CUstream stream, int step) {
  ring_fill(&ring->host, pinned, step);
  memset(pinned + ring->host.count, 0, ring->bytes);
  CUDA(cuMemcpyHtoDAsync_v2((uintptr_t)ring->src, pinned, ring->bytes, stream));
  CUDA(cuMemcpyHtoDAsync_v2((uintptr_t)ring->dst, pinned + ring->host.count, ring->bytes, stream));
}

START_TEST(earlier_work_is_waited_for) {
  struct gpu_ring ring = gpu_ring_new(MEDIUM, DEVICE_MEMORY);
  double *pinned = gpu_new(PINNED_MEMORY, NULL, 2 * ring.bytes);
  double *unrelated = gpu_new(DEVICE_MEMORY, NULL, ring.bytes);
  CUstream streams[3] = {NULL};
  CUDA(cuStreamCreate(&streams[1], CU_STREAM_NON_BLOCKING));
  CUDA(cuStreamCreate(&streams[2], CU_STREAM_NON_BLOCKING));
  gpu_ring_round(&ring);
  for (int step = 0; step < 8; step++) {
    const bool is_named = step % 2;
    CUstream stream = streams[step / 2 % 2];
    const bool has_host_source = step >= 4;
    queue_work(&ring, pinned, stream, step);
    CUDA(cuMemcpyHtoDAsync_v2((uintptr_t)unrelated, pinned, ring.bytes, streams[2]));
    if (is_named) xt_device_set_stream(stream);
    xt_redist_s_exchange1(ring.host.redist, has_host_source ? pinned : ring.src, ring.dst);
    if (stand_in) ck_assert_int_eq(stand_in->pending_work, is_named);
    xt_device_unset_stream();
    CUDA(cuCtxSynchronize());
    gpu_ring_check(&ring, ring.dst, step);
  }
  CUDA(cuStreamDestroy_v2(streams[1]));
  CUDA(cuStreamDestroy_v2(streams[2]));
  gpu_free(unrelated);
  gpu_free(pinned);
  gpu_ring_free(&ring);
}
END_TEST

/* An address soon comes back as another kind of memory, so nothing may be kept about one. */
START_TEST(ends_move_between_host_and_device) {
  struct gpu_ring ring = gpu_ring_new(SMALL, DEVICE_MEMORY);
  for (int step = 0; step < 16; step++) {
    const int choice = step >> test_rank % 2 * 2;
    double *src = gpu_new(choice & 1 ? MANAGED_MEMORY : PINNED_MEMORY, NULL, ring.bytes);
    double *dst = gpu_new(choice & 2 ? MANAGED_MEMORY : PINNED_MEMORY, NULL, ring.bytes);
    ring_fill(&ring.host, src, step);
    xt_redist_s_exchange1(ring.host.redist, src, dst);
    ring_check(&ring.host, dst, step);
    gpu_free(src);
    gpu_free(dst);
  }
  gpu_ring_free(&ring);
}
END_TEST

/* They are in place, are finished in any order, and outlive their redist. */
START_TEST(live_requests) {
  enum { REQUESTS = 6 };
  struct gpu_ring ring = gpu_ring_new(MEDIUM, DEVICE_MEMORY);
  Xt_redist redist = xt_redist_copy(ring.host.redist);
  double *arrays[REQUESTS];
  Xt_request requests[REQUESTS];
  int order[REQUESTS];
  for (int i = 0; i < REQUESTS; i++) {
    arrays[i] = gpu_new(DEVICE_MEMORY, NULL, ring.bytes);
    gpu_ring_fill(&ring, arrays[i], i);
    xt_redist_a_exchange1(redist, arrays[i], arrays[i], &requests[i]);
    order[i] = i;
  }
  xt_redist_delete(redist);
  test_seed((uint64_t)test_rank);
  test_shuffle(order, REQUESTS);
  for (int i = 0; i < REQUESTS; i++) {
    for (int done = i % 2; !done;) xt_request_test(&requests[order[i]], &done);
    xt_request_wait(&requests[order[i]]);
    gpu_ring_check(&ring, arrays[order[i]], order[i]);
    gpu_free(arrays[order[i]]);
  }
  gpu_ring_free(&ring);
}
END_TEST

/* Rank 0 starts an exchange and sits in MPI_Barrier until the others have finished theirs. */
START_TEST(peers_finish_without_a_second_call) {
  struct gpu_ring ring = gpu_ring_new(LARGE, DEVICE_MEMORY);
  for (int step = 0; step < 2; step++) {
    const bool on_host = step && test_rank > 0;
    Xt_request request;
    gpu_ring_fill(&ring, ring.src, step);
    xt_redist_a_exchange1(ring.host.redist, on_host ? ring.host.src : ring.src,
                          on_host ? ring.host.dst : ring.dst, &request);
    if (test_rank > 0) xt_request_wait(&request);
    MPI_Barrier(test_comm);
    xt_request_wait(&request);
    if (on_host)
      ring_check(&ring.host, ring.host.dst, step);
    else
      gpu_ring_check(&ring, ring.dst, step);
  }
  gpu_ring_free(&ring);
}
END_TEST

/* Each rank overwrites its source after each put, and only then does any get. */
START_TEST(a_put_waits_for_nobody) {
  enum { PUTS = 3 };
  struct gpu_ring ring = gpu_ring_new(LARGE, DEVICE_MEMORY);
  begin_turn();
  for (int step = 0; step < PUTS; step++) {
    gpu_ring_fill(&ring, ring.src, step);
    xt_redist_put(ring.host.redist, 1, (const void *[]){ring.src}, NULL);
  }
  end_turn();
  MPI_Barrier(test_comm);
  for (int step = 0; step < PUTS; step++) {
    xt_redist_get(ring.host.redist, 1, (void *[]){ring.dst}, NULL);
    gpu_ring_check(&ring, ring.dst, step);
  }
  gpu_ring_free(&ring);
}
END_TEST

/* More addresses than fit into a launch's parameters. */
START_TEST(hundreds_of_fields) {
  enum { FIELDS = 300, COUNT = 5 };
  struct gpu_ring ring = gpu_ring_new(COUNT, DEVICE_MEMORY);
  double *memory = gpu_new(DEVICE_MEMORY, NULL, FIELDS * ring.bytes);
  void *fields[FIELDS];
  for (int f = 0; f < FIELDS; f++) {
    fields[f] = memory + f * 7 % FIELDS * COUNT;
    gpu_ring_fill(&ring, fields[f], f);
  }
  const struct Xt_exchange call = {FIELDS, (const void **)fields, fields, .num_fields = FIELDS};
  xt_redist_exchange(ring.host.redist, &call, NULL);
  for (int f = 0; f < FIELDS; f++) gpu_ring_check(&ring, fields[f], f);
  gpu_free(memory);
  gpu_ring_free(&ring);
}
END_TEST

/* Between nodes this travels in chunks. */
START_TEST(a_long_message) {
  struct gpu_ring ring = gpu_ring_new(100003, DEVICE_MEMORY);
  gpu_ring_round(&ring);
  gpu_ring_free(&ring);
}
END_TEST

enum { THREADS = 3, ROUNDS = 5 };

struct thread_job {
  struct gpu_ring ring;
  CUstream stream; /* NULL to name none */
  CUcontext context_after;
};

/* The thread has no current context. */
static void *exchange_from_thread(void *data) {
  struct thread_job *job = data;
  if (job->stream) xt_device_set_stream(job->stream);
  for (int round = 0; round < ROUNDS; round++)
    xt_redist_s_exchange1(job->ring.host.redist, job->ring.src, job->ring.dst);
  job->context_after = current_context();
  return NULL;
}

/* They also race to be the GPU's first user. */
START_TEST(threads_without_a_context) {
  restart_library();
  struct thread_job jobs[THREADS];
  pthread_t threads[THREADS];
  for (int t = 0; t < THREADS; t++) {
    jobs[t] = (struct thread_job){gpu_ring_new(SMALL, t == 2 ? POOLED_MEMORY : DEVICE_MEMORY)};
    gpu_ring_fill(&jobs[t].ring, jobs[t].ring.src, t);
  }
  CUDA(cuStreamCreate(&jobs->stream, CU_STREAM_NON_BLOCKING));
  if (stand_in) stand_in->counts.context_waits = 0;
  for (int t = 0; t < THREADS; t++)
    ck_assert_int_eq(pthread_create(&threads[t], NULL, exchange_from_thread, &jobs[t]), 0);
  for (int t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
  if (stand_in) ck_assert_int_eq(stand_in->counts.context_waits, (THREADS - 1) * ROUNDS);
  CUDA(cuStreamDestroy_v2(jobs->stream));
  for (int t = 0; t < THREADS; t++) {
    ck_assert_ptr_null(jobs[t].context_after);
    gpu_ring_check(&jobs[t].ring, jobs[t].ring.dst, t);
    gpu_ring_free(&jobs[t].ring);
  }
}
END_TEST

/* Cell i is rank i's, and the next rank's cell is its halo. */
START_TEST(a_mesh) {
  require_gpu();
  const Xt_int ids[] = {test_rank, rank_after()};
  Xt_mesh mesh = xt_mesh_layers_new(2, ids, (int[]){0, 1}, MPI_DOUBLE, test_comm);
  double values[] = {test_rank, -1};
  double *field = gpu_new(DEVICE_MEMORY, values, sizeof values);
  xt_mesh_exchange(mesh, 1, field);
  gpu_read(values, field, sizeof values);
  ck_assert(values[0] == test_rank && values[1] == rank_after());
  gpu_free(field);
  xt_mesh_delete(mesh);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(each_kind_of_memory, tables_are_copied_once,
                               earlier_work_is_waited_for, ends_move_between_host_and_device,
                               live_requests, peers_finish_without_a_second_call,
                               a_put_waits_for_nobody, hundreds_of_fields, a_long_message,
                               threads_without_a_context, a_mesh),
                         SIZES(1, 3), .each_transport = true, .threads = true});
}
