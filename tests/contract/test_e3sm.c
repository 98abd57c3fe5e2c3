/* Two real decompositions of E3SM's 866 columns, each way. Skipped without the data.
 * RANKS: 16 16/4 */
#include <stdlib.h>

#include "support/harness.h"

enum { COLUMNS = 866, RANKS = 16, SKIPPED = 77 };

static const char *const files[] = {"e3sm/piodecomp16tasks16io01dims_ioid_514.dat",
                                    "e3sm/piodecomp16tasks16io01dims_ioid_516.dat"};

/* This rank's slots; a column of 0 is a hole. */
struct share {
  int num_slots, num_columns;
  Xt_int slots[COLUMNS], columns[COLUMNS];
  int offsets[COLUMNS];
};

static Xt_int read_number(FILE *file) {
  char word[32];
  ck_assert_int_eq(fscanf(file, "%31s", word), 1);
  return strtoll(word, NULL, 10);
}

static struct share read_share(const char *name) {
  struct share share = {0};
  FILE *file = fopen(test_data_path(name), "r");
  for (int word = 0; word < 6; word++) read_number(file);
  ck_assert_int_eq(read_number(file), COLUMNS);
  for (int rank = 0; rank <= test_rank; rank++) {
    ck_assert_int_eq(read_number(file), rank);
    ck_assert_int_le(share.num_slots = (int)read_number(file), COLUMNS);
    for (int i = 0; i < share.num_slots; i++) share.slots[i] = read_number(file);
  }
  fclose(file);
  for (int i = 0; i < share.num_slots; i++)
    if (share.slots[i]) {
      share.columns[share.num_columns] = share.slots[i];
      share.offsets[share.num_columns++] = i;
    }
  return share;
}

START_TEST(all_columns_arrive_and_holes_stay) {
  const struct share shares[] = {read_share(files[0]), read_share(files[1])};
  int holes = 0;
  for (int way = 0; way < 2; way++) {
    const struct share *from = &shares[way], *to = &shares[!way];
    Xt_idxlist src = xt_idxvec_new(from->columns, from->num_columns);
    Xt_idxlist dst = xt_idxvec_new(to->columns, to->num_columns);
    Xt_xmap map = xt_xmap_dist_dir_new(src, dst, test_comm);
    Xt_redist redist = xt_redist_p2p_off_new(map, from->offsets, to->offsets, MPI_DOUBLE);
    double sent[COLUMNS], got[COLUMNS];
    int arrivals[COLUMNS + 1] = {0}, wrong = 0; /* the first counts untouched holes */
    for (int i = 0; i < COLUMNS; i++) {
      sent[i] = (double)from->slots[i] + .5;
      got[i] = -1;
    }
    xt_redist_s_exchange1(redist, sent, got);
    for (int i = 0; i < to->num_slots; i++) {
      wrong += got[i] != (to->slots[i] ? (double)to->slots[i] + .5 : -1);
      arrivals[to->slots[i]]++;
    }
    MPI_Allreduce(MPI_IN_PLACE, arrivals, COLUMNS + 1, MPI_INT, MPI_SUM, test_comm);
    for (int column = 1; column <= COLUMNS; column++) wrong += arrivals[column] == 0;
    ck_assert_int_eq(wrong, 0);
    holes += arrivals[0];
    xt_redist_delete(redist);
    xt_xmap_delete(map);
    xt_idxlist_delete(src);
    xt_idxlist_delete(dst);
  }
  ck_assert_int_gt(holes, 0);
  if (test_rank == 0) printf("%d columns each way, and %d holes untouched\n", COLUMNS, holes);
}
END_TEST

int main(int argc, char **argv) {
  if (!test_data_path(files[0]) || !test_data_path(files[1])) return SKIPPED;
  return test_main(argc, argv,
                   (struct test_plan){TESTS(all_columns_arrive_and_holes_stay), SIZES(RANKS),
                                      .each_transport = true});
}
