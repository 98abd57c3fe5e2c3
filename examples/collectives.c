/* Assembles a ring of line elements, then sums and prints the result.
 *
 *     mpiexec -n 3 examples/collectives
 */
#include <crosstide.h>

enum { OWNED = 4 }; /* nodes on each rank; one more, the next rank's first, is a ghost */

struct peak {
  double value;
  int rank;
};

/* Keeps the first of equal peaks, so it does not commute. */
static int keep_highest(const void *in, void *inout, int count, MPI_Datatype datatype, void *data) {
  const struct peak *later = in;
  struct peak *earlier = inout;
  (void)datatype;
  (void)data;
  for (int i = 0; i < count; i++)
    if (later[i].value > earlier[i].value) earlier[i] = later[i];
  return 0;
}

static void assemble(Xt_context context, double mass[OWNED + 1]) {
  const int next = (xt_context_rank(context) + 1) % xt_context_size(context);
  const int first = 0, ghost = OWNED;
  Xt_xmap xmap = xt_xmap_requests_new(OWNED, 1, &next, &first, &ghost, MPI_COMM_WORLD);
  Xt_redist halo = xt_redist_p2p_new(xmap, MPI_DOUBLE);

  for (int element = 0; element < OWNED; element++) {
    mass[element] += 0.5;
    mass[element + 1] += 0.5;
  }
  Xt_redist adjoint = xt_redist_reverse(halo);
  xt_redist_accumulate(adjoint, 1, (const void *[]){mass}, (void *[]){mass}, XT_SUM, NULL);

  xt_redist_delete(adjoint);
  xt_redist_delete(halo);
  xt_xmap_delete(xmap);
}

int main(int argc, char **argv) {
  Xt_context context = xt_context_start(&argc, &argv);
  const int rank = xt_context_rank(context), size = xt_context_size(context);
  double mass[OWNED + 1] = {0};
  assemble(context, mass);

  double total;
  xt_sum_exact(mass, OWNED, &total, MPI_COMM_WORLD);

  int nodes = OWNED;
  xt_global_sum(context, &nodes, &nodes, 1);
  xt_print_master(context, "%d nodes have a mass of %g\n", nodes, total);
  xt_print_ordered(context, "rank %d starts with %g\n", rank, mass[0]);

  struct peak peak = {mass[0], rank};
  Xt_op highest = xt_op_new(keep_highest, 0, NULL);
  xt_context_reduce(context, &peak, &peak, 1, MPI_DOUBLE_INT, highest);
  xt_op_delete(highest);

  xt_context_finish(context);
  return nodes == OWNED * size && total == nodes && peak.value == 1 && peak.rank == 0 ? 0 : 1;
}
