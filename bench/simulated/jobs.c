/* The jobs, for a square number of ranks. Halos and the gather have 48 by 40 points a rank. The
 * couplings and the transpose move 128 MiB in all on 16 ranks. From 64 ranks up they move 512 MiB,
 * which is what one machine can simulate. */
#include "simulated.h"

enum { NX = 48, NY = 40, BORDER = 2, ROW = NX + 2 * BORDER, ROWS = NY + 2 * BORDER };
enum { GRID = 1024, PLANE = 512 };

static void allocate(struct side *side, int level_size) {
  *side = (struct side){0, level_size, zeroed_array((size_t)level_size + 1, sizeof(int)),
                        zeroed_array((size_t)level_size + 1, sizeof(int))};
}

static void add(struct side *side, int index, int offset) {
  side->indices[side->count] = index;
  side->offsets[side->count++] = offset;
}

/* Bordered blocks of a doubly periodic grid. */

static int locate_in_block(const struct job *job, int index, int *offset) {
  const int x = index % (NX * job->across);
  const int y = index / (NX * job->across);
  *offset = (y % NY + BORDER) * ROW + x % NX + BORDER;
  return y / NY * job->across + x / NX;
}

/* The interior is the source. The border is the destination, if it is wanted. */
static void describe_block(struct job *job, int with_border) {
  const int width = NX * job->across;
  const int height = NY * job->across;
  allocate(&job->src, ROW * ROWS);
  job->locate = locate_in_block;
  for (int y = -BORDER; y < NY + BORDER; y++)
    for (int x = -BORDER; x < NX + BORDER; x++) {
      const int is_inside = x >= 0 && x < NX && y >= 0 && y < NY;
      const int index = (job->rank / job->across * NY + y + height) % height * width +
                        (job->rank % job->across * NX + x + width) % width;
      if (is_inside || with_border)
        add(is_inside ? &job->src : &job->dst, index, (y + BORDER) * ROW + x + BORDER);
    }
}

static void halo_2d(struct job *job) {
  allocate(&job->dst, ROW * ROWS);
  describe_block(job, 1);
  job->in_place = 1;
  job->levels = 1;
}

static void halo_3d(struct job *job) {
  halo_2d(job);
  job->levels = 50;
}

static void gather(struct job *job) {
  allocate(&job->dst, job->rank == 0 ? NX * NY * job->ranks : 0);
  for (int i = 0; i < job->dst.level_size; i++) add(&job->dst, i, i);
  describe_block(job, 0);
  job->levels = 10;
}

/* Bands of latitude to square blocks. The levels are surface fields. */

static int locate_in_band(const struct job *job, int index, int *offset) {
  *offset = index % job->src.count;
  return index / job->src.count;
}

static void coupling(struct job *job) {
  const int edge = GRID / job->across;
  const int corner = (job->rank % job->across * GRID + job->rank / job->across) * edge;
  allocate(&job->src, edge * edge);
  allocate(&job->dst, edge * edge);
  for (int i = 0; i < edge * edge; i++) {
    add(&job->src, job->rank * edge * edge + i, i);
    add(&job->dst, corner + i / edge * GRID + i % edge, i);
  }
  job->levels = job->ranks <= 16 ? 16 : 64;
  job->locate = locate_in_band;
}

/* The same, to the cells of a mesh, which lie in no order. */
static void mesh_coupling(struct job *job) {
  coupling(job);
  unsigned long long random = (unsigned long long)job->rank;
  int *indices = job->dst.indices;
  for (int i = job->dst.count - 1; i > 0; i--) {
    random = random * 6364136223846793005ULL + 1442695040888963407ULL;
    const int other = (int)((random >> 33) % (unsigned)(i + 1));
    const int held = indices[i];
    indices[i] = indices[other];
    indices[other] = held;
  }
}

/* From one model to another, on the two halves of the ranks. One has wide blocks and the other tall
 * ones, so each rank has two peers. */

static int locate_in_wide_block(const struct job *job, int index, int *offset) {
  const int edge = GRID / job->across;
  const int x = index % GRID;
  const int y = index / GRID;
  *offset = y % edge * 2 * edge + x % (2 * edge);
  return y / edge * (job->across / 2) + x / (2 * edge);
}

static void two_models(struct job *job) {
  const int edge = GRID / job->across;
  const int sends = job->rank < job->ranks / 2;
  const int number = job->rank % (job->ranks / 2);
  const int width = sends ? 2 * edge : edge;
  const int height = sends ? edge : 2 * edge;
  const int corner = number / (GRID / width) * height * GRID + number % (GRID / width) * width;
  allocate(&job->src, sends ? width * height : 0);
  allocate(&job->dst, sends ? 0 : width * height);
  for (int i = 0; i < width * height; i++)
    add(sends ? &job->src : &job->dst, corner + i / width * GRID + i % width, i);
  job->levels = job->ranks <= 16 ? 16 : 64;
  job->locate = locate_in_wide_block;
}

/* Pencils along x to pencils along y, which becomes the fastest. The ranks that share a range of
 * levels are `across` apart, and so on different nodes. */

static int locate_in_pencil(const struct job *job, int index, int *offset) {
  *offset = index % job->src.count;
  return index % (PLANE * PLANE) / job->src.count * job->across + index / (PLANE * PLANE);
}

static void transpose(struct job *job) {
  const int count = PLANE * PLANE / job->across;
  const int first = job->rank % job->across * PLANE * PLANE;
  const int part = job->rank / job->across;
  allocate(&job->src, count);
  allocate(&job->dst, count);
  for (int i = 0; i < count; i++) {
    add(&job->src, first + part * count + i, i);
    add(&job->dst, first + i % PLANE * PLANE + part * (PLANE / job->across) + i / PLANE, i);
  }
  job->levels = job->ranks <= 16 ? 16 : 256 / job->across;
  job->locate = locate_in_pencil;
}

const struct job_kind job_kinds[] = {{"halo_2d", halo_2d},       {"halo_3d", halo_3d},
                                     {"coupling", coupling},     {"mesh_coupling", mesh_coupling},
                                     {"two_models", two_models}, {"transpose", transpose},
                                     {"gather", gather},         {NULL, NULL}};
