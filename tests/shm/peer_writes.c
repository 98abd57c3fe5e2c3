/* For valgrind.sh: a correct program whose destination arrays hold uninitialised values until a
 * neighbour's message fills them. It then branches on each value. The messages are such that,
 * without valgrind, the sender would write them itself: through the arena, and through the kernel.
 * A last one would come back in a ping-pong block in which uninitialised values have left. */
#include <crosstide.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 600000, SHORT = 100 };

static Xt_redist one_way(int rank, int sender, int count) {
  struct Xt_redist_msg message = {.rank = !rank};
  MPI_Type_contiguous(count, MPI_DOUBLE, &message.datatype);
  Xt_redist redist = xt_redist_single_array_base_new(rank == sender, rank != sender, &message,
                                                     &message, MPI_COMM_WORLD);
  MPI_Type_free(&message.datatype);
  return redist;
}

/* Rank 0 sends values that nobody uses, as a model does from its land points. */
static int reply_is_wrong(int rank) {
  Xt_redist there = one_way(rank, 0, SHORT);
  Xt_redist back = one_way(rank, 1, SHORT);
  double *array = malloc(SHORT * sizeof *array);
  if (!array) abort();
  xt_redist_s_exchange1(there, array, array);
  for (int i = 0; rank == 1 && i < SHORT; i++) array[i] = i;
  xt_redist_s_exchange1(back, array, array);
  int wrong = 0;
  /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the exchange fills it */
  for (int i = 0; i < SHORT && !wrong; i++) wrong = array[i] != i;
  free(array);
  xt_redist_delete(back);
  xt_redist_delete(there);
  return wrong;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  xt_initialize(MPI_COMM_WORLD);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int wrong = reply_is_wrong(rank);

  Xt_redist redist = one_way(rank, 0, COUNT);
  double *heap = malloc(COUNT * sizeof *heap);
  double *field = xt_field_alloc(COUNT * sizeof *field);
  if (!heap) abort();
  memcpy(field, heap, COUNT * sizeof *field);
  for (int step = 0; step < 2; step++) {
    double *array = step == 0 ? heap : field;
    Xt_request request;
    for (int i = 0; rank == 0 && i < COUNT; i++) array[i] = i;
    if (rank == 1) xt_redist_a_exchange1(redist, NULL, array, &request);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) xt_redist_a_exchange1(redist, array, NULL, &request);
    xt_request_wait(&request);
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the exchange fills it */
    for (int i = 0; i < COUNT && !wrong; i++) wrong = array[i] != i;
  }

  free(heap);
  xt_field_free(field);
  xt_redist_delete(redist);
  xt_finalize();
  MPI_Finalize();
  return wrong;
}
