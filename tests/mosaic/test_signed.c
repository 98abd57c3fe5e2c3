/* Components that swap and change sign at points of the user's choice.
 * RANKS: 13/2
 */
#include <stdlib.h>

#include "support/harness.h"

enum { POINTS = 40, MAX_COMPONENTS = 3, UNWRITTEN = 1 << 20 };

static double value_of(Xt_int index, int component) { return (double)(1 + 4 * index + component); }

/* Index i is position i / `num_holders` of one of the holders, who have the ranks of `comm`. */
static Xt_xmap random_map_new(MPI_Comm comm, int holder, int num_holders, Xt_int *wanted) {
  for (int i = 0; i < POINTS; i++) wanted[i] = test_random(POINTS * num_holders);
  Xt_idxlist src = xt_idxstripes_new(&(struct Xt_stripe){holder, num_holders, POINTS}, 1);
  Xt_idxlist dst = xt_idxvec_new(wanted, POINTS);
  Xt_xmap map = xt_xmap_dist_dir_new(src, dst, comm);
  xt_idxlist_delete(src);
  xt_idxlist_delete(dst);
  return map;
}

static void check_components(MPI_Comm comm, int count) {
  int holder;
  int num_holders;
  MPI_Comm_rank(comm, &holder);
  MPI_Comm_size(comm, &num_holders);
  Xt_int wanted[POINTS];
  Xt_xmap map = random_map_new(comm, holder, num_holders, wanted);
  int components[POINTS * MAX_COMPONENTS];
  double src[MAX_COMPONENTS][POINTS];
  double dst[MAX_COMPONENTS][POINTS];
  double back[MAX_COMPONENTS][POINTS] = {{0}};
  for (int i = 0; i < POINTS * count; i++) {
    components[i] = test_random(2 * count + 1) - count;
    src[i % count][i / count] = value_of(holder + i / count * num_holders, i % count);
    dst[i % count][i / count] = UNWRITTEN;
  }
  Xt_redist redist = xt_redist_signed_new(map, count, components, MPI_DOUBLE, NULL);
  Xt_redist reverse = xt_redist_reverse(redist);
  xt_redist_s_exchange(redist, count, (const void *[]){src[0], src[1], src[2]},
                       (void *[]){dst[0], dst[1], dst[2]});
  xt_redist_accumulate(reverse, count, (const void *[]){dst[0], dst[1], dst[2]},
                       (void *[]){back[0], back[1], back[2]}, XT_SUM, NULL);
  double difference = 0;
  for (int i = 0; i < POINTS * count; i++) {
    const double got = dst[i % count][i / count];
    const double value = value_of(wanted[i / count], abs(components[i]) - 1);
    ck_assert_double_eq(got, components[i] == 0 ? UNWRITTEN : components[i] < 0 ? -value : value);
    difference +=
        (components[i] ? got * got : 0) - src[i % count][i / count] * back[i % count][i / count];
  }
  MPI_Allreduce(MPI_IN_PLACE, &difference, 1, MPI_DOUBLE, MPI_SUM, test_comm);
  ck_assert_double_eq(difference, 0);
  xt_redist_delete(reverse);
  xt_redist_delete(redist);
  xt_xmap_delete(map);
}

START_TEST(random_components) {
  test_seed((uint64_t)test_rank);
  for (int count = 1; count <= MAX_COMPONENTS; count++) check_components(test_comm, count);
}
END_TEST

START_TEST(between_two_groups) {
  if (test_size % 2) return;
  test_seed((uint64_t)test_rank);
  MPI_Comm group;
  MPI_Comm inter;
  MPI_Comm_split(test_comm, test_rank % 2, 0, &group);
  MPI_Intercomm_create(group, 0, test_comm, 1 - test_rank % 2, 0, &inter);
  check_components(inter, 2);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&group);
}
END_TEST

START_TEST(mistakes) {
  if (test_size > 3) return;
  Xt_int wanted[POINTS];
  Xt_xmap map = random_map_new(test_comm, test_rank, test_size, wanted);
  int components[2 * POINTS] = {[5] = test_rank == 0 ? -2 : 1};
  test_catch_errors();
  ck_assert_ptr_null(xt_redist_signed_new(map, 1, components, MPI_DOUBLE, NULL));
  test_expect_error("component -2 for position 5");
  ck_assert_ptr_null(xt_redist_signed_new(map, 2, components, MPI_DOUBLE_INT, NULL));
  test_expect_error("one kind of number");
  ck_assert_ptr_null(xt_redist_signed_new(map, 2, NULL, MPI_DOUBLE, NULL));
  test_expect_error("NULL for the components");
  ck_assert_ptr_null(xt_redist_signed_new(map, test_rank, components, MPI_DOUBLE, NULL));
  test_expect_error("passed 0 components");
  xt_xmap_delete(map);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){TESTS(random_components, between_two_groups, mistakes),
                                      SIZES(1, 2, 3, 6, 13)});
}
