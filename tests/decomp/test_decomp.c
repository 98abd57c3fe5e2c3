/* Decompositions and their maps, against MPI's darray, a naive table and the directory.
 * RANKS: 12
 */
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#include "decomp/geometry.h"
#include "decomp/model.h"
#include "xmap/messages.h"

START_TEST(distributions_agree_with_darray) {
  for (int round = 0; round < 60; round++) {
    const struct shape shape = random_shape(1);
    const int n = shape.ndims;
    int kinds[XT_MAX_DIMS], chunks[XT_MAX_DIMS], grid[XT_MAX_DIMS];
    for (int d = 0; d < n; d++) {
      static const int choices[] = {XT_DIST_BLOCK, XT_DIST_CYCLIC, XT_DIST_CYCLIC_BOUND,
                                    XT_DIST_WHOLE};
      kinds[d] = choices[test_random(d ? 4 : 3)];
      chunks[d] = 1 + test_random(6);
    }
    Xt_distribution distribution = xt_distribution_new(n, 0, kinds, chunks, NULL);
    Xt_decomp decomp = xt_decomp_bind_new(distribution, shape.sizes, chunks, NULL, test_comm);
    xt_distribution_delete(distribution);
    xt_decomp_get_process_grid(decomp, grid);

    /* In C order, MPI counts both points and ranks with the last dimension fastest. */
    int sizes[XT_MAX_DIMS], distribs[XT_MAX_DIMS], dargs[XT_MAX_DIMS], psizes[XT_MAX_DIMS];
    for (int d = 0, k = n - 1; d < n; d++, k--) {
      const bool cyclic = kinds[d] == XT_DIST_CYCLIC || kinds[d] == XT_DIST_CYCLIC_BOUND;
      sizes[k] = (int)shape.sizes[d];
      psizes[k] = grid[d];
      dargs[k] = cyclic ? chunks[d] : MPI_DISTRIBUTE_DFLT_DARG;
      distribs[k] = cyclic                      ? MPI_DISTRIBUTE_CYCLIC
                    : kinds[d] == XT_DIST_BLOCK ? MPI_DISTRIBUTE_BLOCK
                                                : MPI_DISTRIBUTE_NONE;
    }
    MPI_Datatype darray;
    int bytes;
    MPI_Type_create_darray(test_size, test_rank, n, sizes, distribs, dargs, psizes, MPI_ORDER_C,
                           Xt_int_dt, &darray);
    MPI_Type_commit(&darray);
    MPI_Type_size(darray, &bytes);
    const int count = bytes / (int)sizeof(Xt_int);
    static Xt_int all[MAX_POINTS], expected[MAX_POINTS], got[MAX_POINTS];
    for (int i = 0; i < shape_points(&shape); i++) all[i] = i;
    if (count)
      MPI_Sendrecv(all, 1, darray, 0, 0, expected, count, Xt_int_dt, 0, 0, MPI_COMM_SELF,
                   MPI_STATUS_IGNORE);
    MPI_Type_free(&darray);

    Xt_idxlist list = xt_decomp_get_idxlist(decomp);
    ck_assert_int_eq(xt_idxlist_get_num_indices(list), count);
    xt_idxlist_get_indices(list, got);
    ck_assert_mem_eq(got, expected, (size_t)bytes);
    xt_idxlist_delete(list);
    xt_decomp_delete(decomp);
  }
}
END_TEST

static void check_block(const struct model *model, int number, const struct block *block) {
  struct shape local = {model->shape.ndims, {0}};
  int extents[XT_MAX_DIMS], at[XT_MAX_DIMS], back[XT_MAX_DIMS], back_number;
  Xt_int starts[XT_MAX_DIMS], global[XT_MAX_DIMS];
  xt_decomp_get_local_extents(model->decomp, number, starts, extents);
  for (int d = 0; d < local.ndims; d++) {
    ck_assert_int_eq(local.sizes[d] = extents[d], block->extents[d]);
    if (extents[d]) ck_assert_int_eq(starts[d], block->globals[d][0]);
  }
  for (int i = 0; i < shape_points(&local); i++) {
    shape_coordinates(&local, i, global);
    for (int d = 0; d < local.ndims; d++) at[d] = (int)global[d];
    xt_decomp_local_to_global(model->decomp, number, at, global);
    bool right = xt_decomp_global_to_local(model->decomp, global, &back_number, back) == test_rank;
    for (int d = 0; d < local.ndims; d++)
      right &= global[d] == block->globals[d][at[d]] && back[d] == at[d];
    if (!right || back_number != number) ck_abort_msg("point %d of block %d", i, number);
  }
}

START_TEST(queries_agree_with_a_table) {
  static struct model model;
  static Xt_int expected[MAX_POINTS], got[MAX_POINTS];
  for (int round = 0; round < 60; round++) {
    model_random(&model, random_shape(1), true, test_size, test_comm);
    ck_assert_int_eq(xt_decomp_get_ndims(model.decomp), model.shape.ndims);
    xt_decomp_get_sizes(model.decomp, got);
    ck_assert_mem_eq(got, model.shape.sizes, (size_t)model.shape.ndims * sizeof *got);
    for (int i = 0; i < shape_points(&model.shape); i++) {
      shape_coordinates(&model.shape, i, got);
      if (xt_decomp_get_owner(model.decomp, got) != model_owner(&model, got))
        ck_abort_msg("wrong owner of point %d", i);
    }
    struct block block;
    int number = 0;
    for (; model_block(&model, test_rank, number, &block); number++)
      check_block(&model, number, &block);
    ck_assert_int_eq(xt_decomp_get_num_blocks(model.decomp), number);

    const int count = model_indices(&model, test_rank, expected);
    Xt_idxlist list = xt_decomp_get_idxlist(model.decomp);
    ck_assert_int_eq(xt_decomp_get_num_points(model.decomp), count);
    ck_assert_int_eq(xt_idxlist_get_num_indices(list), count);
    xt_idxlist_get_indices(list, got);
    ck_assert_mem_eq(got, expected, (size_t)count * sizeof *got);
    xt_idxlist_delete(list);
    xt_decomp_delete(model.decomp);
  }
}
END_TEST

static void check_same_messages(Xt_xmap_iter a, Xt_xmap_iter b) {
  ck_assert_int_eq(!a, !b);
  for (int more = a != NULL; more;) {
    const int count = xt_xmap_iterator_get_num_transfer_pos(a);
    ck_assert_int_eq(xt_xmap_iterator_get_rank(a), xt_xmap_iterator_get_rank(b));
    ck_assert_int_eq(xt_xmap_iterator_get_num_transfer_pos(b), count);
    ck_assert_mem_eq(xt_xmap_iterator_get_transfer_pos(a), xt_xmap_iterator_get_transfer_pos(b),
                     (size_t)count * sizeof(int));
    more = xt_xmap_iterator_next(a);
    ck_assert_int_eq(xt_xmap_iterator_next(b), more);
  }
  xt_xmap_iterator_delete(a);
  xt_xmap_iterator_delete(b);
}

START_TEST(box_map_is_the_directory_map) {
  static struct model src, dst;
  static Xt_int held[MAX_POINTS], wanted[MAX_POINTS], moved[MAX_POINTS];
  for (int round = 0; round < 150; round++) {
    const struct shape shape = random_shape(1);
    model_random(&src, shape, false, test_size, test_comm);
    model_random(&dst, shape, true, test_size, test_comm);
    const int count = model_indices(&dst, test_rank, wanted);
    Xt_idxlist from = xt_idxvec_new(held, model_indices(&src, test_rank, held));
    Xt_idxlist to = xt_idxvec_new(wanted, count);
    Xt_xmap boxes = xt_xmap_decomp_new(src.decomp, dst.decomp);
    Xt_xmap directory = xt_xmap_dist_dir_new(from, to, test_comm);
    xt_decomp_delete(src.decomp);
    xt_decomp_delete(dst.decomp);
    check_same_messages(xt_xmap_get_out_iterator(boxes), xt_xmap_get_out_iterator(directory));
    check_same_messages(xt_xmap_get_in_iterator(boxes), xt_xmap_get_in_iterator(directory));

    Xt_redist redist = xt_redist_p2p_new(boxes, Xt_int_dt);
    memset(moved, 0xff, sizeof moved);
    xt_redist_s_exchange1(redist, held, moved);
    ck_assert_mem_eq(moved, wanted, (size_t)count * sizeof *moved);
    xt_redist_delete(redist);
    xt_xmap_delete(boxes);
    xt_xmap_delete(directory);
    xt_idxlist_delete(from);
    xt_idxlist_delete(to);
  }
}
END_TEST

/* Each message has hundreds of boxes side by side and above each other, with 10^8 rows in all. */
START_TEST(a_map_of_many_blocks_lists_no_rows) {
  if (test_size > 2) return;
  enum { ACROSS = 40, DOWN = 10, WIDTH = 2, HEIGHT = 1000000 };
  const Xt_int sizes[] = {ACROSS * WIDTH, DOWN * HEIGHT};
  int owners[ACROSS * DOWN];
  for (int b = 0; b < ACROSS * DOWN; b++) owners[b] = b % test_size;
  Xt_decomp blocks = xt_decomp_blocks_new(2, sizes, (int[]){WIDTH, HEIGHT}, owners, test_comm);
  Xt_decomp rows = xt_decomp_new(2, sizes, "*,block", NULL, test_comm);
  Xt_xmap xmap = xt_xmap_decomp_new(blocks, rows);
  struct xti_xmap_messages map;
  xti_xmap_read(xmap, &map);
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    ck_assert_int_eq(map.count[direction], test_size);
    for (int m = 0; m < test_size; m++) {
      const struct xti_pattern *positions = map.list[direction][m].positions;
      ck_assert_int_eq(positions->size, sizes[0] * sizes[1] / test_size / test_size);
      ck_assert_int_lt(positions->entries, 40);
    }
  }
  xti_xmap_messages_clear(&map);
  xt_xmap_delete(xmap);
  xt_decomp_delete(blocks);
  xt_decomp_delete(rows);
}
END_TEST

static int count_busy(Xt_decomp decomp) {
  int busy = xt_decomp_get_num_points(decomp) > 0;
  MPI_Allreduce(MPI_IN_PLACE, &busy, 1, MPI_INT, MPI_SUM, test_comm);
  xt_decomp_delete(decomp);
  return busy;
}

/* Each rank has another rounding mode, which must not change its choice. */
START_TEST(process_grids_leave_the_fewest_ranks_idle) {
  const char *const distributions[] = {"block,block", "cyclic(3),block", "block,balanced"};
  const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
  for (int round = 0; round < 9; round++) {
    const Xt_int sizes[] = {1 + test_random(14), 1 + test_random(14)};
    const char *distribution = distributions[round % 3];
    fesetround(modes[test_rank % 3]);
    const int busy = count_busy(xt_decomp_new(2, sizes, distribution, NULL, test_comm));
    fesetround(FE_TONEAREST);
    for (int x = 1; x <= test_size; x++)
      if (test_size % x == 0)
        ck_assert_int_ge(busy, count_busy(xt_decomp_new(2, sizes, distribution,
                                                        (int[]){x, test_size / x}, test_comm)));
  }
  /* The least border alone would give 32 x 16, with 62 idle ranks where this has 32. */
  const struct xti_dim_distribution blocks[] = {{.kind = XT_DIST_BLOCK}, {.kind = XT_DIST_BLOCK}};
  int parts[] = {0, 0};
  xti_choose_process_grid(2, (Xt_int[]){360, 180}, blocks, 512, parts);
  ck_assert(parts[0] == 16 && parts[1] == 32);
}
END_TEST

START_TEST(process_grids_have_the_least_border) {
  for (int round = 0; round < 20; round++) {
    const Xt_int sizes[] = {12 + test_random(300), 12 + test_random(300), 12 + test_random(30)};
    Xt_decomp decomp = xt_decomp_new(3, sizes, "block,balanced,block", NULL, test_comm);
    int grid[3];
    xt_decomp_get_process_grid(decomp, grid);
    xt_decomp_delete(decomp);
    ck_assert_int_eq(grid[0] * grid[1] * grid[2], test_size);
    const Xt_int faces[] = {sizes[1] * sizes[2], sizes[0] * sizes[2], sizes[0] * sizes[1]};
    for (int x = 1; x <= test_size; x++)
      for (int y = 1; y <= test_size; y++)
        if (test_size % (x * y) == 0)
          ck_assert_int_le(grid[0] * faces[0] + grid[1] * faces[1] + grid[2] * faces[2],
                           x * faces[0] + y * faces[1] + test_size / (x * y) * faces[2]);
  }
}
END_TEST

START_TEST(lists_and_land_make_decompositions) {
  const int mask[] = {0, 0, 1, 0, 0, /**/ 0, 0, 0, 0, 1, /**/ 1, 0, 0, 0, 1};
  int ranks[6];
  ck_assert_int_eq(xt_decomp_deal_blocks(2, (Xt_int[]){5, 3}, (int[]){2, 2}, mask, 3, ranks), 4);
  ck_assert_mem_eq(ranks, ((int[]){XT_NO_RANK, 0, 0, 1, XT_NO_RANK, 2}), sizeof ranks);

  Xt_idxlist list = xt_idxvec_new((Xt_int[]){XT_INT_MAX - test_rank, -7 - test_rank}, 2);
  Xt_decomp decomp = xt_decomp_idxlist_new(list, test_comm);
  xt_idxlist_delete(list);
  Xt_int index;
  int position = -1;
  xt_decomp_local_to_global(decomp, 0, (int[]){1}, &index);
  ck_assert_int_eq(index, -7 - test_rank);
  ck_assert_int_eq(xt_decomp_global_to_local(decomp, &index, NULL, &position), test_rank);
  ck_assert_int_eq(position, 1);
  ck_assert_int_eq(xt_decomp_global_to_local(decomp, (Xt_int[]){0}, NULL, &position), XT_NO_RANK);
  test_catch_errors();
  ck_assert_int_eq(xt_decomp_get_owner(decomp, &index), -1);
  test_expect_error("made from index lists");
  xt_decomp_delete(decomp);
}
END_TEST

/* Fails unless it is quick: nothing may depend on the number of points. */
START_TEST(huge_arrays_cost_nothing) {
  const Xt_int sizes[] = {2000000000, 30000000};
  Xt_decomp decomp = xt_decomp_new(2, sizes, "cyclic(3),*", NULL, test_comm);
  ck_assert_int_eq(xt_decomp_get_owner(decomp, (Xt_int[]){1999999999, 5}), 666666666 % test_size);
  char text[400] = "";
  FILE *stream = fmemopen(text, sizeof text, "w");
  xt_decomp_print(decomp, stream);
  fclose(stream);
  ck_assert(strstr(text, "2000000000 x 30000000 as cyclic(3),*") && strstr(text, "block 0: "));
  test_catch_errors();
  ck_assert_ptr_null(xt_decomp_get_idxlist(decomp));
  test_expect_error("overflow an int");
  ck_assert_int_eq(xt_decomp_get_owner(decomp, sizes), -1);
  test_expect_error("coordinate 2000000000");
  xt_decomp_delete(decomp);

  Xt_decomp threes = xt_decomp_new(1, sizes, "cyclic(3)", NULL, test_comm);
  Xt_decomp fives = xt_decomp_new(1, sizes, "cyclic(5)", NULL, test_comm);
  Xt_xmap xmap = xt_xmap_decomp_new(threes, fives);
  ck_assert_int_eq(xt_xmap_get_max_dst_pos(xmap), xt_decomp_get_num_points(fives) - 1);
  xt_xmap_delete(xmap);
  xt_decomp_delete(threes);
  xt_decomp_delete(fives);
}
END_TEST

/* Only the last rank makes the mistake. */
static void refuse(int ndims, const Xt_int *sizes, const char *distribution, const int *grid,
                   const char *text) {
  ck_assert_ptr_null(test_rank == test_size - 1
                         ? xt_decomp_new(ndims, sizes, distribution, grid, test_comm)
                         : xt_decomp_new(1, (Xt_int[]){10}, "block", NULL, test_comm));
  test_expect_error(text);
}

START_TEST(mistakes_reach_all_ranks) {
  const Xt_int sizes[] = {10, 10}, big = INT64_C(1) << 40;
  test_catch_errors();
  refuse(0, sizes, "block", NULL, "0 dimensions");
  refuse(2, sizes, "block", NULL, "but \"block\" has 1");
  refuse(1, NULL, "block", NULL, "NULL for the sizes");
  refuse(1, (Xt_int[]){-3}, "block", NULL, "negative size (-3)");
  refuse(2, (Xt_int[]){big, big}, "block,*", NULL, "beyond 2^56");
  refuse(1, &big, "block", NULL, "overflows an int");
  refuse(1, sizes, "block", (int[]){13}, "process grid of 13");
  refuse(1, sizes, "block", (int[]){-1}, "negative entry");
  refuse(1, sizes, "*", (int[]){2}, "whose distribution has 1");
  refuse(1, sizes, "sizes(9)", NULL, "add up to 9");
  refuse(1, sizes, "cyclic(?)", NULL, "no positive chunk");
  if (test_size > 1) refuse(1, sizes, "balanced", NULL, "10 as balanced on");
  if (test_size > 2) refuse(2, sizes, "block,block", (int[]){test_size - 1, 0}, "does not divide");

  const bool last = test_rank == test_size - 1;
  ck_assert_ptr_null(
      xt_decomp_blocks_new(1, sizes, (int[]){5}, (int[]){0, last ? 12 : 0}, test_comm));
  test_expect_error("12 for the rank of a block");
  ck_assert_ptr_null(
      xt_decomp_blocks_new(1, sizes, (int[]){last ? 0 : 5}, (int[]){0, 0}, test_comm));
  test_expect_error("blocks of 0");
  if (test_size > 1) {
    ck_assert_ptr_null(xt_decomp_blocks_new(1, sizes, (int[]){5}, (int[]){0, last}, test_comm));
    test_expect_error("different blocks or ranks");
  }
  ck_assert_ptr_null(xt_decomp_new(1, sizes, "block", NULL, MPI_COMM_NULL));
  test_expect_error("MPI_COMM_NULL");
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(distributions_agree_with_darray, queries_agree_with_a_table,
                               box_map_is_the_directory_map, a_map_of_many_blocks_lists_no_rows,
                               process_grids_have_the_least_border,
                               process_grids_leave_the_fewest_ranks_idle,
                               lists_and_land_make_decompositions, huge_arrays_cost_nothing,
                               mistakes_reach_all_ranks),
                         SIZES(1, 2, 5, 6, 12)});
}
