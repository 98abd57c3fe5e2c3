/* Transposes between slabs, against MPI_Alltoallw with derived types and FFTW's MPI transpose, and
 * what it costs to build a very large one. */
#include <crosstide.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#ifdef HAVE_FFTW
#include <fftw3-mpi.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "timing.h"

enum { X, Y, OURS = 0, ALLTOALLW, FFTW, MAX_CONTENDERS };

/* Slabs of rows become slabs of columns, which `swap` makes contiguous. */
struct job {
  int sizes[2], doubles, swap;
};

struct state {
  struct job job;
  Xt_int starts[2][3];
  int extents[2][3], ranks; /* of the source and of the destination */
  double *src, *dst;
  Xt_redist redist;
  int *counts, *displacements;
  MPI_Datatype *types; /* to send, then to receive */
};

static void run_ours(void *data) {
  const struct state *state = data;
  xt_redist_s_exchange1(state->redist, state->src, state->dst);
}

static void run_alltoallw(void *data) {
  const struct state *state = data;
  MPI_Alltoallw(state->src, state->counts, state->displacements, state->types, state->dst,
                state->counts, state->displacements, state->types + state->ranks, MPI_COMM_WORLD);
}

/* A peer's range of one dimension, within a slab that is whole in that dimension. */
static MPI_Datatype stretch_of(const struct state *state, int dim, int peer, MPI_Datatype element) {
  const int size = state->job.sizes[dim], block = (size + state->ranks - 1) / state->ranks;
  const int *extents = state->extents[dim], start = peer * block;
  int part[] = {extents[X], extents[Y]}, starts[] = {0, 0};
  part[dim] = size - start < block ? size - start : block;
  starts[dim] = start;
  require(part[dim] > 0, "too many ranks for the benchmark");
  MPI_Datatype type, row, step;
  if (dim == X || !state->job.swap) {
    MPI_Type_create_subarray(2, extents, part, starts, MPI_ORDER_FORTRAN, element, &type);
  } else { /* a subarray cannot swap axes, but its elements can be strided rows */
    MPI_Type_vector(extents[X], 1, size, element, &row);
    MPI_Type_create_resized(row, 0, state->job.doubles * (MPI_Aint)sizeof(double), &step);
    MPI_Type_create_subarray(1, &size, &part[Y], &start, MPI_ORDER_FORTRAN, step, &type);
    MPI_Type_free(&row);
    MPI_Type_free(&step);
  }
  MPI_Type_commit(&type);
  return type;
}

static void set_up(struct state *state) {
  const struct job *job = &state->job;
  MPI_Datatype element;
  MPI_Type_contiguous(job->doubles, MPI_DOUBLE, &element);
  Xt_layout layouts[2];
  size_t room = 0;
  for (int side = 0; side < 2; side++) {
    Xt_decomp slabs = xt_decomp_new(2, (Xt_int[]){job->sizes[X], job->sizes[Y]},
                                    side ? "block,*" : "*,block", NULL, MPI_COMM_WORLD);
    xt_decomp_get_local_extents(slabs, 0, state->starts[side], state->extents[side]);
    layouts[side] = xt_layout_custom_new(slabs, element, NULL,
                                         side && job->swap ? (int[]){Y, X} : NULL, NULL, NULL);
    room += (size_t)xt_layout_get_size(layouts[side]) * (size_t)job->doubles;
    xt_decomp_delete(slabs);
  }
  state->redist = xt_transpose_new(layouts[0], layouts[1]);
  xt_layout_delete(layouts[0]);
  xt_layout_delete(layouts[1]);

  MPI_Comm_size(MPI_COMM_WORLD, &state->ranks);
  const size_t ranks = (size_t)state->ranks;
  state->src = zeroed_array(room + 1, sizeof(double));
  state->dst = zeroed_array(room + 1, sizeof(double));
  state->counts = zeroed_array(ranks, sizeof(int));
  state->displacements = zeroed_array(ranks, sizeof(int));
  state->types = zeroed_array(2 * ranks, sizeof(MPI_Datatype));
  for (int peer = 0; peer < state->ranks; peer++) {
    state->counts[peer] = 1;
    for (int dim = X; dim <= Y; dim++)
      state->types[dim * state->ranks + peer] = stretch_of(state, dim, peer, element);
  }
  MPI_Type_free(&element);
}

static void check(const struct state *state, const struct contender *contender) {
  const int doubles = state->job.doubles;
  for (int side = 0; side < 2; side++) {
    const int *extents = state->extents[side];
    if (side) {
      memset(state->dst, 0, sizeof(double) * (size_t)(extents[X] * extents[Y] * doubles));
      contender->run(contender->data);
    }
    for (Xt_int y = 0; y < extents[Y]; y++)
      for (Xt_int x = 0; x < extents[X]; x++) {
        Xt_int at = side && state->job.swap ? x * extents[Y] + y : y * extents[X] + x;
        Xt_int index =
            (state->starts[side][Y] + y) * state->job.sizes[X] + state->starts[side][X] + x;
        for (int c = 0; c < doubles; c++) {
          if (!side) state->src[at * doubles + c] = (double)(index * doubles + c);
          if (side)
            require(state->dst[at * doubles + c] == (double)(index * doubles + c), contender->name);
        }
      }
  }
}

#ifdef HAVE_FFTW
static void run_fftw(void *plan) { fftw_execute(plan); }
#endif

/* Sets how many times as fast we are as each peer, and returns the number of contenders. */
static int compare(struct job job, int rank, double *speedups) {
  struct state state = {.job = job};
  set_up(&state);
  struct contender contenders[MAX_CONTENDERS] = {{"Crosstide", run_ours, .data = &state},
                                                 {"Alltoallw", run_alltoallw, .data = &state}};
  int count = FFTW;
#ifdef HAVE_FFTW
  fftw_plan plan = fftw_mpi_plan_many_transpose(
      job.sizes[Y], job.sizes[X], job.doubles, FFTW_MPI_DEFAULT_BLOCK, FFTW_MPI_DEFAULT_BLOCK,
      state.src, state.dst, MPI_COMM_WORLD,
      FFTW_MEASURE | FFTW_DESTROY_INPUT | (job.swap ? 0 : FFTW_MPI_TRANSPOSED_OUT));
  contenders[count++] = (struct contender){"FFTW", run_fftw, .data = plan};
#endif
  for (int c = 0; c < count; c++) check(&state, &contenders[c]);
  time_contenders(contenders, count, job.sizes[X] * job.sizes[Y] * job.doubles < 50000 ? 20 : 1,
                  0.15);
  if (rank == 0)
    printf("%4d x %4d x %2d %s", job.sizes[X], job.sizes[Y], job.doubles,
           job.swap ? "swap" : "keep");
  for (int c = 0; c < count; c++) {
    speedups[c] = contenders[c].seconds / contenders[OURS].seconds;
    if (rank == 0)
      printf("  %s %8.1f us (%.2f)", contenders[c].name, 1e6 * contenders[c].seconds, speedups[c]);
  }
  if (rank == 0) putchar('\n');
#ifdef HAVE_FFTW
  fftw_destroy_plan(plan);
#endif
  for (int i = 0; i < 2 * state.ranks; i++) MPI_Type_free(&state.types[i]);
  xt_redist_delete(state.redist);
  free(state.src);
  free(state.dst);
  free(state.counts);
  free(state.displacements);
  free(state.types);
  return count;
}

static double heap_bytes(void) {
#if defined __GLIBC__ && __GLIBC_MINOR__ >= 33
  const struct mallinfo2 heap = mallinfo2();
  return (double)(heap.uordblks + heap.hblkhd);
#else
  return NAN;
#endif
}

/* Everything from the sizes to the redist. Sets the bytes that they hold, unless that is NULL. */
static void build_large(void *bytes) {
  const Xt_int sizes[] = {4096, 4096, 128};
  const double before = bytes ? heap_bytes() : 0;
  Xt_decomp rows = xt_decomp_new(3, sizes, "*,block,block", NULL, MPI_COMM_WORLD);
  Xt_decomp columns = xt_decomp_new(3, sizes, "block,*,block", NULL, MPI_COMM_WORLD);
  Xt_layout src = xt_layout_new(rows, MPI_DOUBLE, NULL);
  Xt_layout dst = xt_layout_custom_new(columns, MPI_DOUBLE, NULL, (int[]){1, 0, 2}, NULL, NULL);
  Xt_redist redist = xt_transpose_new(src, dst);
  if (bytes) *(double *)bytes = heap_bytes() - before;
  xt_redist_delete(redist);
  xt_layout_delete(src);
  xt_layout_delete(dst);
  xt_decomp_delete(rows);
  xt_decomp_delete(columns);
}

int main(int argc, char **argv) {
  static const struct job shapes[] = {{{64, 64}, 1, 0},     {{128, 96}, 2, 0},
                                      {{501, 303}, 1, 0},   {{96, 96}, 96, 0},
                                      {{1024, 1024}, 2, 0}, {{3000, 2000}, 1, 0}};
  const int num_jobs = sizeof shapes / sizeof *shapes;
  int rank, count = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  xt_initialize(MPI_COMM_WORLD);
#ifdef HAVE_FFTW
  fftw_mpi_init();
#endif
  if (rank == 0) puts("columns x rows x doubles, axis order; times, and their ratio to ours");
  for (int swap = 0; swap < 2; swap++) {
    double speedups[MAX_CONTENDERS] = {0}, means[MAX_CONTENDERS] = {1, 1, 1};
    for (int j = 0; j < num_jobs; j++) {
      struct job job = shapes[j];
      job.swap = swap;
      count = compare(job, rank, speedups);
      for (int c = 0; c < MAX_CONTENDERS; c++) means[c] *= pow(speedups[c], 1.0 / num_jobs);
    }
    for (int c = ALLTOALLW; rank == 0 && c < count; c++)
      printf("geometric mean against %s: %.2f\n", c == FFTW ? "FFTW" : "Alltoallw", means[c]);
  }

  double bytes;
  struct contender build = {"build", .run = build_large};
  build_large(&bytes);
  time_contenders(&build, 1, 1, 0.1);
  if (rank == 0)
    printf("building 4096 x 4096 x 128: %.0f us, %.1f KB of heap\n", 1e6 * build.seconds,
           bytes / 1e3);
  xt_finalize();
  MPI_Finalize();
  return 0;
}
