/* Jobs from real models' files, with the files' ranks folded onto those that run. */
#include <stdlib.h>

#include "../../tools/dump.h"
#include "../../tools/metis.h"
#include "../timing.h"
#include "job.h"

#ifndef DATA_FOLDER
#define DATA_FOLDER "../shared/data"
#endif

static FILE *open_data(const char *name) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", DATA_FOLDER, name);
  return fopen(path, "rb");
}

static bool open_text(struct scanner *scanner, const char *name) {
  FILE *stream = open_data(name);
  return stream && scanner_open(scanner, name, stream);
}

bool describe_dump(struct job *job) {
  static const char *const names[] = {"e3sm/piodecomp16tasks16io01dims_ioid_514.dat",
                                      "e3sm/piodecomp16tasks16io01dims_ioid_516.dat"};
  for (int side = SRC; side <= DST; side++) {
    struct scanner scanner;
    struct dump dump = {0};
    if (!open_text(&scanner, names[side])) return false;
    require(dump_read(&scanner, &dump), names[side]);
    scanner_close(&scanner);
    int offset = 0;
    for (int64_t rank = 0; rank < dump.slots.ends.count; rank++) {
      struct array slots = rows_get(&dump.slots, rank);
      for (int64_t i = 0; rank * job_ranks / dump.slots.ends.count == job_rank && i < slots.count;
           i++, offset++)
        if (slots.items[i]) points_add(&job->points[side], slots.items[i], offset);
    }
    rows_free(&dump.slots);
  }
  return true;
}

/* Three rings of halo cells follow the owned ones. */
bool describe_graph(struct job *job) {
  struct scanner scanner;
  struct rows graph = {0};
  struct array parts = {0};
  int64_t num_parts = 1;
  if (!open_text(&scanner, "mpas/oQU240.graph.info")) return false;
  require(graph_read(&scanner, &graph), "the graph");
  scanner_close(&scanner);
  require(open_text(&scanner, "mpas/oQU240.graph.info.part.16") &&
              partition_read(&scanner, graph.ends.count, &parts, &num_parts),
          "the partition");
  scanner_close(&scanner);
  int *rings = allocate_zeroed(parts.count, sizeof *rings), offset = 0;
  for (int ring = 1; ring <= 4; ring++)
    for (int64_t cell = 0; cell < parts.count; cell++) {
      bool joins = ring == 1 && parts.items[cell] * job_ranks / num_parts == job_rank;
      struct array neighbours = rows_get(&graph, cell);
      for (int64_t i = 0; ring > 1 && i < neighbours.count; i++)
        joins |= rings[neighbours.items[i] - 1] == ring - 1;
      if (!joins || rings[cell]) continue;
      rings[cell] = ring;
      points_add(&job->points[ring == 1 ? SRC : DST], cell, offset++);
    }
  free(rings);
  free(parts.items);
  rows_free(&graph);
  return job->in_place = true;
}

/* shape: the grid. From bands of all points to the ocean points of strips. */
bool describe_ocean(struct job *job) {
  const int nx = job->shape[0], ny = job->shape[1];
  FILE *stream = open_data("cice/global_gx1.kmt");
  if (!stream) return false;
  for (int id = 0; id < nx * ny; id++) {
    int32_t levels = 0; /* zero in any byte order */
    require(fread(&levels, sizeof levels, 1, stream) == 1, "the land mask");
    if (id / nx * job_ranks / ny == job_rank)
      points_add(&job->points[SRC], id, job->points[SRC].count);
    if (levels && id % nx * job_ranks / nx == job_rank)
      points_add(&job->points[DST], id, job->points[DST].count);
  }
  fclose(stream);
  return true;
}
