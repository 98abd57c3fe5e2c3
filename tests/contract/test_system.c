/* What the system may refuse, and what it lets others see. A process opens its arena and maps each
 * neighbour's once, so each rank of the job is short of something else, from its start.
 * RANKS: 16 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "ring.h"
#include "shm/arena.h"
#include "shm/neighbour.h"

/* By rank. Rank 0 lacks nothing, and is the peer of each of the others. */
enum shortage {
  NOTHING,
  NO_MEMFD,
  NO_FCHMOD,
  NO_FTRUNCATE,
  NO_ADDRESSES,
  NO_MAPPING,
  NO_ADDRESSES_FOR_PEERS,
  NO_MAPPING_OF_PEERS,
  NO_READLINK,
  NO_OPEN,
  NO_DESCRIPTORS,
  NO_FILE_SIZE,
  /* These still share memory. */
  NO_MADVISE,
  NO_KERNEL_COPY,
  KERNEL_COPY_WITHDRAWN, /* may fail one exchange */
  TINY_ARENA
};

static int refusals, yields, kernel_copies;

static bool refuses(enum shortage shortage) {
  if (test_rank != (int)shortage) return false;
  refusals++;
  errno = EPERM;
  return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses) */
#define REFUSABLE(type, name, parameters, arguments, refused)                                      \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters { return (refused) ? (type)-1 : __real_##name arguments; }

static enum shortage shortage_of_mmap(int descriptor) {
  return (descriptor < 0 ? NO_ADDRESSES : NO_MAPPING) + (xti_arena_base ? 2 : 0);
}

/* The first bytes are the library's own probe. */
static bool refuses_copy(const struct iovec *near) {
  kernel_copies += near->iov_len > 8;
  return refuses(NO_KERNEL_COPY) || (near->iov_len > 8 && refuses(KERNEL_COPY_WITHDRAWN));
}

typedef const struct iovec *vectors;
REFUSABLE(int, memfd_create, (const char *a, unsigned b), (a, b), refuses(NO_MEMFD))
REFUSABLE(int, fchmod, (int a, mode_t b), (a, b), refuses(NO_FCHMOD))
REFUSABLE(int, ftruncate, (int a, off_t b), (a, b), refuses(NO_FTRUNCATE))
REFUSABLE(void *, mmap, (void *a, size_t b, int c, int d, int e, off_t f), (a, b, c, d, e, f),
          refuses(shortage_of_mmap(e)))
REFUSABLE(ssize_t, readlink, (const char *a, char *b, size_t c), (a, b, c), refuses(NO_READLINK))
REFUSABLE(int, open, (const char *a, int b, int c), (a, b, c), refuses(NO_OPEN))
REFUSABLE(int, madvise, (void *a, size_t b, int c), (a, b, c), refuses(NO_MADVISE))
REFUSABLE(ssize_t, process_vm_readv, (pid_t a, vectors b, size_t c, vectors d, size_t e, size_t f),
          (a, b, c, d, e, f), refuses_copy(b))
REFUSABLE(ssize_t, process_vm_writev, (pid_t a, vectors b, size_t c, vectors d, size_t e, size_t f),
          (a, b, c, d, e, f), refuses_copy(b))
REFUSABLE(int, sched_yield, (void), (), !++yields)
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */

/* NOLINTBEGIN(bugprone-reserved-identifier) */
struct xti_arena_id __real_xti_arena_open(void);

/* Real limits, which MPI could not live with for long. */
struct xti_arena_id __wrap_xti_arena_open(void) {
  const int resource = test_rank == NO_DESCRIPTORS ? RLIMIT_NOFILE : RLIMIT_FSIZE;
  struct rlimit usual;
  getrlimit(resource, &usual);
  if (test_rank == NO_DESCRIPTORS || test_rank == NO_FILE_SIZE || test_rank == TINY_ARENA)
    setrlimit(resource, &(struct rlimit){test_rank == TINY_ARENA ? 2 << 20 : 3, usual.rlim_max});
  struct xti_arena_id arena = __real_xti_arena_open();
  setrlimit(resource, &usual);
  return arena;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void swap_with_rank_0(int peer) {
  const int count = peer == TINY_ARENA ? 10 * LARGE : LARGE, other = test_rank == 0 ? peer : 0;
  const int active = test_rank == 0 || test_rank == peer;
  struct Xt_redist_msg message = {.rank = other};
  MPI_Type_contiguous(count, MPI_DOUBLE, &message.datatype);
  Xt_redist redist = xt_redist_single_array_base_new(active, active, &message, &message, test_comm);
  MPI_Type_free(&message.datatype);
  double *heap = new_doubles(2 * count),
         *field = active ? xt_field_alloc(16 * (size_t)count) : NULL;
  for (int step = 0, failures = 0; active && step < 8; step++) {
    double *src = step & 1 ? field : heap, *dst = (step & 2 ? field : heap) + count;
    int wrong = 0;
    for (int i = 0; i < count; i++) src[i] = ring_value(test_rank, i, step);
    if (!(step & 4) == !test_rank) usleep(1000);
    bool failed = xt_redist_s_exchange1(redist, src, dst);
    if (failed) test_expect_error("rank 14 could not read the memory of rank 0");
    ck_assert_int_le(failures += failed, 1);
    for (int i = 0; i < count && !failed; i++) wrong += dst[i] != ring_value(other, i, step);
    ck_assert_msg(wrong == 0, "shortage %d, step %d: %d wrong", peer, step, wrong);
  }
  struct Xt_msg_info info;
  if (active && !getenv("CROSSTIDE_TRANSPORT") && !xt_redist_get_send_msg(redist, 0, &info))
    ck_assert_msg(info.transport == (peer < NO_MADVISE ? XT_TRANSPORT_PACKED : XT_TRANSPORT_SHARED),
                  "shortage %d: transport %d", peer, info.transport);
  free(heap);
  xt_field_free(field);
  xt_redist_delete(redist);
}

START_TEST(refusals_by_the_system_are_survived) {

  test_catch_errors();
  for (int peer = 1; peer < test_size; peer++) swap_with_rank_0(peer);
  /* A forced transport may never ask the system. */
  if (getenv("CROSSTIDE_TRANSPORT")) return;
  ck_assert(refusals > 0 || test_rank == NOTHING || test_rank >= NO_DESCRIPTORS);
}
END_TEST

/* So large that one copy is chosen however far apart the cores are. The receiver is there first,
 * and has either left the library, so that the sender writes, or stays, and may read. */
static void send_large(int sender, int receiver, bool receiver_stays) {
  enum { COUNT = (64 << 20) / sizeof(double) + 5 };
  const int sends = test_rank == sender, receives = test_rank == receiver;
  struct Xt_redist_msg message = {.rank = sends ? receiver : sender};
  MPI_Type_contiguous(COUNT, MPI_DOUBLE, &message.datatype);
  Xt_redist redist =
      xt_redist_single_array_base_new(sends, receives, &message, &message, test_comm);
  MPI_Type_free(&message.datatype);
  struct xti_arena_id receivers = xti_arena_open();
  MPI_Bcast(&receivers, sizeof receivers, MPI_BYTE, receiver, test_comm);
  double *data = new_doubles(sends || receives ? COUNT : 1);
  for (int i = 0; sends && i < COUNT; i++) data[i] = i;
  Xt_request request = XT_REQUEST_NULL;
  if (receives && !receiver_stays) xt_redist_a_exchange1(redist, NULL, data, &request);
  MPI_Barrier(test_comm);
  if (receives && receiver_stays) xt_redist_s_exchange1(redist, NULL, data);
  if (sends) {
    const bool can_write =
        !getenv("CROSSTIDE_TRANSPORT") && xti_neighbour_map(&receivers)->allows_kernel_copy;
    const int before = kernel_copies;
    usleep(receiver_stays ? 20000 : 0);
    xt_redist_a_exchange1(redist, data, NULL, &request);
    ck_assert(!can_write || receiver_stays || kernel_copies > before);
  }
  xt_request_wait(&request);
  int wrong = 0;
  for (int i = 0; receives && i < COUNT; i++) wrong += data[i] != i;
  ck_assert_int_eq(wrong, 0);
  free(data);
  xt_redist_delete(redist);
}

START_TEST(long_runs_take_one_copy_or_fall_back) {
  send_large(NOTHING, NO_MADVISE, false);
  send_large(NOTHING, NO_MADVISE, true);
  send_large(KERNEL_COPY_WITHDRAWN, NOTHING, false);
}
END_TEST

START_TEST(the_arena_is_private_and_has_no_name) {
  struct stat arena, shm;
  if (test_rank != NOTHING) return;
  int descriptor = xti_arena_open().descriptor;
  ck_assert_int_eq(fstat(descriptor, &arena), 0);
  ck_assert_uint_eq(arena.st_mode & 0777, 0600);
  ck_assert_uint_eq(arena.st_nlink, 0);
  ck_assert(fcntl(descriptor, F_GETFD) & FD_CLOEXEC);
  ck_assert(stat("/dev/shm", &shm) != 0 || shm.st_dev != arena.st_dev);
}
END_TEST

START_TEST(a_long_wait_yields_the_core) {
  struct ring ring = ring_new(SMALL, false);
  Xt_request request;
  int seen = 0;
  /* On a busy machine rank 1 may come too late to wait, so rank 0 sleeps longer each time. */
  for (unsigned nap = 50000; !seen && nap < 20000000; nap *= 2) {
    MPI_Barrier(test_comm);
    if (test_rank == 0) usleep(nap);
    xt_redist_a_exchange1(ring.redist, ring.src, ring.dst, &request);
    yields = 0;
    xt_request_wait(&request);
    seen = yields;
    MPI_Bcast(&seen, 1, MPI_INT, 1, test_comm);
  }
  ck_assert_int_gt(seen, 0);
  ring_free(&ring);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){TESTS(
                       refusals_by_the_system_are_survived, long_runs_take_one_copy_or_fall_back,
                       the_arena_is_private_and_has_no_name, a_long_wait_yields_the_core)});
}
