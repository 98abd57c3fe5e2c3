#include "graph.h"

#include <stdlib.h>

#include "support/harness.h"

static struct graph graph_new(int num_cells) {
  int *memory = calloc((size_t)num_cells * (MOST_NEIGHBOURS + 2) + 1, sizeof(int));
  return (struct graph){num_cells, memory, memory + 2 * num_cells + 1, memory + num_cells + 1};
}

struct graph graph_random(int num_cells, bool owners_in_runs) {
  struct graph graph = graph_new(num_cells);
  for (int c = 0; c < num_cells; c++) {
    graph.owners[c] = owners_in_runs ? c * test_size / num_cells : test_random(test_size);
    graph.starts[c + 1] = graph.starts[c] + test_random(5);
    for (int n = graph.starts[c]; n < graph.starts[c + 1]; n++)
      graph.neighbours[n] = (c + test_random(20)) % num_cells;
  }
  return graph;
}

/* Reads the numbers of the next line that is no comment. */
static int read_line(FILE *file, int *numbers, int capacity) {
  char line[400], *end;
  do ck_assert_ptr_nonnull(fgets(line, sizeof line, file));
  while (line[0] == '%');
  int count = 0;
  for (char *at = line; count < capacity; at = end, count++) {
    long number = strtol(at, &end, 10);
    if (end == at) break;
    numbers[count] = (int)number;
  }
  return count;
}

struct graph graph_of_mpas(void) {
  char name[64];
  snprintf(name, sizeof name, "mpas/oQU240.graph.info.part.%d", test_size);
  if (!test_data_path(name)) return (struct graph){0};
  FILE *parts = fopen(test_data_path(name), "r");
  FILE *lines = fopen(test_data_path("mpas/oQU240.graph.info"), "r");
  int sizes[2] = {0};
  ck_assert_int_eq(read_line(lines, sizes, 2), 2);
  struct graph graph = graph_new(sizes[0]);
  for (int c = 0; c < graph.num_cells; c++) {
    read_line(parts, &graph.owners[c], 1);
    graph.starts[c + 1] =
        graph.starts[c] + read_line(lines, graph.neighbours + graph.starts[c], MOST_NEIGHBOURS);
    for (int n = graph.starts[c]; n < graph.starts[c + 1]; n++) graph.neighbours[n]--;
  }
  ck_assert_int_eq(graph.starts[graph.num_cells], 2 * sizes[1]);
  ck_assert_int_eq(fclose(parts) + fclose(lines), 0);
  return graph;
}

int *graph_rings(struct graph graph, int depth) {
  int *rings = calloc((size_t)graph.num_cells, sizeof *rings);
  for (int c = 0; c < graph.num_cells; c++) rings[c] = graph.owners[c] == test_rank ? 0 : -1;
  for (int ring = 1; ring <= depth; ring++)
    for (int c = 0; c < graph.num_cells; c++)
      for (int n = graph.starts[c]; rings[c] == ring - 1 && n < graph.starts[c + 1]; n++)
        if (rings[graph.neighbours[n]] < 0) rings[graph.neighbours[n]] = ring;
  return rings;
}
