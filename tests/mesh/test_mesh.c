/* Halo rings, against a breadth-first search of the whole graph.
 * RANKS: 16/4 */
#include <stdlib.h>

#include "graph.h"
#include "support/harness.h"

enum { UNTOUCHED = -1, NO_NEIGHBOUR = 0 };

static Xt_int id_of(int cell) { return (Xt_int)cell * 0x100000001 - 77; }

/* Lists the cells as a field holds them, with owned ones descending; `ends` are of each ring. */
static int *search(struct graph graph, int depth, int *ends) {
  int *cells = calloc((size_t)graph.num_cells, sizeof(int));
  int *rings = graph_rings(graph, depth);
  int count = 0;
  for (int c = graph.num_cells - 1; c >= 0; c--)
    if (rings[c] == 0) cells[count++] = c;
  ends[0] = count;
  for (int ring = 1; ring <= depth; ends[ring++] = count)
    for (int c = 0; c < graph.num_cells; c++)
      if (rings[c] == ring) cells[count++] = c;
  free(rings);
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

/* Every cell has a row of full length, with gaps anywhere. */
static Xt_mesh build_padded(struct graph graph, const int *cells, int num_owned, int depth) {
  Xt_int *ids = calloc((size_t)num_owned * (MOST_NEIGHBOURS + 1) + 1, sizeof *ids);
  int *lengths = calloc((size_t)num_owned + 1, sizeof *lengths);
  for (int i = 0; i < num_owned; i++) {
    ids[i] = id_of(cells[i]);
    lengths[i] = MOST_NEIGHBOURS;
    for (int n = graph.starts[cells[i]]; n < graph.starts[cells[i] + 1]; n++)
      ids[num_owned + i * MOST_NEIGHBOURS + 3 * n % MOST_NEIGHBOURS] = id_of(graph.neighbours[n]);
  }
  Xt_mesh mesh = xt_mesh_padded_new(num_owned, ids, lengths, ids + num_owned, NO_NEIGHBOUR, depth,
                                    Xt_int_dt, test_comm);
  free(ids);
  free(lengths);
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
  mesh = build_padded(graph, cells, ends[0], depth);
  check_rings(mesh, depth, cells, ends, ends[depth]);
  xt_mesh_delete(mesh);
  free(cells);
  free(ends);
  free(graph.starts);
}

START_TEST(random_graphs) {
  for (int round = 0; round < 4; round++) {
    test_seed((uint64_t)round);
    const struct graph graph = graph_random(1 + test_random(round == 0 ? 12 : 400), round % 2);
    check_graph(graph, round == 0 ? 50 : round - 1);
  }
}
END_TEST

START_TEST(three_rings_of_mpas) {
  const struct graph graph = graph_of_mpas();
  if (graph.num_cells > 0) check_graph(graph, 3);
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
  assert_refused(xt_mesh_padded_new(1, own, one, &next, 0, 1, MPI_INT, test_comm),
                 "owns cell 0, which it also passed for no_neighbour");
  if (test_size > 1)
    assert_refused(xt_mesh_padded_new(1, own, one, &next, -1 - wrong, 1, MPI_INT, test_comm),
                   "value for no_neighbour, from -2 to -1");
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
