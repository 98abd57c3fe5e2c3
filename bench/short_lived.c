/* A redist as YAC uses one: made from datatypes, copied twice, used once and deleted. It uses only
 * names that YAXT has too: with -DWITH_YAXT it compiles against that. */
#ifdef WITH_YAXT
#include <yaxt.h>
#else
#include <crosstide.h>
#endif
#include <stdio.h>

#include "timing.h"

enum { COUNT = 10 };

static int rank;
static int size;
static MPI_Datatype datatype;

static void live_briefly(MPI_Comm comm) {
  const struct Xt_redist_msg send = {(rank + 1) % size, datatype};
  const struct Xt_redist_msg receive = {(rank + size - 1) % size, datatype};
  double src[COUNT] = {[COUNT - 1] = rank};
  double dst[COUNT] = {[COUNT - 1] = -1};
  Xt_redist redists[3] = {xt_redist_single_array_base_new(1, 1, &send, &receive, comm)};
  for (int i = 1; i < 3; i++) redists[i] = xt_redist_copy(redists[0]);
  xt_redist_s_exchange1(redists[2], src, dst);
  require(dst[COUNT - 1] == receive.rank, "the exchange");
  for (int i = 0; i < 3; i++) xt_redist_delete(redists[i]);
}

static void on_known_communicator(void *unused) {
  (void)unused;
  live_briefly(MPI_COMM_WORLD);
}

static void on_new_communicator(void *unused) {
  (void)unused;
  MPI_Comm comm;
  MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
  live_briefly(comm);
  MPI_Comm_free(&comm);
}

int main(int argc, char **argv) {
  struct contender cases[] = {{.name = "known communicator", .run = on_known_communicator},
                              {.name = "new communicator", .run = on_new_communicator}};
  MPI_Init(&argc, &argv);
  xt_initialize(MPI_COMM_WORLD);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Type_contiguous(COUNT, MPI_DOUBLE, &datatype);
  MPI_Type_commit(&datatype);
  time_contenders(cases, 2, 20, 0.3);
  const double hop = hop_seconds();
  for (int i = 0; rank == 0 && i < 2; i++)
    printf("%-20s %8.2f us (a cache line takes %.0f ns)\n", cases[i].name, 1e6 * cases[i].seconds,
           1e9 * hop);
  MPI_Type_free(&datatype);
  xt_finalize();
  return MPI_Finalize();
}
