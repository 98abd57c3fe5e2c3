/* For valgrind.sh: a correct program whose destination arrays hold uninitialised values until a
 * neighbour's message fills them. It then branches on each value. The messages are such that,
 * without valgrind, the sender would write them itself: through the arena, and through the kernel.
 */
#include <crosstide.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 600000 };

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  xt_initialize(MPI_COMM_WORLD);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  struct Xt_redist_msg message = {.rank = !rank};
  MPI_Type_contiguous(COUNT, MPI_DOUBLE, &message.datatype);
  Xt_redist redist =
      xt_redist_single_array_base_new(rank == 0, rank == 1, &message, &message, MPI_COMM_WORLD);
  MPI_Type_free(&message.datatype);

  double *heap = malloc(COUNT * sizeof *heap);
  double *field = xt_field_alloc(COUNT * sizeof *field);
  if (!heap) abort();
  memcpy(field, heap, COUNT * sizeof *field);
  int wrong = 0;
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
