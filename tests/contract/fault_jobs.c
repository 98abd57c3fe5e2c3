/* A walk through the whole library, for the sweep in which each allocation fails in turn. */
#include <stdlib.h>
#include <string.h>

#include "faults.h"

/* A call fails exactly when it reports one error. Gives whether it worked on all ranks. */
static bool ok(bool worked) {
  if (!worked) test_expect_error("xt_");
  if (test_take_errors()) ck_abort_msg("a call reported an error and succeeded");
  int everywhere = worked;
  MPI_Allreduce(MPI_IN_PLACE, &everywhere, 1, MPI_INT, MPI_MIN, test_comm);
  return everywhere;
}

#define AT_THE_SECOND_TRY(worked) (ok(worked) ? true : ok(worked))

enum { POINTS = 60, RUN = 5000 };

static double src[2 * RUN], dst[2 * RUN];

static void lists(void) {
  const Xt_int indices[] = {9, 4, 70, 4, 31, 8, 2};
  Xt_idxlist made[8] = {NULL};
  struct Xt_stripe *stripes = NULL;
  char packed[2000];
  int count, position = 0, read = 0, places[7];
  if (ok(made[0] = xt_idxvec_new(indices, 7)) &&
      ok(made[1] = xt_idxstripes_new((struct Xt_stripe[]){{0, 2, 40}, {77, -3, 9}}, 2)) &&
      ok(made[2] = xt_idxsection_new(0, 2, (Xt_int[]){9, 9}, (int[]){4, 5}, (Xt_int[]){0, 1})) &&
      ok(made[3] = xt_idxlist_collection_new(made, 3)) &&
      ok(made[4] = xt_idxlist_get_intersection(made[3], made[0])) &&
      ok(made[5] = xt_idxmod_new(made[3], &(struct Xt_modifier){made[0], made[1], 1}, 1, NULL)) &&
      ok(made[6] = xt_idxstripes_from_idxlist_new(made[5])) &&
      ok(xt_idxlist_get_indices_const(made[6])) &&
      ok(!xt_idxlist_get_index_stripes(made[3], &stripes, &count)) &&
      ok(!xt_idxlist_pack(made[3], packed, sizeof packed, &position, test_comm)) &&
      ok(made[7] = xt_idxlist_unpack(packed, position, &read, test_comm)) &&
      ok(xt_idxlist_get_positions_of_indices(made[7], indices, 7, places, 0) >= 0))
    ck_assert(places[2] == 2 && xt_idxlist_get_num_indices(made[4]) == 7);
  free(stripes);
  for (int i = 0; i < 8; i++) xt_idxlist_delete(made[i]);
}

/* All ranks want the first POINTS indices, which are dealt out like cards, in a shuffled order. */
static Xt_int held[POINTS], wanted[POINTS];

static bool make_map(MPI_Comm comm, Xt_xmap *map) {
  Xt_idxlist from = NULL, to = NULL;
  for (int i = 0; i < POINTS; i++) {
    held[i] = (i * 7 % POINTS) * test_size + test_rank;
    wanted[i] = i * 13 % POINTS;
  }
  bool made = ok(from = xt_idxvec_new(held, POINTS)) && ok(to = xt_idxvec_new(wanted, POINTS)) &&
              ok(*map = xt_xmap_dist_dir_new(from, to, comm));
  xt_idxlist_delete(from);
  xt_idxlist_delete(to);
  return made;
}

static int exchange_and_wait(Xt_redist redist, const struct Xt_exchange *call) {
  Xt_request request;
  int status = xt_redist_exchange(redist, call, &request);
  return status ? status : xt_request_wait(&request);
}

/* If it fails, the same exchange must work at the next attempt. */
static void exchange(Xt_redist redist, struct Xt_exchange call, int copies, double *target) {
  const void *from[] = {src, src + POINTS};
  void *to[] = {target, target + POINTS};
  call.src_data = from;
  call.dst_data = to;
  for (int attempt = 0;; attempt++) {
    ck_assert_int_lt(attempt, 2);
    memset(target, 0, 2 * POINTS * sizeof *target);
    for (int i = 0; i < 2 * POINTS; i++) src[i] = (double)held[i % POINTS];
    bool worked = !exchange_and_wait(redist, &call);
    int wrong = 0;
    for (int i = 0; worked && i < copies * POINTS; i++)
      wrong += target[i] != (double)wanted[i % POINTS];
    ck_assert_int_eq(wrong, 0);
    if (ok(worked)) return;
  }
}

static const struct Xt_exchange one_array = {.num_arrays = 1};

static void constructors(void) {
  Xt_xmap map = NULL;
  Xt_redist made[8] = {NULL};
  int ones[POINTS], offsets[POINTS];
  for (int i = 0; i < POINTS; i++) {
    ones[i] = 1;
    offsets[i] = i;
  }
  const struct Xt_offset_ext halves[] = {{0, POINTS / 2, 1}, {POINTS / 2, POINTS / 2, 1}};
  const MPI_Aint apart[] = {0, 8 * POINTS};
  MPI_Comm comm;
  MPI_Comm_dup(test_comm, &comm);
  if (make_map(comm, &map) &&
      ok(made[0] = xt_redist_p2p_off_new(map, offsets, offsets, MPI_DOUBLE)) &&
      ok(made[1] = xt_redist_p2p_ext_new(map, 2, halves, 2, halves, MPI_DOUBLE)) &&
      ok(made[2] = xt_redist_p2p_blocks_new(map, ones, POINTS, ones, POINTS, MPI_DOUBLE)) &&
      ok(made[3] = xt_redist_repeat_new(made[2], 8 * POINTS, 8 * POINTS, 2, (int[]){0, 1})) &&
      ok(made[4] = xt_redist_collection_static_new(made, 2, apart, apart, comm)) &&
      ok(made[5] = xt_redist_reverse(made[4])) && ok(made[6] = xt_redist_reverse(made[5])) &&
      ok(!xt_redist_set_name(made[6], "named"))) {
    exchange(made[3], one_array, 2, dst);
    exchange(made[6], one_array, 2, dst);
  }
  for (int i = 0; i < 8; i++) xt_redist_delete(made[i]);
  xt_xmap_delete(map);
  MPI_Comm_free(&comm);
}

static void exchanges(void) {
  Xt_xmap map = NULL;
  Xt_redist plain = NULL, pair = NULL;
  const struct Xt_shape strided = {8 * POINTS, 8, 2, {{POINTS / 2, 8}, {2, 8 * 3 * POINTS / 2}}};
  if (make_map(test_comm, &map) && ok(plain = xt_redist_p2p_new(map, MPI_DOUBLE)) &&
      ok(pair = xt_redist_collection_new((Xt_redist[]){plain, plain}, 2, -1, test_comm))) {
    exchange(plain, one_array, 1, src);
    exchange(pair, (struct Xt_exchange){.num_arrays = 2, .op = XT_SUM}, 2, dst);
    exchange(plain, (struct Xt_exchange){.num_arrays = 2, .num_fields = 2}, 2, dst);
    exchange(plain, (struct Xt_exchange){.num_arrays = 1, .src_shapes = &strided}, 1, dst);
  }
  xt_redist_delete(plain);
  xt_redist_delete(pair);
  xt_xmap_delete(map);
}

/* Two long runs, which take one copy where memory is shared. */
static void datatypes_and_fields(void) {
  const struct ring ring = {.count = 2 * RUN};
  MPI_Datatype runs, answer = MPI_DATATYPE_NULL;
  MPI_Type_indexed(2, (int[]){RUN, RUN}, (int[]){RUN, 0}, MPI_DOUBLE, &runs);
  Xt_redist redist = NULL;
  double *field = NULL;
  bool made =
      ok(field = xt_field_alloc(sizeof dst)) &&
      ok(redist = xt_redist_single_array_base_new(1, 1, &(struct Xt_redist_msg){rank_after(), runs},
                                                  &(struct Xt_redist_msg){rank_before(), runs},
                                                  test_comm)) &&
      ok((answer = xt_redist_get_send_MPI_Datatype(redist, rank_after())) != MPI_DATATYPE_NULL);
  for (int step = 0, failures = 0; made && step < 3; step++) {
    double *target = step % 2 ? dst : field;
    ring_fill(&ring, src, step);
    bool worked = !xt_redist_s_exchange1(redist, src, target);
    if (worked) ring_check(&ring, target, step);
    ck_assert_int_le(failures += !ok(worked), 1);
  }
  if (answer != MPI_DATATYPE_NULL) MPI_Type_free(&answer);
  MPI_Type_free(&runs);
  xt_redist_delete(redist);
  xt_field_free(field);
}

static void mesh(void) {
  const Xt_int own = test_rank, next = rank_after();
  double field[3] = {test_rank};
  Xt_mesh made = NULL;
  if (ok(made = xt_mesh_new(1, &own, (int[]){1}, &next, 2, MPI_DOUBLE, test_comm)) &&
      AT_THE_SECOND_TRY(!xt_mesh_exchange(made, 2, field)))
    ck_assert(field[1] == rank_after() && field[2] == rank_before());
  xt_mesh_delete(made);
}

static void own_mesh(void) {
  const Xt_int ids[] = {rank_after(), test_rank, rank_before()};
  double field[8] = {[1] = test_rank};
  Xt_mesh made = NULL;
  Xt_redist halo = NULL;
  if (ok(made = xt_mesh_layers_new(3, ids, (int[]){2, 0, 1}, MPI_DOUBLE, test_comm)) &&
      ok(halo = xt_mesh_halo_new(
             1, &(struct Xt_mesh_field){made, MPI_DOUBLE, .num_levels = 2, .block_length = 2},
             NULL)) &&
      ok(!xt_redist_s_exchange1(halo, field, field)))
    ck_assert(field[0] == rank_after() && field[4] == rank_before());
  xt_redist_delete(halo);
  xt_mesh_delete(made);
}

static const Xt_int sizes[] = {12, 9};

static bool run(Xt_redist redist, const double *from, double *to) {
  bool worked = ok(redist) && ok(!xt_redist_s_exchange1(redist, from, to));
  xt_redist_delete(redist);
  return worked;
}

static void bordered_arrays(void) {
  const struct Xt_halo_spec fold = {
      .periodic = {1}, .fold = XT_FOLD_T_PIVOT, .is_vector = 1, .seam = XT_SEAM_MEAN};
  Xt_decomp rows = NULL, columns = NULL;
  Xt_layout layout = NULL, other = NULL;
  Xt_tree tree = NULL;
  double global[108], back[108], sum = 0;
  for (int i = 0; i < 108; i++) global[i] = i;
  if (ok(rows = xt_decomp_new(2, sizes, "*,block", NULL, test_comm)) &&
      ok(columns = xt_decomp_new(2, sizes, "cyclic(2),*", NULL, test_comm)) &&
      ok(layout = xt_layout_new(rows, MPI_DOUBLE, (int[]){1, 1})) &&
      ok(other = xt_layout_new(columns, MPI_DOUBLE, NULL)) &&
      run(xt_scatter_new(layout, 1, 0), global, src) &&
      ok(!xt_layout_sum_exact(layout, src, NULL, 0, &sum)) &&
      run(xt_transpose_new(layout, other), src, dst) && run(xt_halo_new(layout, &fold), src, src) &&
      ok(tree = xt_tree_gather_new(other, 1, 0, XT_TREE_BINOMIAL)) &&
      ok(!xt_tree_run(tree, dst, back)))
    ck_assert(sum == 107 * 54 && (test_rank != 1 || (back[17] == 17 && back[107] == 107)));
  xt_tree_delete(tree);
  xt_layout_delete(layout);
  xt_layout_delete(other);
  xt_decomp_delete(rows);
  xt_decomp_delete(columns);
}

/* Two boxes a rank with land between them, under a masked and filled halo in symmetric memory. */
static void own_boxes(void) {
  Xt_decomp boxes = NULL, listed = NULL;
  Xt_idxlist list = NULL;
  Xt_layout layout = NULL, blocked = NULL;
  Xt_xmap map = NULL;
  static int mask[7 * 6 * 2];
  for (int i = 0; i < 7 * 6 * 2; i++) mask[i] = i % 5;
  const double land = 9;
  const struct Xt_layout_spec spec = {3,      {0, 1, XT_DIM_EXTRA}, {0, 0, 2}, {1, 1},
                                      {1, 1}, .symmetric = {1}};
  const struct Xt_layout_spec rows = {3, {0, XT_DIM_EXTRA, XT_DIM_BLOCKS}, .extents = {5, 2}};
  const struct Xt_halo_spec fold = {.periodic = {1}, .fold = XT_FOLD_F_PIVOT, .seam = XT_SEAM_COPY};
  for (int i = 0; i < RUN; i++) src[i] = 1;
  if (ok(boxes = xt_decomp_boxes_new(2, sizes, 2, (Xt_int[]){4 * test_rank, 0, 4 * test_rank, 5},
                                     (int[]){4, 4, 4, 4}, test_comm)) &&
      ok(layout = xt_layout_array_new(boxes, MPI_DOUBLE, &spec, NULL)) &&
      run(xt_halo_fields_new(1, &(struct Xt_halo_field){layout, {1, 0}, 1, mask, 2, &land}, &fold),
          src, src) &&
      ok(map = xt_xmap_decomp_new(boxes, boxes)) && run(xt_gather_new(layout, 1, 0), src, dst) &&
      ok(list = xt_decomp_get_idxlist(boxes)) &&
      ok(listed = xt_decomp_idxlist_new(list, test_comm)) &&
      ok(blocked = xt_layout_array_new(listed, MPI_DOUBLE, &rows, NULL)) &&
      run(xt_transpose_new(layout, blocked), src, dst))
    ck_assert(src[7 * 5 + 2] == land && src[7 * 6 * 2 + 7 * 5 + 2] == -1 && dst[66] == 1);
  xt_xmap_delete(map);
  xt_layout_delete(layout);
  xt_layout_delete(blocked);
  xt_decomp_delete(boxes);
  xt_decomp_delete(listed);
  xt_idxlist_delete(list);
}

/* From bordered doubles to floats, of which the second is on land. */
static void coupling(void) {
  Xt_decomp blocks = NULL, listed = NULL;
  Xt_layout bordered = NULL, floats = NULL;
  Xt_idxlist list = NULL;
  Xt_registry made = NULL;
  Xt_redist redist = NULL;
  const struct Xt_coupling_spec spec = {.fill = &(float){-9}};
  float values[4];
  for (int i = 0; i < 224; i++) src[i] = 5;
  if (ok(blocks = xt_decomp_blocks_new(2, sizes, (int[]){6, 5}, (int[]){1, XT_NO_RANK, 2, 0},
                                       test_comm)) &&
      ok(list = xt_idxvec_new((Xt_int[]){0, 6}, 2)) &&
      ok(listed = xt_decomp_idxlist_new(list, test_comm)) &&
      ok(bordered = xt_layout_new(blocks, MPI_DOUBLE, (int[]){1, 1})) &&
      ok(floats = xt_layout_new(listed, MPI_FLOAT, NULL)) &&
      ok(made = xt_registry_new(test_comm)) && ok(!xt_registry_add_layout(made, "a", bordered)) &&
      ok(!xt_registry_add_layout(made, "b", floats)) &&
      ok(redist = xt_registry_exchange_new(made, "a", "b", &spec)) &&
      ok(!xt_redist_exchange(redist,
                             &(struct Xt_exchange){.num_arrays = 1,
                                                   .src_data = (const void *[]){src},
                                                   .dst_data = (void *[]){values},
                                                   .num_levels = 2,
                                                   .level_order = XT_LEVELS_FASTEST},
                             NULL)))
    ck_assert(values[1] == 5 && values[3] == -9);
  xt_redist_delete(redist);
  xt_registry_delete(made);
  xt_layout_delete(bordered);
  xt_layout_delete(floats);
  xt_decomp_delete(blocks);
  xt_decomp_delete(listed);
  xt_idxlist_delete(list);
}

static void tiles(void) {
  /* One tile, whose eastern edge meets its northern. */
  const struct Xt_contact contact = {.edges = {XT_EDGE_EAST, XT_EDGE_NORTH}};
  Xt_mosaic mosaic = NULL;
  Xt_decomp decomp = NULL;
  Xt_layout layout = NULL;
  Xt_xmap map = NULL;
  int signs[POINTS];
  for (int i = 0; i < POINTS; i++) {
    signs[i] = -1;
    src[i] = 1;
  }
  if (ok(mosaic = xt_mosaic_new(1, (int[]){3, 3}, 1, &contact)) &&
      ok(decomp = xt_mosaic_decomp_new(mosaic, test_comm)) &&
      ok(layout = xt_layout_new(decomp, MPI_DOUBLE, (int[]){1, 1, 0})) &&
      run(xt_mosaic_halo_new(mosaic, 1, &(struct Xt_halo_field){layout, .stagger = {1, 1}}, NULL),
          src, src) &&
      ok(map = xt_xmap_decomp_new(decomp, decomp)) &&
      run(xt_redist_signed_new(map, 1, signs, MPI_DOUBLE, NULL), src, dst))
    ck_assert(xt_decomp_get_num_points(decomp) == 0 || dst[0] == -1);
  xt_xmap_delete(map);
  xt_layout_delete(layout);
  xt_decomp_delete(decomp);
  xt_mosaic_delete(mosaic);
}

static void registry(void) {
  Xt_decomp blocks = NULL, listed = NULL;
  Xt_idxlist list = NULL;
  Xt_registry made = NULL;
  Xt_redist redist;
  for (int i = 0; i < 108; i++) src[i] = i;
  if (ok(blocks = xt_decomp_blocks_new(2, sizes, (int[]){6, 5}, (int[]){1, 0, 2, 1}, test_comm)) &&
      ok(list = xt_decomp_get_idxlist(blocks)) &&
      ok(listed = xt_decomp_idxlist_new(list, test_comm)) &&
      ok(made = xt_registry_new(test_comm)) && ok(!xt_registry_add(made, "a", blocks)) &&
      ok(!xt_registry_add(made, "b", listed)) &&
      AT_THE_SECOND_TRY(redist = xt_registry_get_redist(made, "a", "b", MPI_DOUBLE, 2)) &&
      ok(!xt_redist_s_exchange1(redist, src, dst)) && ok(!xt_registry_drop(made, "a")))
    ck_assert(dst[40] == 40);
  xt_registry_delete(made);
  xt_decomp_delete(blocks);
  xt_decomp_delete(listed);
  xt_idxlist_delete(list);
}

static int add(const void *in, void *inout, int count, MPI_Datatype datatype, void *data) {
  (void)datatype;
  (void)data;
  for (int i = 0; i < count; i++) ((double *)inout)[i] += ((const double *)in)[i];
  return 0;
}

static void context(void) {
  Xt_context made = NULL;
  Xt_op op = NULL;
  void *shifted = NULL, *all = NULL;
  int size, counts[3];
  double sum;
  for (int i = 0; i < 2 * RUN; i++) src[i] = 1;
  if (ok(made = xt_context_new(test_comm)) && ok(op = xt_op_new(add, 0, NULL)) &&
      ok(!xt_global_reduce(made, src, dst, RUN, op)) && ok(!xt_global_sum(made, dst, dst, RUN)) &&
      ok(!xt_shift(made, dst, dst, RUN, 1)) && ok(!xt_transpose_tiles(made, dst, RUN / 3)) &&
      ok(!xt_broadcast_tree(made, dst, RUN, 1, NULL, NULL)) &&
      ok(!xt_context_shift_object(made, "text", 5, &shifted, &size, 2)) &&
      ok(!xt_context_collect_varying(made, src, test_rank, MPI_DOUBLE, &all, counts)) &&
      ok(!xt_sum_exact(dst, RUN, &sum, test_comm)))
    ck_assert(sum == 27 * RUN && strcmp(shifted, "text") == 0);
  free(shifted);
  free(all);
  xt_op_delete(op);
  xt_context_finish(made);
}

/* Each rank's two points take from the next rank's, as a vector whose axes are all alike. */
static void remap(void) {
  const Xt_int own[] = {2 * test_rank + 1, 2 * test_rank};
  const Xt_int next[] = {2 * rank_after(), 2 * rank_after() + 1};
  const double zeros[2] = {0};
  const struct Xt_vector_frame frame = {2, zeros, zeros};
  const struct Xt_remap_spec spec = {.is_vector = 1, .src_frame = frame, .dst_frame = frame};
  const double u[] = {1, 2, 3, 4};
  double results[2][4];
  const struct Xt_exchange call = {2, (const void *[]){u, u}, (void *[]){results[0], results[1]},
                                   .num_levels = 2, .level_order = XT_LEVELS_FASTEST};
  Xt_idxlist list = NULL;
  Xt_weights weights = NULL;
  Xt_redist forward = NULL, backward = NULL;
  if (ok(list = xt_idxvec_new(own, 2)) &&
      ok(weights = xt_weights_new(2, next, own, (double[]){10, 100})) &&
      ok(forward = xt_remap_custom_new(weights, list, list, MPI_DOUBLE, MPI_DOUBLE, &spec,
                                       test_comm, NULL)) &&
      ok(backward = xt_redist_reverse(forward)) &&
      AT_THE_SECOND_TRY(!xt_redist_exchange(backward, &call, NULL)))
    ck_assert(results[0][0] == 300 && results[1][3] == 20);
  xt_redist_delete(backward);
  xt_redist_delete(forward);
  xt_weights_delete(weights);
  xt_idxlist_delete(list);
}

/* Lists this long need the directory, where a rank may not learn at once that another has failed.
 * It must not take the missing replies for sources that nobody holds. */
static void long_remap(void) {
  enum { LONG = 400 };
  Xt_int own[LONG];
  Xt_int next[LONG];
  for (int i = 0; i < LONG; i++) {
    own[i] = LONG * test_rank + i * 7 % LONG;
    next[i] = LONG * rank_after() + i;
    src[i] = 1;
  }
  Xt_idxlist list = NULL;
  Xt_weights weights = NULL;
  if (ok(list = xt_idxvec_new(own, LONG)) && ok(weights = xt_weights_new(LONG, next, own, src))) {
    Xt_redist redist = xt_remap_new(weights, list, list, MPI_DOUBLE, test_comm);
    if (!redist) test_expect_error("is out of memory");
    xt_redist_delete(redist);
  }
  xt_weights_delete(weights);
  xt_idxlist_delete(list);
}

const struct job jobs[] = {{"lists", lists, false},
                           {"constructors", constructors, false},
                           {"exchanges", exchanges, true},
                           {"datatypes and fields", datatypes_and_fields, true},
                           {"mesh", mesh, false},
                           {"own mesh", own_mesh, false},
                           {"coupling", coupling, false},
                           {"remap", remap, false},
                           {"long remap", long_remap, false},
                           {"bordered arrays", bordered_arrays, false},
                           {"own boxes", own_boxes, false},
                           {"tiles", tiles, false},
                           {"registry", registry, false},
                           {"context", context, false},
                           {NULL, NULL, false}};
