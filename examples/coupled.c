/* An atmosphere and an ocean on separate ranks exchange fields on one grid, and check every value.
 * The atmosphere holds bands of latitude. The ocean holds only sea points, in tiles dealt in turn.
 *
 *     mpiexec -n 4 examples/coupled
 */
#include <crosstide.h>
#include <stdbool.h>
#include <stdlib.h>

enum { NX = 360, NY = 180, TILE = 20, STEPS = 50 };
enum { NUM_FLUXES = 4, NUM_STATES = 3 }; /* heat, water and two stresses; SST and two currents */
static const double UNTOUCHED = -1;

static bool is_sea(Xt_int index) {
  const Xt_int x = index % NX, y = index / NX;
  return y >= 15 && (x + y / 3) % 120 >= 35; /* a polar cap and three slanting continents */
}

static double value(Xt_int index, int field, int step) {
  return (double)(index + NX * NY * (field + 10 * step));
}

/* Writes the global indices of this rank's points, and returns their number. */
static int list_points(int rank, int num_atmosphere, int num_ocean, Xt_int *indices) {
  int count = 0;
  if (rank < num_atmosphere) {
    for (Xt_int i = NX * (NY * rank / num_atmosphere); i < NX * (NY * (rank + 1) / num_atmosphere);
         i++)
      indices[count++] = i;
    return count;
  }
  for (int tile = rank - num_atmosphere; tile < (NX / TILE) * (NY / TILE); tile += num_ocean)
    for (int i = 0; i < TILE * TILE; i++) {
      const Xt_int x = tile % (NX / TILE) * TILE + i % TILE,
                   y = tile / (NX / TILE) * TILE + i / TILE;
      if (is_sea(x + NX * y)) indices[count++] = x + NX * y;
    }
  return count;
}

/* A component's points, and room for the fields of one direction, one field after another. */
struct component {
  int count;
  Xt_int indices[NX * NY];
  double fields[NUM_FLUXES * NX * NY];
  long wrong;
};

/* Moves `num_fields` fields in one message a peer, checks them, and returns the time it took. */
static double couple(struct component *own, Xt_redist redist, int num_fields, bool sends,
                     int step) {
  for (int i = 0; i < num_fields * own->count; i++)
    own->fields[i] = sends ? value(own->indices[i % own->count], i / own->count, step) : UNTOUCHED;

  MPI_Barrier(MPI_COMM_WORLD); /* only so that the timing leaves out the wait for a partner */
  const double start = MPI_Wtime();
  xt_redist_s_exchange1(redist, sends ? own->fields : NULL, sends ? NULL : own->fields);
  const double seconds = MPI_Wtime() - start;

  for (int i = 0; !sends && i < num_fields * own->count; i++) {
    const Xt_int index = own->indices[i % own->count];
    own->wrong +=
        own->fields[i] != (is_sea(index) ? value(index, i / own->count, step) : UNTOUCHED);
  }
  return seconds;
}

static Xt_redist redist_of_fields(Xt_xmap xmap, int num_points, int num_fields) {
  const MPI_Aint field_size = num_points * (MPI_Aint)sizeof(double);
  Xt_redist one = xt_redist_p2p_new(xmap, MPI_DOUBLE);
  Xt_redist all =
      xt_redist_repeat_new(one, field_size, field_size, num_fields, (int[]){0, 1, 2, 3});
  xt_redist_delete(one);
  return all;
}

/* Collective: rank 0 prints what all ranks sent with a redist in each step. */
static void report(int rank, const char *name, Xt_redist redist, int num_fields, double seconds) {
  int64_t sent[] = {xt_redist_get_num_send_msg(redist), 0};
  for (int i = 0; i < sent[0]; i++) {
    struct Xt_msg_info message;
    xt_redist_get_send_msg(redist, i, &message);
    sent[1] += message.bytes;
  }
  MPI_Allreduce(MPI_IN_PLACE, sent, 2, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  const double bytes = (double)sent[1];
  if (rank == 0)
    printf("%s: %d fields, %.2f MB in %d message%s, %.0f us a step, %.1f GB/s\n", name, num_fields,
           bytes / 1e6, (int)sent[0], sent[0] == 1 ? "" : "s", seconds / STEPS * 1e6,
           bytes * STEPS / seconds / 1e9);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size < 2) {
    fprintf(stderr, "The two components need a rank each: mpiexec -n 2 %s\n", argv[0]);
    MPI_Finalize();
    return EXIT_FAILURE;
  }
  xt_initialize(MPI_COMM_WORLD);
  const int num_atmosphere = size / 2;
  const bool is_atmosphere = rank < num_atmosphere;
  static struct component own;
  own.count = list_points(rank, num_atmosphere, size - num_atmosphere, own.indices);

  /* The atmosphere has what the ocean wants. The way back needs no second look-up. */
  Xt_idxlist points = xt_idxvec_new(own.indices, own.count), none = xt_idxempty_new();
  Xt_xmap down = xt_xmap_dist_dir_new(is_atmosphere ? points : none, is_atmosphere ? none : points,
                                      MPI_COMM_WORLD);
  Xt_xmap up = xt_xmap_reverse(down);
  Xt_redist fluxes = redist_of_fields(down, own.count, NUM_FLUXES);
  Xt_redist states = redist_of_fields(up, own.count, NUM_STATES);
  xt_xmap_delete(down);
  xt_xmap_delete(up);
  xt_idxlist_delete(points);
  xt_idxlist_delete(none);

  double seconds_down = 0, seconds_up = 0;
  for (int step = 0; step < STEPS; step++) {
    seconds_down += couple(&own, fluxes, NUM_FLUXES, is_atmosphere, step);
    seconds_up += couple(&own, states, NUM_STATES, !is_atmosphere, step);
  }

  if (rank == 0)
    printf("%d x %d points, %d steps; ranks: %d atmosphere, %d ocean\n", NX, NY, STEPS,
           num_atmosphere, size - num_atmosphere);
  report(rank, "atmosphere -> ocean", fluxes, NUM_FLUXES, seconds_down);
  report(rank, "ocean -> atmosphere", states, NUM_STATES, seconds_up);
  MPI_Allreduce(MPI_IN_PLACE, &own.wrong, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("%ld wrong values\n", own.wrong);

  xt_redist_delete(fluxes);
  xt_redist_delete(states);
  xt_finalize();
  MPI_Finalize();
  return own.wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
