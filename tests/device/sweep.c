/* Passes GPU memory for each array of each public function that only the host serves. Every call
 * first runs on the host, which shows that its arguments are right. Then each array in turn lies on
 * the device, which must be refused, and in managed memory, which must be waited for and work.
 *
 * Left out are the arrays with one entry a dimension, and those of handles. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yaxt.h>

#include "gpu_ring.h"

enum { N = 4 };

static struct {
  const char *call;
  int round, num_arrays; /* round 0 is on the host; two follow for each array */
  int seen;              /* arrays so far in this round */
  void *copy;
} sweep;

static bool is_device_round(void) { return sweep.round % 2; }

static void *swept(const void *array, size_t bytes) {
  sweep.seen++;
  if ((sweep.round + 1) / 2 != sweep.seen) return (void *)array;
  sweep.copy = gpu_new(is_device_round() ? DEVICE_MEMORY : MANAGED_MEMORY, NULL, bytes);
  CUDA(cuMemcpyHtoDAsync_v2((uintptr_t)sweep.copy, array, bytes, NULL));
  return sweep.copy;
}

static void begin_sweep(const char *call) {
  sweep.call = call;
  sweep.round = 0;
  sweep.seen = 0;
}

static void end_round(void) {
  if (is_device_round())
    test_expect_error("GPU memory");
  else if (test_take_errors() || (stand_in && stand_in->pending_work))
    ck_abort_msg("%s has failed, or not waited, in round %d", sweep.call, sweep.round);
  CUDA(cuStreamSynchronize(NULL));
  if (sweep.copy) gpu_free(sweep.copy);
  sweep.copy = NULL;
  sweep.num_arrays = sweep.seen;
  sweep.seen = 0;
  sweep.round++;
}

#define A(array) ((__typeof__(&*(array)))swept(array, sizeof(array)))
#define SWEEP(...)                                                                                 \
  for (begin_sweep(#__VA_ARGS__); sweep.round <= 2 * sweep.num_arrays; end_round()) {              \
    __VA_ARGS__;                                                                                   \
  }

static void name_the_call(int signal_number) {
  (void)!write(STDERR_FILENO, sweep.call, strlen(sweep.call));
  signal(signal_number, SIG_DFL);
}

static const Xt_int indices[N] = {0, 1, 2, 3};
static const int positions[N] = {0, 1, 2, 3};
static const int ones[N] = {1, 1, 1, 1};
static const int zeros[N];
static const double values[N] = {0.5, 1, 1.5, 1};
static const struct Xt_stripe stripes[] = {{0, 1, N}};
static const struct Xt_offset_ext extents[] = {{0, N, 1}};
static const struct Xt_aoffset_ext byte_extents[] = {{0, N, sizeof(double)}};
static Xt_int index_results[N];
static int int_results[N], more_results[N];
static double results[N];

static Xt_idxlist list;
static Xt_xmap map;

static void begin(void) {
  require_gpu();
  test_catch_errors();
  signal(SIGSEGV, name_the_call);
  list = xt_idxvec_new(indices, N);
  map = xt_xmap_dist_dir_new(list, list, test_comm);
}

static void end(void) {
  xt_xmap_delete(map);
  xt_idxlist_delete(list);
}

START_TEST(collectives) {
  begin();
  Xt_context context = xt_context_new(test_comm);
  const int counts[] = {N};
  int count;
  void *object = NULL;
  SWEEP(if (!xt_send(context, A(values), N, 0, 0)) xt_recv(context, results, N, 0, 0, NULL))
  SWEEP(xt_send(context, values, N, 0, sweep.round);
        xt_recv(context, A(results), N, 0, sweep.round, NULL))
  SWEEP(xt_broadcast(context, A(results), N, 0))
  SWEEP(xt_broadcast_tree(context, A(results), N, 0, NULL, NULL))
  SWEEP(xt_context_broadcast_object(context, (void *[]){A(results)}, &(int){sizeof results}, 0))
  SWEEP(xt_context_collect(context, A(values), N, MPI_DOUBLE, A(results)))
  SWEEP(xt_context_collect_to(context, A(values), N, MPI_DOUBLE, A(results), 0))
  SWEEP(xt_context_collect_all(context, A(values), MPI_DOUBLE, A(results)))
  SWEEP(if (!xt_context_collect_varying(context, A(values), N, MPI_DOUBLE, &object, A(int_results)))
            free(object))
  SWEEP(xt_context_reduce(context, A(values), A(results), N, MPI_DOUBLE, XT_SUM))
  SWEEP(xt_context_shift(context, A(values), A(results), N, MPI_DOUBLE, 1))
  SWEEP(if (!xt_context_shift_object(context, A(values), sizeof values, &object, &count, 1))
            free(object))
  SWEEP(xt_context_transpose(context, A(results), N, MPI_DOUBLE))
  SWEEP(xt_context_transpose_layout(context, A(counts), A(int_results), A(more_results), &count))
  SWEEP(xt_context_transpose_varying(context, A(values), A(counts), A(zeros), A(results), A(counts),
                                     A(zeros), MPI_DOUBLE))
  SWEEP(xt_sum_exact(A(values), N, A(results), test_comm))
  SWEEP(xt_sum_exact_fields(2, (const double *[]){A(values), A(values)}, (size_t[]){N, N},
                            A(results), test_comm))
  xt_context_finish(context);
  end();
}
END_TEST

START_TEST(index_lists) {
  begin();
  struct Xt_modifier modifier = {list, list, 1};
  struct Xt_stripe *found_stripes;
  struct Xt_pos_ext *found_extents;
  int count;
  char packed[200];
  SWEEP(xt_idxlist_delete(xt_idxvec_new(A(indices), N)))
  SWEEP(xt_idxlist_delete(xt_idxstripes_new(A(stripes), 1)))
  SWEEP(xt_idxlist_delete(xt_idxvec_from_stripes_new(A(stripes), 1)))
  SWEEP(xt_idxlist_delete(xt_idxmod_new(list, &modifier, 1, A(int_results))))
  SWEEP(xt_idxlist_get_indices(list, A(index_results)))
  SWEEP(if (!xt_convert_indices_to_stripes(A(indices), N, &found_stripes, &count))
            free(found_stripes))
  SWEEP(xt_idxlist_get_indices_at_positions(list, A(positions), N, A(index_results), -1))
  SWEEP(xt_idxlist_get_positions_of_indices(list, A(indices), N, A(int_results), 0))
  SWEEP(
      xt_idxlist_get_positions_of_indices_off(list, A(indices), N, A(int_results), (int *)A(zeros)))
  SWEEP(found_extents = NULL;
        xt_idxlist_get_pos_exts_of_index_stripes(list, 1, A(stripes), &count, &found_extents, 0);
        free(found_extents))
  SWEEP(xt_idxlist_pack(list, A(packed), sizeof packed, &(int){0}, test_comm))
  SWEEP(xt_idxlist_delete(xt_idxlist_unpack(A(packed), sizeof packed, &(int){0}, test_comm)))
  end();
}
END_TEST

START_TEST(maps) {
  begin();
  int count;
  Xt_idxlist empty = xt_idxempty_new();
  SWEEP(xt_xmap_delete(xt_xmap_partial_new(empty, list, &count, A(int_results), test_comm)))
  xt_idxlist_delete(empty);
  SWEEP(xt_xmap_find_owners(list, N, A(indices), A(int_results), A(more_results), test_comm))
  SWEEP(xt_xmap_delete(xt_xmap_requests_new(N, N, A(zeros), A(positions), A(positions), test_comm)))
  SWEEP(xt_xmap_delete(
      xt_xmap_intersection_pos_new(1, &(struct Xt_com_pos){(int *)A(positions), N, 0}, 1,
                                   &(struct Xt_com_pos){(int *)A(positions), N, 0}, test_comm)))
  SWEEP(xt_xmap_get_destination_ranks(map, A(int_results)))
  SWEEP(xt_xmap_get_source_ranks(map, A(int_results)))
  SWEEP(xt_xmap_delete(xt_xmap_update_positions(map, A(positions), A(positions))))
  SWEEP(xt_xmap_delete(xt_xmap_spread(map, 1, A(zeros), A(zeros))))
  SWEEP(xt_xmap_delete(xt_xmap_restrict(map, A(ones), A(ones))))
  end();
}
END_TEST

START_TEST(redists) {
  begin();
  Xt_redist redist = xt_redist_p2p_new(map, MPI_DOUBLE);
  SWEEP(xt_redist_delete(xt_redist_p2p_off_new(map, A(positions), A(positions), MPI_DOUBLE)))
  SWEEP(xt_redist_delete(xt_redist_p2p_ext_new(map, 1, A(extents), 1, A(extents), MPI_DOUBLE)))
  SWEEP(xt_redist_delete(
      xt_redist_p2p_aext_new(map, 1, A(byte_extents), 1, A(byte_extents), MPI_DOUBLE)))
  SWEEP(xt_redist_delete(xt_redist_p2p_blocks_new(map, A(ones), N, A(ones), N, MPI_DOUBLE)))
  SWEEP(xt_redist_delete(xt_redist_p2p_blocks_off_new(map, A(positions), A(ones), N, A(positions),
                                                      A(ones), N, MPI_DOUBLE)))
  SWEEP(
      xt_redist_delete(xt_redist_repeat_new(redist, sizeof values, sizeof values, N, A(positions))))
  SWEEP(xt_redist_delete(xt_redist_repeat_asym_new(redist, sizeof values, sizeof values, N,
                                                   A(positions), A(positions))))
  SWEEP(xt_redist_delete(xt_redist_signed_new(map, 1, A(ones), MPI_DOUBLE, NULL)))
  xt_redist_delete(redist);
  end();
}
END_TEST

START_TEST(grids) {
  begin();
  const Xt_int sizes[] = {2, 2};
  const int box[] = {2, 2};
  const Xt_int origin[] = {0, 0};
  Xt_decomp decomp = xt_decomp_new(2, sizes, "block,*", NULL, test_comm);
  Xt_layout layout = xt_layout_new(decomp, MPI_DOUBLE, NULL);
  Xt_registry registry = xt_registry_new(test_comm);
  xt_registry_add_layout(registry, "grid", layout);
  SWEEP(xt_decomp_deal_blocks(2, sizes, ones, A(ones), 1, A(int_results)))
  SWEEP(xt_decomp_delete(xt_decomp_blocks_new(2, sizes, ones, A(zeros), test_comm)))
  SWEEP(xt_decomp_delete(xt_decomp_boxes_new(2, sizes, 1, A(origin), A(box), test_comm)))
  SWEEP(xt_layout_sum_exact(layout, A(values), A(ones), 2, A(results)))
  SWEEP(xt_redist_delete(xt_halo_fields_new(
      1, &(struct Xt_halo_field){layout, .mask = A(ones), .mask_ndims = 2, .fill = A(values)},
      NULL)))
  SWEEP(xt_redist_delete(xt_registry_exchange_new(registry, "grid", "grid",
                                                  &(struct Xt_coupling_spec){.fill = A(values)})))
  xt_registry_delete(registry);
  xt_layout_delete(layout);
  xt_decomp_delete(decomp);
  end();
}
END_TEST

START_TEST(meshes) {
  begin();
  const Xt_int ids[] = {0, 0};
  Xt_mesh mesh = xt_mesh_layers_new(2, ids, positions, MPI_DOUBLE, test_comm);
  SWEEP(xt_mesh_delete(xt_mesh_new(N, A(indices), A(ones), A(indices), 1, MPI_DOUBLE, test_comm)))
  SWEEP(xt_mesh_delete(
      xt_mesh_padded_new(N, A(indices), A(ones), A(indices), -1, 1, MPI_DOUBLE, test_comm)))
  SWEEP(xt_mesh_delete(xt_mesh_layers_new(N, A(indices), A(zeros), MPI_DOUBLE, test_comm)))
  SWEEP(xt_mesh_get_halo_cells(mesh, 1, A(index_results)))
  SWEEP(xt_mesh_get_positions(mesh, 1, A(indices), A(int_results)))
  xt_mesh_delete(mesh);
  end();
}
END_TEST

START_TEST(remaps) {
  begin();
  Xt_weights weights = xt_weights_new(N, indices, indices, values);
  Xt_redist remap = xt_remap_new(weights, list, list, MPI_DOUBLE, test_comm);
  double integrals[2];
  SWEEP(xt_weights_delete(xt_weights_new(N, A(indices), A(indices), A(values))))
  SWEEP(const struct Xt_remap_spec spec = {.is_vector = 1,
                                           .src_frame = {N, A(values), A(values), A(values)},
                                           .dst_frame = {N, A(values), A(values), A(values)},
                                           .src_offsets = A(positions),
                                           .dst_offsets = A(positions)};
        xt_redist_delete(xt_remap_custom_new(weights, list, list, MPI_DOUBLE, MPI_DOUBLE, &spec,
                                             test_comm, NULL)))
  SWEEP(xt_remap_conserve(remap, XT_CONSERVE_ADD, N, A(values), A(values), N, A(results), A(values),
                          A(integrals)))
  xt_redist_delete(remap);
  xt_weights_delete(weights);
  end();
}
END_TEST

static void free_type(MPI_Datatype datatype) {
  if (datatype != MPI_DATATYPE_NULL) MPI_Type_free(&datatype);
}

START_TEST(helpers_of_yaxt) {
  begin();
  idxpos_type pairs[N] = {{0}};
  SWEEP(xt_sort_int(A(int_results), N))
  SWEEP(xt_sort_xt_int(A(index_results), N))
  SWEEP(xt_sort_int_permutation(A(int_results), N, A(more_results)))
  SWEEP(xt_sort_xt_int_permutation(A(index_results), N, A(more_results)))
  SWEEP(xt_sort_index(A(index_results), N, A(more_results), 1))
  SWEEP(xt_sort_idxpos(A(pairs), N))
  SWEEP(xt_assign_id_map_int(N, A(int_results), 0))
  SWEEP(free_type(xt_mpi_generate_datatype(A(positions), N, MPI_DOUBLE, test_comm)))
  SWEEP(free_type(xt_mpi_generate_datatype_block(A(positions), A(ones), N, MPI_DOUBLE, test_comm)))
  SWEEP(free_type(xt_mpi_generate_datatype_stripe(A(extents), 1, MPI_DOUBLE, test_comm)))
  SWEEP(free_type(xt_mpi_generate_datatype_astripe(A(byte_extents), 1, MPI_DOUBLE, test_comm)))
  end();
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){TESTS(collectives, index_lists, maps, redists, grids, meshes,
                                            remaps, helpers_of_yaxt),
                                      SIZES(1)});
}
