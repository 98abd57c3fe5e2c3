/* Halo rings, against a breadth-first search of the whole graph.
 * RANKS: 16/4 */
#include <stdlib.h>

#include "support/harness.h"

/* Cell c has the neighbours from `starts[c]` to `starts[c + 1]` - 1. */
struct graph {
  int num_cells;
  int *starts, *neighbours, *owners;
};

enum { MOST_NEIGHBOURS = 10, UNTOUCHED = -1 };

static Xt_int id_of(int cell) { return (Xt_int)cell * 0x100000001 - 77; }

static struct graph graph_new(int num_cells) {
  int *memory = calloc((size_t)num_cells * (MOST_NEIGHBOURS + 2) + 1, sizeof(int));
  return (struct graph){num_cells, memory, memory + 2 * num_cells + 1, memory + num_cells + 1};
}

/* Lists the cells as a field holds them, with owned ones descending; `ends` are of each ring. */
static int *search(struct graph graph, int depth, int *ends) {
  int *cells = calloc(2 * (size_t)graph.num_cells, sizeof(int)), *rings = cells + graph.num_cells;
  int count = 0;
  for (int c = graph.num_cells - 1; c >= 0; c--)
    if ((rings[c] = graph.owners[c] == test_rank ? 0 : -1) == 0) cells[count++] = c;
  ends[0] = count;
  for (int ring = 1; ring <= depth; ends[ring++] = count) {
    for (int c = 0; c < graph.num_cells; c++)
      for (int n = graph.starts[c]; rings[c] == ring - 1 && n < graph.starts[c + 1]; n++)
        if (rings[graph.neighbours[n]] < 0) rings[graph.neighbours[n]] = ring;
    for (int c = 0; c < graph.num_cells; c++)
      if (rings[c] == ring) cells[count++] = c;
  }
  return cells;
}

static Xt_mesh build(struct graph graph, const int *cells, int num_owned, int depth) {
  Xt_int *ids = calloc((size_t)num_owned * (MOST_NEIGHBOURS + 1) + 1, sizeof *ids);
  int *degrees = calloc((size_t)num_owned + 1, sizeof *degrees);
  for (int i = 0, at = num_owned; i < num_owned; i++) {
    ids[i] = id_of(cells[i]);
    for (int n = graph.starts[cells[i]]; n < graph.starts[cells[i] + 1]; n++, degrees[i]++)
      ids[at++] = id_of(graph.neighbours[n]);
  }
  Xt_mesh mesh = xt_mesh_new(num_owned, ids, degrees, ids + num_owned, depth, Xt_int_dt, test_comm);
  free(ids);
  free(degrees);
  return mesh;
}

static void check_rings(Xt_mesh mesh, int rings, const int *cells, const int *ends, int total) {
  ck_assert_int_eq(xt_mesh_get_ring_size(mesh, rings), ends[rings] - (rings ? ends[rings - 1] : 0));
  ck_assert_int_eq(xt_mesh_get_halo_size(mesh, rings), ends[rings] - ends[0]);
  Xt_int *field = calloc(2 * (size_t)total + 1, sizeof *field), *halo = field + total;
  int *positions = calloc((size_t)total + 1, sizeof *positions), wrong = 0;
  for (int i = 0; i < total; i++) field[i] = i < ends[0] ? id_of(cells[i]) : UNTOUCHED;
  xt_mesh_exchange(mesh, rings, field);
  xt_mesh_get_halo_cells(mesh, rings, halo);
  xt_mesh_get_positions(mesh, total, field, positions);
  for (int i = 0; i < total; i++) {
    wrong += field[i] != (i < ends[rings] ? id_of(cells[i]) : UNTOUCHED);
    wrong += positions[i] != (i < ends[rings] ? i : -1);
    wrong += i >= ends[0] && i < ends[rings] && halo[i - ends[0]] != id_of(cells[i]);
  }
  ck_assert_int_eq(wrong, 0);
  free(field);
  free(positions);
}

/* Frees the graph. */
static void check_graph(struct graph graph, int depth) {
  int *ends = calloc((size_t)depth + 1, sizeof *ends), *cells = search(graph, depth, ends);
  Xt_mesh mesh = build(graph, cells, ends[0], depth);
  ck_assert_int_eq(xt_mesh_get_depth(mesh), depth);
  for (int rings = 0; rings <= depth; rings += rings < 3 ? 1 : 20)
    check_rings(mesh, rings, cells, ends, ends[depth]);
  check_rings(mesh, depth, cells, ends, ends[depth]);
  xt_mesh_delete(mesh);
  free(cells);
  free(ends);
  free(graph.starts);
}

/* Edges need not go both ways, and ranks may own nothing. */
START_TEST(random_graphs) {
  for (int round = 0; round < 4; round++) {
    test_seed((uint64_t)round);
    struct graph graph = graph_new(1 + test_random(round == 0 ? 12 : 400));
    for (int c = 0; c < graph.num_cells; c++) {
      graph.owners[c] = round % 2 ? c * test_size / graph.num_cells : test_random(test_size);
      graph.starts[c + 1] = graph.starts[c] + test_random(5);
      for (int n = graph.starts[c]; n < graph.starts[c + 1]; n++)
        graph.neighbours[n] = (c + test_random(20)) % graph.num_cells;
    }
    check_graph(graph, round == 0 ? 50 : round - 1);
  }
}
END_TEST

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

START_TEST(three_rings_of_mpas) {
  char name[64];
  snprintf(name, sizeof name, "mpas/oQU240.graph.info.part.%d", test_size);
  if (!test_data_path(name)) return;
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
  check_graph(graph, 3);
}
END_TEST

static void assert_refused(const void *object, const char *text) {
  ck_assert_ptr_null(object);
  test_expect_error(text);
}

START_TEST(mistakes_of_one_rank_reach_all) {
  test_catch_errors();
  bool wrong = test_rank == test_size - 1;
  Xt_int own[] = {test_rank, test_rank}, next = (test_rank + 1) % test_size, stranger = 4711;
  int one[] = {1, 0}, negative = -2;
  assert_refused(xt_mesh_new(1, own, one, wrong ? &stranger : &next, 2, MPI_INT, test_comm),
                 "cell 4711 in its halo, which no rank owns");
  assert_refused(xt_mesh_new(1 + wrong, own, one, &next, 2, MPI_INT, test_comm), "twice");
  assert_refused(xt_mesh_new(1, own, wrong ? &negative : one, &next, 2, MPI_INT, test_comm),
                 "(-2)");
  assert_refused(xt_mesh_new(1, own, one, wrong ? NULL : &next, 2, MPI_INT, test_comm), "NULL");
  assert_refused(xt_mesh_new(1, own, one, &next, -1, MPI_INT, test_comm), "negative depth");
  assert_refused(xt_mesh_new(1, own, one, &next, 1, wrong ? MPI_DATATYPE_NULL : MPI_INT, test_comm),
                 "MPI_DATATYPE_NULL");
  if (test_size > 1)
    assert_refused(xt_mesh_new(1, own, one, &next, 1 + wrong, MPI_INT, test_comm),
                   "value for depth, from 1 to 2");
  Xt_mesh mesh = xt_mesh_new(1, own, one, &next, 1, MPI_INT, test_comm);
  assert_refused(xt_mesh_redist_new(mesh, 1 + wrong, MPI_INT), "2 for num_rings");
  ck_assert_int_eq(xt_mesh_get_ring_size(mesh, -1), -1);
  test_expect_error("-1 for ring");
  ck_assert_int_ne(xt_mesh_exchange(NULL, 1, one), 0);
  test_expect_error("NULL for mesh");
  ck_assert_int_eq(xt_mesh_delete(mesh) + xt_mesh_delete(NULL), 0);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){TESTS(random_graphs, mistakes_of_one_rank_reach_all),
                                      SIZES(1, 2, 3, 4, 5, 8, 16),
                                      .data_tests = TESTS(three_rings_of_mpas)});
}
