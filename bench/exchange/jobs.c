/* Synthetic jobs, for any number of ranks. */
#include <stdlib.h>

#include "../timing.h"
#include "job.h"

int job_rank, job_ranks;
bool job_uses_requests;

void points_add(struct points *points, Xt_int id, int offset) {
  if (points->count == points->capacity) {
    points->capacity = 2 * points->capacity + 64;
    points->ids = realloc(points->ids, (size_t)points->capacity * sizeof *points->ids);
    points->offsets = realloc(points->offsets, (size_t)points->capacity * sizeof *points->offsets);
    require(points->ids && points->offsets, "out of memory");
  }
  points->ids[points->count] = id;
  points->offsets[points->count++] = offset;
  if (offset >= points->plane) points->plane = offset + 1;
}

static void append(struct points *points, Xt_int id) { points_add(points, id, points->count); }

uint64_t job_hash(uint64_t value) {
  for (int round = 0; round < 2; round++)
    value = (value ^ value >> 31) * UINT64_C(0x7fb5d329728ea185) + 1;
  return value >> 32;
}

static int block_owner(int64_t i, int64_t count) { return (int)(i * job_ranks / count); }

static void take_block(struct points *points, int total) {
  for (int id = 0; id < total; id++)
    if (block_owner(id, total) == job_rank) append(points, id);
}

static void take_shuffled(struct points *points, int total, uint64_t seed) {
  for (int id = 0; id < total; id++)
    if ((int)(job_hash(seed + (uint64_t)id) % (uint64_t)job_ranks) == job_rank) append(points, id);
  for (int i = points->count - 1; i > 0; i--) {
    uint64_t j = job_hash(3 * seed + (uint64_t)i) % (uint64_t)(i + 1);
    Xt_int held = points->ids[i];
    points->ids[i] = points->ids[j];
    points->ids[j] = held;
  }
}

/* shape: columns, rows, width, and whether ranks are stacked in y. Periodic both ways. */
static bool halo(struct job *job) {
  const int nx = job->shape[0], ny = job->shape[1], width = job->shape[2], stacked = job->shape[3];
  const int all_x = stacked ? nx : nx * job_ranks, all_y = stacked ? ny * job_ranks : ny;
  for (int y = 0, offset = 0; y < ny + 2 * width; y++)
    for (int x = 0; x < nx + 2 * width; x++) {
      int global_x = (x - width + all_x + (stacked ? 0 : job_rank * nx)) % all_x;
      int global_y = (y - width + all_y + (stacked ? job_rank * ny : 0)) % all_y;
      bool border = x < width || x >= nx + width || y < width || y >= ny + width;
      points_add(&job->points[border ? DST : SRC], (Xt_int)global_y * all_x + global_x, offset++);
    }
  return job->in_place = true;
}

/* shape: points in all. */
static bool shuffle(struct job *job) {
  take_shuffled(&job->points[SRC], job->shape[0], 1 << 24);
  take_shuffled(&job->points[DST], job->shape[0], 5 << 24);
  return true;
}

static bool shuffle_to_blocks(struct job *job) {
  take_shuffled(&job->points[SRC], job->shape[0], 1 << 24);
  take_block(&job->points[DST], job->shape[0]);
  return true;
}

/* shape: points in all, and the shortest and the longest run that goes to one rank. */
static bool runs(struct job *job) {
  take_block(&job->points[SRC], job->shape[0]);
  for (int id = 0, turn = 0; id < job->shape[0]; turn++) {
    int end = id + job->shape[1] +
              (int)(job_hash((uint64_t)turn) % (uint64_t)(job->shape[2] - job->shape[1] + 1));
    for (; id < end && id < job->shape[0]; id++)
      if (turn % job_ranks == job_rank) append(&job->points[DST], id);
  }
  return true;
}

/* shape: the box. From whole lines in x to whole lines in y, which becomes the fastest axis. */
static bool transpose(struct job *job) {
  const int nx = job->shape[0], ny = job->shape[1], nz = job->shape[2];
  for (int id = 0; id < nx * ny * nz; id++)
    if (block_owner(id / nx % ny, ny) == job_rank) append(&job->points[SRC], id);
  for (int z = 0; z < nz; z++)
    for (int x = 0; x < nx; x++)
      for (int y = 0; y < ny && block_owner(x, nx) == job_rank; y++)
        append(&job->points[DST], ((Xt_int)z * ny + y) * nx + x);
  return true;
}

/* shape: points in all. From the first rank to the last, as between two components. */
static bool one_way(struct job *job) {
  for (int id = 0; id < job->shape[0]; id++) {
    if (job_rank == 0) append(&job->points[SRC], id);
    if (job_rank == job_ranks - 1) append(&job->points[DST], id);
  }
  return true;
}

/* shape: columns and rows. From the first rank to strips with a border, as after reading a file. */
static bool scatter(struct job *job) {
  const int nx = job->shape[0];
  for (int id = 0, offset = 0; id < nx * job->shape[1]; id++) {
    if (job_rank == 0) append(&job->points[SRC], id);
    if (id % nx == 0) offset += 2;
    if (block_owner(id % nx, nx) == job_rank) points_add(&job->points[DST], id, offset++);
  }
  return true;
}

#define JOB(name_, describe_, size, levels_, fields_, style_, ...)                                 \
  {                                                                                                \
    .name = (name_), .describe = (describe_), .shape = {__VA_ARGS__}, .element_size = (size),      \
    .levels = (levels_), .fields = (fields_), .style = (style_)                                    \
  }

struct job jobs[] = {JOB("halo 1, tiny", halo, 8, 1, 1, BLOCKING, 11, 9, 1, 0),
                     JOB("halo 1, 2D, in y", halo, 8, 1, 1, BLOCKING, 181, 93, 1, 1),
                     JOB("halo 2, 2D, 5 fields", halo, 8, 1, 5, BLOCKING, 61, 57, 2, 0),
                     JOB("halo 1, float", halo, 4, 31, 1, BLOCKING, 53, 37, 1, 0),
                     JOB("halo 2, in y", halo, 8, 41, 2, BLOCKING, 45, 33, 2, 1),
                     JOB("halo 3, float", halo, 4, 63, 3, BLOCKING, 29, 43, 3, 0),
                     JOB("halo 4, complex", halo, 16, 19, 1, BLOCKING, 71, 27, 4, 0),
                     JOB("halo 5", halo, 8, 23, 1, BLOCKING, 99, 77, 5, 0),
                     JOB("halo 2, columns", halo, 47 * 8, 1, 1, BLOCKING, 35, 31, 2, 0),
                     JOB("halo 2, interleaved", halo, 8, 47, 1, INTERLEAVED, 35, 31, 2, 0),
                     JOB("halo 1, 2D, async", halo, 8, 1, 1, ASYNCHRONOUS, 57, 49, 1, 0),
                     JOB("halo 2, async", halo, 8, 55, 2, ASYNCHRONOUS, 41, 39, 2, 0),
                     JOB("shuffle, small", shuffle, 8, 1, 1, BLOCKING, 1201),
                     JOB("shuffle, float", shuffle, 4, 7, 1, BLOCKING, 50021),
                     JOB("shuffle, complex", shuffle, 16, 1, 2, BLOCKING, 30011),
                     JOB("shuffle, 3 floats", shuffle, 12, 1, 1, BLOCKING, 200003),
                     JOB("shuffle, async", shuffle, 8, 1, 6, ASYNCHRONOUS, 40009),
                     JOB("shuffle, datatypes", shuffle, 8, 1, 4, DATATYPES, 20483),
                     JOB("to blocks, datatypes", shuffle_to_blocks, 8, 1, 1, DATATYPES, 163841),
                     JOB("runs 1 to 6", runs, 8, 5, 1, BLOCKING, 70001, 1, 6),
                     JOB("runs 3 to 60, float", runs, 4, 9, 1, BLOCKING, 90001, 3, 60),
                     JOB("runs 20 to 900", runs, 8, 1, 3, BLOCKING, 300007, 20, 900),
                     JOB("cyclic 1, float", runs, 4, 1, 1, BLOCKING, 400009, 1, 1),
                     JOB("cyclic 3", runs, 8, 1, 1, BLOCKING, 250007, 3, 3),
                     JOB("transpose, small", transpose, 8, 1, 1, BLOCKING, 46, 30, 5),
                     JOB("transpose, float", transpose, 4, 1, 1, BLOCKING, 181, 95, 37),
                     JOB("transpose, complex", transpose, 16, 1, 1, BLOCKING, 601, 427, 1),
                     JOB("one way, 24 KB", one_way, 8, 1, 1, BLOCKING, 3001),
                     JOB("one way, 3 MB", one_way, 8, 1, 1, BLOCKING, 400009),
                     JOB("one way, 8 MB, async", one_way, 8, 1, 2, ASYNCHRONOUS, 500009),
                     JOB("scatter", scatter, 8, 17, 1, BLOCKING, 182, 149),
                     JOB("E3SM 514 to 516", describe_dump, 8, 72, 1, BLOCKING, 0),
                     JOB("MPAS halo", describe_graph, 8, 60, 2, BLOCKING, 0),
                     JOB("MPAS halo, columns", describe_graph, 60 * 8, 1, 2, BLOCKING, 0),
                     JOB("gx1 ocean points", describe_ocean, 8, 1, 8, BLOCKING, 320, 384),
                     {0}};
