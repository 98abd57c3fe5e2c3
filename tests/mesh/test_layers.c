/* Halos in a model's own order, on cells, edges and vertices. Each place must get the value that
 * its global id and level call for.
 * RANKS: 16/4 */
#include <stdlib.h>

#include "graph.h"
#include "support/harness.h"

enum { NUM_KINDS = 3, NUM_FIELDS = 4, UNTOUCHED = -1 };

/* A rank's cells, edges or vertices. */
struct entities {
  int count;
  Xt_int *ids;
  int *layers;
  Xt_mesh mesh;
};

struct field {
  const struct entities *entities;
  struct Xt_mesh_field spec;
  int size;
  double *values;
};

/* Takes those of `total` entities that have a layer, with ids and positions shuffled. A few come
 * again in the halo, and a few positions are unused. Frees the layers. */
static struct entities entities_new(int total, int *layers, uint64_t seed) {
  int *numbers = calloc((size_t)total + 1, sizeof *numbers);
  int *order = calloc(2 * (size_t)total + 1, sizeof *order);
  for (int e = 0; e < total; e++) numbers[e] = e + 1;
  test_seed(seed);
  test_shuffle(numbers, total);
  test_seed(seed * 100 + (uint64_t)test_rank);
  struct entities made = {0};
  for (int e = 0; e < total; e++) {
    if (layers[e] >= 0) order[made.count++] = e;
    if (layers[e] >= 0 && test_random(10) == 0) order[made.count++] = total + e;
  }
  test_shuffle(order, made.count);
  made.ids = calloc((size_t)made.count + 1, sizeof *made.ids);
  made.layers = calloc((size_t)made.count + 1, sizeof *made.layers);
  for (int i = 0; i < made.count; i++) {
    made.ids[i] = numbers[order[i] % total];
    made.layers[i] = order[i] < total ? layers[order[i]] : 2 * test_random(2) - 1;
  }
  made.mesh = xt_mesh_layers_new(made.count, made.ids, made.layers, MPI_DOUBLE, test_comm);
  free(numbers);
  free(order);
  free(layers);
  return made;
}

static void entities_free(struct entities entities) {
  xt_mesh_delete(entities.mesh);
  free(entities.ids);
  free(entities.layers);
}

/* Each link of the graph stands for an edge or a vertex. It belongs to the owner of one of its two
 * cells, and lies in the halo of any other rank that has its first cell. */
static int *layers_of_links(struct graph graph, const int *rings, int kind) {
  int *layers = calloc((size_t)graph.starts[graph.num_cells] + 1, sizeof *layers);
  for (int c = 0; c < graph.num_cells; c++)
    for (int n = graph.starts[c]; n < graph.starts[c + 1]; n++) {
      const int owner = graph.owners[n % (kind + 1) ? graph.neighbours[n] : c];
      layers[n] = owner == test_rank ? 0 : rings[c] < 0 ? -1 : rings[c] + 1;
    }
  return layers;
}

static int place_of(const struct field *field, int position, int level) {
  const int levels = field->spec.num_levels;
  if (field->spec.level_order == XT_LEVELS_FASTEST) return position * levels + level;
  const int length = field->spec.block_length ? field->spec.block_length : field->entities->count;
  return (position / length * levels + level) * length + position % length;
}

static bool is_filled(const struct field *field, int position) {
  const int layer = field->entities->layers[position];
  return layer > 0 && (field->spec.num_rings == 0 || layer <= field->spec.num_rings);
}

static double *values_new(const struct field *field, bool with_halo) {
  const struct entities *entities = field->entities;
  double *values = calloc((size_t)field->size + 1, sizeof *values);
  for (int i = 0; i < field->size; i++) values[i] = UNTOUCHED;
  for (int i = 0; i < entities->count; i++)
    for (int level = 0; level < field->spec.num_levels; level++)
      if (entities->layers[i] == 0 || (with_halo && is_filled(field, i)))
        values[place_of(field, i, level)] = (double)entities->ids[i] * 10 + level;
  return values;
}

static struct field random_field(const struct entities *entities) {
  struct field field = {.entities = entities};
  field.spec = (struct Xt_mesh_field){.mesh = entities->mesh, .datatype = MPI_DOUBLE};
  field.spec.num_rings = test_random(xt_mesh_get_depth(entities->mesh) + 1);
  field.spec.num_levels = 1 + test_random(5);
  const int style = test_random(3);
  if (style == 0) field.spec.level_order = XT_LEVELS_FASTEST;
  if (style == 1) field.spec.block_length = 1 + (test_random(16) + test_rank) % 16;
  field.size = (entities->count + field.spec.block_length) * field.spec.num_levels;
  field.values = values_new(&field, false);
  return field;
}

static double *random_values(int size) {
  double *values = calloc((size_t)size + 1, sizeof *values);
  for (int i = 0; i < size; i++) values[i] = test_random(100);
  return values;
}

/* <A x, y> = <x, A' y>, exactly, as all values are small integers. */
static void check_adjoint(Xt_redist halo, const struct field *fields) {
  Xt_redist redists[] = {halo, xt_redist_reverse(halo)};
  double *given[2][NUM_FIELDS];
  double *results[2][NUM_FIELDS];
  for (int way = 0; way < 2; way++) {
    for (int f = 0; f < NUM_FIELDS; f++) {
      given[way][f] = random_values(fields[f].size);
      results[way][f] = calloc((size_t)fields[f].size + 1, sizeof(double));
    }
    xt_redist_accumulate(redists[way], NUM_FIELDS, (const void **)given[way], (void **)results[way],
                         XT_SUM, NULL);
  }
  double products[2] = {0};
  for (int way = 0; way < 2; way++)
    for (int f = 0; f < NUM_FIELDS; f++) {
      for (int i = 0; i < fields[f].size; i++)
        products[way] += results[way][f][i] * given[!way][f][i];
      free(results[way][f]);
      free(given[!way][f]);
    }
  MPI_Allreduce(MPI_IN_PLACE, products, 2, MPI_DOUBLE, MPI_SUM, test_comm);
  ck_assert(products[0] == products[1]);
  xt_redist_delete(redists[1]);
}

static void check_values(const struct field *field) {
  double *expected = values_new(field, true);
  int wrong = 0;
  for (int i = 0; i < field->size; i++) wrong += field->values[i] != expected[i];
  ck_assert_int_eq(wrong, 0);
  free(expected);
  free(field->values);
}

/* The calls that any mesh has. */
static void check_queries(const struct entities *entities) {
  const int depth = xt_mesh_get_depth(entities->mesh);
  Xt_int *halo = calloc((size_t)entities->count + 1, sizeof *halo);
  xt_mesh_get_halo_cells(entities->mesh, depth, halo);
  int wrong = 0;
  for (int ring = 0, listed = 0; ring <= depth; ring++) {
    int size = 0;
    for (int i = 0; i < entities->count; i++) {
      if (entities->layers[i] != ring) continue;
      size++;
      int position = i;
      if (ring == 0)
        xt_mesh_get_positions(entities->mesh, 1, &entities->ids[i], &position);
      else
        wrong += halo[listed++] != entities->ids[i];
      wrong += position != i;
    }
    wrong += size != xt_mesh_get_ring_size(entities->mesh, ring);
  }
  ck_assert_int_eq(wrong, 0);
  free(halo);
  struct field field = {entities, {.num_levels = 1}, entities->count, NULL};
  field.values = values_new(&field, false);
  xt_mesh_exchange(entities->mesh, depth, field.values);
  check_values(&field);
}

/* Frees the graph. */
static void check_graph(struct graph graph, int depth, uint64_t seed) {
  int *rings = graph_rings(graph, depth);
  struct entities kinds[NUM_KINDS];
  for (int kind = 1; kind < NUM_KINDS; kind++)
    kinds[kind] = entities_new(graph.starts[graph.num_cells], layers_of_links(graph, rings, kind),
                               seed + (uint64_t)kind);
  kinds[0] = entities_new(graph.num_cells, rings, seed);
  check_queries(&kinds[seed % NUM_KINDS]);

  test_seed(seed);
  struct field fields[NUM_FIELDS];
  struct Xt_mesh_field specs[NUM_FIELDS];
  void *arrays[NUM_FIELDS];
  for (int f = 0; f < NUM_FIELDS; f++) {
    fields[f] = random_field(&kinds[f % NUM_KINDS]);
    specs[f] = fields[f].spec;
    arrays[f] = fields[f].values;
  }
  Xt_redist halo = xt_mesh_halo_new(NUM_FIELDS, specs, NULL);
  ck_assert_int_le(xt_redist_get_num_recv_msg(halo), test_size);
  xt_redist_s_exchange(halo, NUM_FIELDS, (const void **)arrays, arrays);
  for (int f = 0; f < NUM_FIELDS; f++) check_values(&fields[f]);
  check_adjoint(halo, fields);
  xt_redist_delete(halo);
  for (int kind = 0; kind < NUM_KINDS; kind++) entities_free(kinds[kind]);
  free(graph.starts);
}

START_TEST(random_meshes) {
  for (int round = 0; round < (test_size < 4 ? 6 : 2); round++) {
    const uint64_t seed = 10 * (uint64_t)test_size + (uint64_t)round;
    test_seed(seed);
    const struct graph graph = graph_random(1 + test_random(round == 0 ? 12 : 300), round % 2);
    check_graph(graph, test_random(4), seed);
  }
}
END_TEST

START_TEST(mpas_in_a_shuffled_numbering) {
  const struct graph graph = graph_of_mpas();
  if (graph.num_cells > 0) check_graph(graph, 3, 3);
}
END_TEST

static void assert_refused(const void *object, const char *text) {
  ck_assert_ptr_null(object);
  test_expect_error(text);
}

static Xt_mesh mesh_of(Xt_int other, int layer) {
  return xt_mesh_layers_new(2, (Xt_int[]){test_rank, other}, (int[]){0, layer}, MPI_INT, test_comm);
}

static Xt_redist halo_of(Xt_mesh mesh, struct Xt_mesh_field second) {
  return xt_mesh_halo_new(2, (struct Xt_mesh_field[]){{mesh, .datatype = MPI_INT}, second}, NULL);
}

START_TEST(mistakes_of_one_rank_reach_all) {
  test_catch_errors();
  const bool wrong = test_rank == test_size - 1;
  assert_refused(mesh_of(wrong ? 4711 : 0, 2), "cell 4711 in its halo, which no rank owns");
  assert_refused(mesh_of(test_rank, !wrong), "twice");
  assert_refused(mesh_of(0, 1000 + wrong), "layer 1001 for position 1");
  assert_refused(xt_mesh_layers_new(wrong, (Xt_int[]){0}, NULL, MPI_INT, test_comm), "layers");
  Xt_mesh mesh = mesh_of(0, 1);
  assert_refused(halo_of(mesh, (struct Xt_mesh_field){wrong ? NULL : mesh, .datatype = MPI_INT}),
                 "NULL for a field's mesh");
  assert_refused(halo_of(mesh, (struct Xt_mesh_field){mesh, MPI_INT, .num_rings = 1 + wrong}),
                 "2 for num_rings");
  assert_refused(halo_of(mesh, (struct Xt_mesh_field){mesh, MPI_INT, .block_length = 8 * wrong,
                                                      .level_order = XT_LEVELS_FASTEST}),
                 "block length (8) with XT_LEVELS_FASTEST");
  if (test_size > 1)
    assert_refused(halo_of(mesh, (struct Xt_mesh_field){mesh, MPI_INT, .num_levels = 2 + wrong}),
                   "3 levels");
  assert_refused(xt_mesh_halo_new(0, NULL, NULL), "no field");
  xt_mesh_delete(mesh);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){TESTS(random_meshes, mistakes_of_one_rank_reach_all),
                                      SIZES(1, 2, 3, 4, 7, 13, 16),
                                      .data_tests = TESTS(mpas_in_a_shuffled_numbering)});
}
