/* A job that ends in the way that its argument names, for endings.sh. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ring.h"

static void exchange(const struct ring *ring, Xt_redist redist, int times) {
  while (times-- > 0) xt_redist_s_exchange1(redist, ring->src, ring->dst);
}

static void use_redists(const struct ring *ring) {
  xt_redist_set_name(ring->redist, "ocean halo");
  if (test_rank == 0) usleep(200000);
  exchange(ring, ring->redist, 5);
  for (int i = 0; i < 2000; i++) {
    Xt_redist copy = xt_redist_copy(ring->redist);
    if (i < 4) xt_redist_set_name(copy, "remade");
    exchange(ring, copy, i < 4 || i % 2 ? 1 : 0);
    xt_redist_delete(copy);
  }
}

/* Each rank waits on a redist of its own, for the rank before it. */
static void wait_in_a_circle(const struct ring *ring) {
  static const char *const names[] = {"sst", "wind", "ice"};
  Xt_redist redists[3];
  for (int i = 0; i < 3; i++) {
    redists[i] = xt_redist_copy(ring->redist);
    xt_redist_set_name(redists[i], names[i]);
  }
  exchange(ring, redists[test_rank], 1);
}

int main(int argc, char **argv) {
  const char *how = argc > 1 ? argv[1] : "";
  if (strcmp(how, "early") == 0) xt_initialize(MPI_COMM_WORLD);
  MPI_Init(&argc, &argv);
  xt_initialize(test_comm = MPI_COMM_WORLD);
  MPI_Comm_rank(test_comm, &test_rank);
  MPI_Comm_size(test_comm, &test_size);
  struct ring ring = ring_new(1000, false);
  if (strcmp(how, "report") == 0) use_redists(&ring);
  exchange(&ring, ring.redist, 1);
  printf("pid %d\n", (int)getpid());
  fflush(stdout);
  MPI_Barrier(test_comm);
  if (test_rank == 1 && strcmp(how, "killed") == 0) {
    usleep(100000);
    raise(SIGKILL);
  }
  if (test_rank == 1 && strcmp(how, "mistake") == 0)
    xt_redist_s_exchange1(ring.redist, NULL, ring.dst);
  if (strcmp(how, "circle") == 0) wait_in_a_circle(&ring);
  if (test_rank != 1 && strcmp(how, "skipped") == 0) ring_map(SMALL, false, test_comm);
  exchange(&ring, ring.redist, strcmp(how, "skipped") != 0);
  if (test_rank == 1 && strcmp(how, "unfinalised") == 0)
    xt_redist_put(ring.redist, 1, (const void *[]){ring.src}, NULL);
  if (strcmp(how, "unanswered") == 0) {
    Xt_xmap other = ring_map(SMALL, false, test_comm);
    xt_redist_delete(xt_redist_p2p_new(test_rank ? other : ring.map, MPI_DOUBLE));
    xt_xmap_delete(other);
  }
  static struct ring kept;
  kept = ring;
  if (strcmp(how, "unfinalised") != 0) {
    ring_free(&kept);
    xt_finalize();
  }
  MPI_Finalize();
  return 0;
}
