/* Takes a field from x pencils to y pencils to z pencils and back, in place, as a spectral model
 * does between its transforms. In each pencil the whole dimension is the fastest in memory. */
#include <crosstide.h>
#include <stdlib.h>

enum { X, Y, Z };

static const Xt_int sizes[] = {96, 50, 31};

/* Fills a pencil with its points' global indices, or counts the points that differ from them. */
static long visit(Xt_decomp pencils, Xt_layout layout, double *field, int fill) {
  Xt_int starts[3];
  int extents[3];
  int64_t strides[3];
  long wrong = 0;
  xt_decomp_get_local_extents(pencils, 0, starts, extents);
  xt_layout_get_strides(layout, strides);
  for (int k = 0; k < extents[Z]; k++)
    for (int j = 0; j < extents[Y]; j++)
      for (int i = 0; i < extents[X]; i++) {
        double *point = &field[i * strides[X] + j * strides[Y] + k * strides[Z]];
        Xt_int index = starts[X] + i + sizes[X] * (starts[Y] + j + sizes[Y] * (starts[Z] + k));
        if (fill) *point = (double)index;
        wrong += *point != (double)index;
      }
  return wrong;
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  xt_initialize(MPI_COMM_WORLD);

  const char *const distributions[] = {"*,block,block", "block,*,block", "block,block,*"};
  const int orders[][3] = {{X, Y, Z}, {Y, X, Z}, {Z, X, Y}};
  Xt_decomp pencils[3];
  Xt_layout layouts[3];
  int64_t room = 1;
  for (int d = X; d <= Z; d++) {
    pencils[d] = xt_decomp_new(3, sizes, distributions[d], NULL, MPI_COMM_WORLD);
    layouts[d] = xt_layout_custom_new(pencils[d], MPI_DOUBLE, NULL, orders[d], NULL, NULL);
    if (xt_layout_get_size(layouts[d]) > room) room = xt_layout_get_size(layouts[d]);
  }
  double *field = malloc((size_t)room * sizeof *field);
  if (!field) return MPI_Abort(MPI_COMM_WORLD, 1);

  const int tour[] = {X, Y, Z, Y, X};
  long wrong = visit(pencils[X], layouts[X], field, 1);
  for (int leg = 1; leg < 5; leg++) {
    const int from = tour[leg - 1];
    const int to = tour[leg];
    Xt_redist transpose = xt_transpose_new(layouts[from], layouts[to]);
    xt_redist_s_exchange1(transpose, field, field);
    xt_redist_delete(transpose);
    wrong += visit(pencils[to], layouts[to], field, 0);
  }
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("x to y to z pencils and back: %ld wrong values\n", wrong);

  free(field);
  for (int d = X; d <= Z; d++) {
    xt_layout_delete(layouts[d]);
    xt_decomp_delete(pencils[d]);
  }
  xt_finalize();
  MPI_Finalize();
  return wrong != 0;
}
