/* The registry, with components on different ranks.
 * RANKS: 5/2
 */
#include <string.h>

#include "decomp/model.h"

enum { LEVELS = 3 };

/* A component has the ranks from `first` to `end` - 1, in reverse order. */
struct component {
  struct model model;
  int count;
  Xt_int indices[MAX_POINTS];
};

static void start_component(struct component *component, struct shape shape, int first, int end,
                            bool as_list) {
  const bool member = test_rank >= first && test_rank < end;
  MPI_Comm comm;
  MPI_Comm_split(test_comm, member ? 0 : MPI_UNDEFINED, -test_rank, &comm);
  model_random(&component->model, shape, false, end - first, comm);
  component->count =
      member ? model_indices(&component->model, end - 1 - test_rank, component->indices) : 0;
  if (member && as_list) {
    Xt_idxlist list = xt_idxvec_new(component->indices, component->count);
    xt_decomp_delete(component->model.decomp);
    component->model.decomp = xt_decomp_idxlist_new(list, comm);
    xt_idxlist_delete(list);
  }
  if (member) MPI_Comm_free(&comm);
}

static double value_of(const struct component *component, int element) {
  const int level = element / component->count;
  return (double)(component->indices[element % component->count] * LEVELS + level);
}

static void check_coupling(Xt_redist redist, const struct component *from,
                           const struct component *to, int levels) {
  static double src[LEVELS * MAX_POINTS], dst[LEVELS * MAX_POINTS];
  for (int i = 0; i < levels * from->count; i++) src[i] = value_of(from, i);
  for (int i = 0; i < levels * to->count; i++) dst[i] = -1;
  xt_redist_s_exchange1(redist, src, dst);
  for (int i = 0; i < levels * to->count; i++)
    if (dst[i] != value_of(to, i)) ck_abort_msg("element %d is %g", i, dst[i]);
}

START_TEST(components_couple_by_name) {
  static struct component ocean, ice;
  for (int round = 0; round < 12; round++) {
    const struct shape shape = random_shape(1);
    const int border = test_size > 1 ? 1 + test_random(test_size - 1) : 1;
    const bool apart = test_size > 1 && round % 2;
    start_component(&ocean, shape, 0, border, round % 3 == 2);
    start_component(&ice, shape, apart ? border : 0, test_size, round % 5 == 4);

    MPI_Comm comm = test_comm, side;
    if (apart && round % 4 == 1) {
      MPI_Comm_split(test_comm, test_rank < border, 0, &side);
      MPI_Intercomm_create(side, 0, test_comm, test_rank < border ? border : 0, 0, &comm);
      MPI_Comm_free(&side);
    }
    Xt_registry registry = xt_registry_new(comm);
    if (comm != test_comm) MPI_Comm_free(&comm);
    if (apart) {
      xt_registry_add(registry, test_rank < border ? "ocean" : "ice",
                      (test_rank < border ? &ocean : &ice)->model.decomp);
    } else {
      xt_registry_add(registry, "ocean", ocean.model.decomp);
      xt_registry_add(registry, "ice", ice.model.decomp);
    }
    xt_decomp_delete(ocean.model.decomp);
    xt_decomp_delete(ice.model.decomp);
    ck_assert_int_eq(xt_registry_get_num_names(registry), 2);

    check_coupling(xt_registry_get_redist(registry, "ocean", "ice", MPI_DOUBLE, LEVELS), &ocean,
                   &ice, LEVELS);
    check_coupling(xt_registry_get_redist(registry, "ice", "ocean", MPI_DOUBLE, 1), &ice, &ocean,
                   1);
    xt_registry_delete(registry);
  }
}
END_TEST

static Xt_registry registry_of_two(void) {
  Xt_registry registry = xt_registry_new(test_comm);
  for (int i = 0; i < 2; i++) {
    Xt_decomp decomp =
        xt_decomp_new(2, (Xt_int[]){9, 7}, i ? "*,cyclic" : "block,*", NULL, test_comm);
    xt_registry_add(registry, i ? "b" : "a", decomp);
    xt_decomp_delete(decomp);
  }
  return registry;
}

/* Asks with a type that lives only for the call, so that MPI hands out its handle again. */
static Xt_redist get_for_floats(Xt_registry registry, int count, int stride) {
  MPI_Datatype type;
  MPI_Type_vector(count, 1, stride, MPI_FLOAT, &type);
  Xt_redist redist = xt_registry_get_redist(registry, "a", "b", type, 1);
  ck_assert_ptr_eq(xt_registry_get_redist(registry, "a", "b", type, 1), redist);
  MPI_Type_free(&type);
  return redist;
}

START_TEST(redists_are_cached_listed_and_dropped) {
  Xt_registry registry = registry_of_two();
  Xt_redist single = xt_registry_get_redist(registry, "a", "b", MPI_FLOAT, 1);
  Xt_redist triple = get_for_floats(registry, 3, 1), spread = get_for_floats(registry, 3, 2);
  ck_assert(single != triple && triple != spread);
  ck_assert_ptr_ne(xt_registry_get_redist(registry, "a", "b", MPI_INT, 1), single);
  for (int levels = 2; levels <= 5; levels++)
    ck_assert_ptr_ne(xt_registry_get_redist(registry, "a", "a", MPI_FLOAT, levels), single);
  if (test_rank == 0) { /* a hit needs no other rank */
    ck_assert_ptr_eq(get_for_floats(registry, 1, 1), single);
    ck_assert_ptr_eq(get_for_floats(registry, 3, 2), spread);
  }
  ck_assert_int_eq(xt_registry_get_num_entries(registry), 8);

  xt_registry_drop_redist(registry, "a", "a", MPI_FLOAT, 3);
  xt_registry_drop(registry, "b");
  ck_assert_int_eq(xt_registry_get_num_entries(registry), 3);
  int levels_left = 0;
  for (int i = 0; i < 3; i++) {
    struct Xt_registry_entry entry;
    xt_registry_get_entry(registry, i, &entry);
    ck_assert(!strcmp(entry.src, "a") && !strcmp(entry.dst, "a") && entry.element_size == 4);
    levels_left |= 1 << entry.num_levels;
  }
  ck_assert_int_eq(levels_left, 1 << 2 | 1 << 4 | 1 << 5);
  ck_assert_int_eq(xt_registry_get_num_names(registry), 1);
  ck_assert_str_eq(xt_registry_get_name(registry, 0), "a");

  char text[400] = "";
  FILE *stream = fmemopen(text, sizeof text, "w");
  xt_registry_print(registry, stream);
  fclose(stream);
  ck_assert(strstr(text, "a: 9 x 7 as block,*") &&
            strstr(text, "from a to a: 4 levels of 4 bytes"));
  xt_registry_delete(registry);
}
END_TEST

/* The linker sends the library's calls of strcmp here, so that they can be counted. */
static int64_t comparisons;
/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __real_strcmp(const char *a, const char *b);
int __wrap_strcmp(const char *a, const char *b);
int __wrap_strcmp(const char *a, const char *b) {
  comparisons++;
  return __real_strcmp(a, b);
}
/* NOLINTEND(bugprone-reserved-identifier) */

enum { MANY = 4000 };

static const char *name_of(int number) {
  static char names[MANY][12];
  snprintf(names[number], sizeof names[number], "name %d", number);
  return names[number];
}

START_TEST(many_names_keep_their_order_and_need_no_scan) {
  if (test_size > 1) return;
  static int live[MANY]; /* the numbers of the registered names, in order */
  int num_live = 0, num_added = 0;
  Xt_registry registry = xt_registry_new(test_comm);
  Xt_decomp decomp = xt_decomp_new(1, (Xt_int[]){4}, "block", NULL, test_comm);
  test_seed(5);
  comparisons = 0;
  while (num_added < MANY || num_live > 0) {
    if (num_added < MANY && (num_live == 0 || test_random(4) > 0)) {
      xt_registry_add(registry, name_of(num_added), decomp);
      live[num_live++] = num_added++;
    } else {
      const int dropped = test_random(num_live--);
      xt_registry_drop(registry, name_of(live[dropped]));
      memmove(live + dropped, live + dropped + 1, (size_t)(num_live - dropped) * sizeof *live);
    }
    ck_assert_int_eq(xt_registry_get_num_names(registry), num_live);
    const int probe = num_live ? test_random(num_live) : -1;
    if (probe >= 0) ck_assert_str_eq(xt_registry_get_name(registry, probe), name_of(live[probe]));
  }
  /* Scanning the names would take over a thousand for each. */
  ck_assert_int_gt(comparisons, MANY);
  ck_assert_int_lt(comparisons, 150 * MANY);
  xt_decomp_delete(decomp);
  xt_registry_delete(registry);
}
END_TEST

START_TEST(dropping_a_name_drops_just_its_redists) {
  enum { NAMES = 5 };
  Xt_registry registry = xt_registry_new(test_comm);
  Xt_decomp decomp = xt_decomp_new(1, (Xt_int[]){7}, "block", NULL, test_comm);
  for (int i = 0; i < NAMES; i++) xt_registry_add(registry, name_of(i), decomp);
  Xt_redist made[NAMES][NAMES];
  for (int i = 0; i < NAMES; i++)
    for (int j = 0; j < NAMES; j++)
      made[i][j] = xt_registry_get_redist(registry, name_of(i), name_of(j), MPI_INT, 1);
  int order[NAMES] = {0, 1, 2, 3, 4};
  test_seed(6);
  test_shuffle(order, NAMES);
  for (int left = NAMES - 1; left > 0; left--) {
    xt_registry_drop(registry, name_of(order[left]));
    ck_assert_int_eq(xt_registry_get_num_entries(registry), left * left);
    for (int k = 0; k < left * left; k++) {
      const int i = order[k / left], j = order[k % left];
      ck_assert(xt_registry_get_redist(registry, name_of(i), name_of(j), MPI_INT, 1) == made[i][j]);
    }
    ck_assert_int_eq(xt_registry_get_num_entries(registry), left * left);
  }
  xt_decomp_delete(decomp);
  xt_registry_delete(registry);
}
END_TEST

START_TEST(registry_mistakes_reach_all_ranks) {
  Xt_registry registry = registry_of_two();
  const bool last = test_rank == test_size - 1;
  Xt_decomp rows = xt_decomp_new(2, (Xt_int[]){9, 8}, "8:*,block", NULL, test_comm);
  Xt_decomp columns = xt_decomp_new(2, (Xt_int[]){9, 8}, "balanced,*", NULL, test_comm);
  test_catch_errors();
  ck_assert_int_ne(xt_registry_add(registry, last ? "" : "c", rows), 0);
  test_expect_error("needs 1 to 63 characters");
  ck_assert_int_ne(xt_registry_add(registry, "a", rows), 0);
  test_expect_error("already names 9 x 7");
  ck_assert_int_ne(xt_registry_add(registry, "c", NULL), 0);
  test_expect_error("NULL");
  if (test_size > 1) {
    ck_assert_int_eq(xt_registry_add(registry, "c", last ? rows : columns), XT_ERR_MISMATCH);
    ck_assert_ptr_nonnull(strstr(test_expect_error("8:*,block"), "balanced,*"));
    ck_assert_int_ne(xt_registry_add(registry, last ? "d" : "c", rows), 0);
    test_expect_error("but only");
    ck_assert_ptr_null(xt_registry_get_redist(registry, "a", "b", MPI_INT, 1 + last));
    test_expect_error("2 levels");
  }
  ck_assert_int_eq(xt_registry_get_num_names(registry), 2);

  xt_registry_add(registry, "c", rows);
  ck_assert_ptr_null(xt_registry_get_redist(registry, "a", last ? "z" : "b", MPI_INT, 1));
  test_expect_error("\"z\", which is not registered");
  ck_assert_ptr_null(xt_registry_get_redist(registry, "a", "b", MPI_INT, last ? 0 : 1));
  test_expect_error("0 as the number of levels");
  ck_assert_ptr_null(xt_registry_get_redist(registry, "a", "b", MPI_DATATYPE_NULL, 1));
  test_expect_error("NULL");
  ck_assert_ptr_null(xt_registry_get_redist(registry, "a", "c", MPI_DOUBLE, 1));
  test_expect_error("different arrays");
  ck_assert_ptr_null(xt_registry_get_redist(registry, "c", "c", MPI_FLOAT, 1));
  test_expect_error("an element of 4 bytes");
  ck_assert_int_eq(xt_registry_drop_redist(registry, "a", "b", MPI_INT, 1), XT_ERR_NOT_FOUND);
  test_expect_error("has no redist");
  ck_assert_int_ne(xt_registry_drop(registry, last ? "z" : "a"), 0);
  test_expect_error("not registered");
  ck_assert_int_eq(xt_registry_get_num_entries(registry), 0);
  xt_decomp_delete(rows);
  xt_decomp_delete(columns);
  xt_registry_delete(registry);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(
      argc, argv,
      (struct test_plan){TESTS(components_couple_by_name, redists_are_cached_listed_and_dropped,
                               many_names_keep_their_order_and_need_no_scan,
                               dropping_a_name_drops_just_its_redists,
                               registry_mistakes_reach_all_ranks),
                         SIZES(1, 2, 5)});
}
