/* Arrays large enough for the stages of a flat tree, and arrays far too large to allocate.
 * RANKS: 4
 */
#include <stdlib.h>

#include "support/harness.h"

/* Blocks of over 16 MiB go to the root one at a time. */
START_TEST(flat_trees_run_in_stages) {
  const int row = (16 << 20) / sizeof(int) + 5, root = 1;
  Xt_decomp decomp = xt_decomp_new(2, (Xt_int[]){row, test_size}, "*,block", NULL, test_comm);
  Xt_layout layout = xt_layout_new(decomp, MPI_INT, NULL);
  int *local = malloc((size_t)row * sizeof *local);
  int *global = test_rank == root ? malloc((size_t)row * (size_t)test_size * sizeof *global) : NULL;
  Xt_tree gather = xt_tree_gather_new(layout, root, 0, XT_TREE_AUTO);
  Xt_tree scatter = xt_tree_scatter_new(layout, root, 0, XT_TREE_FLAT);
  ck_assert_int_eq(xt_tree_get_shape(gather), XT_TREE_FLAT);
  for (int i = 0; i < row; i++) local[i] = test_rank * row + i;
  xt_tree_run(gather, local, global);
  int wrong = 0;
  for (int i = 0; global && i < row * test_size; i++) {
    wrong += global[i] != i;
    global[i] = -i;
  }
  xt_tree_run(scatter, global, local);
  for (int i = 0; i < row; i++) wrong += local[i] != -(test_rank * row + i);
  ck_assert_int_eq(wrong, 0);
  xt_tree_delete(gather);
  xt_tree_delete(scatter);
  xt_layout_delete(layout);
  xt_decomp_delete(decomp);
  free(local);
  free(global);
}
END_TEST

/* It would time out if anything were stored or visited point by point. */
START_TEST(transposes_stay_structured) {
  const Xt_int sizes[] = {65536, 65536, 256};
  Xt_decomp pencils = xt_decomp_new(3, sizes, "*,block,block", (int[]){1, 2, 2}, test_comm);
  Xt_decomp dealt = xt_decomp_new(3, sizes, "cyclic(8),*,cyclic", (int[]){2, 1, 2}, test_comm);
  Xt_layout src = xt_layout_new(pencils, MPI_DOUBLE, (int[]){2, 2, 0});
  Xt_layout dst = xt_layout_custom_new(dealt, MPI_DOUBLE, NULL, (int[]){1, 0, 2}, NULL, NULL);
  int allocated[3];
  int64_t strides[3];
  xt_layout_get_allocated(dst, allocated);
  xt_layout_get_strides(dst, strides);
  ck_assert(allocated[0] == 32768 && strides[0] == 65536 && strides[1] == 1);
  ck_assert_int_eq(xt_layout_get_ndims(dst), 3);

  Xt_redist transpose = xt_transpose_new(src, dst);
  ck_assert_int_eq(xt_redist_get_num_recv_msg(transpose), 4);
  for (int i = 0; i < 4; i++) {
    struct Xt_msg_info info;
    xt_redist_get_recv_msg(transpose, i, &info);
    ck_assert_int_eq(info.bytes, sizes[0] * sizes[1] * sizes[2] * 8 / 16);
  }
  xt_redist_delete(transpose);
  xt_layout_delete(src);
  xt_layout_delete(dst);
  xt_decomp_delete(pencils);
  xt_decomp_delete(dealt);
}
END_TEST

START_TEST(empty_arrays_and_elements_move_nothing) {
  MPI_Datatype nothing;
  MPI_Type_contiguous(0, MPI_INT, &nothing);
  for (int width = 0; width <= 5; width += 5) {
    Xt_decomp decomp = xt_decomp_new(2, (Xt_int[]){width, 4}, "balanced,block", NULL, test_comm);
    Xt_layout layout = xt_layout_new(decomp, width ? nothing : MPI_INT, (int[]){1, 1});
    const struct Xt_halo_spec spec = {.periodic = {1}, .fold = XT_FOLD_F_PIVOT};
    Xt_redist redists[] = {xt_halo_new(layout, &spec), xt_gather_new(layout, 0, 1),
                           xt_transpose_new(layout, layout)};
    for (int i = 0; i < 3; i++) {
      ck_assert_int_eq(xt_redist_get_num_send_msg(redists[i]), 0);
      xt_redist_s_exchange1(redists[i], NULL, NULL);
      xt_redist_delete(redists[i]);
    }
    Xt_tree tree = xt_tree_gather_new(layout, XT_ALL_RANKS, 0, XT_TREE_BINOMIAL);
    ck_assert_int_eq(xt_tree_run(tree, NULL, NULL), 0);
    xt_tree_delete(tree);
    xt_layout_delete(layout);
    xt_decomp_delete(decomp);
  }
  MPI_Type_free(&nothing);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){TESTS(flat_trees_run_in_stages, transposes_stay_structured,
                                            empty_arrays_and_elements_move_nothing)});
}
