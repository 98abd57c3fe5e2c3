/* Weights files: those that the test writes in each format, broken ones, and real ones.
 * RANKS: 4 */
#include <math.h>
#include <netcdf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "problem.h"

#define OK(call) ck_assert_int_eq(call, NC_NOERR)

enum { FIRST_INDEX = -20 }; /* that of a problem's point 0 */
enum style { ESMF, SCRIP, YAC };

static const char *const names[][6] = {
    {"col", "row", "S", "n_a", "n_b", "n_s"},
    {"src_address", "dst_address", "remap_matrix", "src_grid_size", "dst_grid_size", "num_links"}};

static char path[64];

struct recipe {
  enum style style;
  int mode;
  const char *group, *method, *left_out;
  bool has_records;
  size_t claimed; /* links in the header, if that is more than are written */
};

static int define(int file, const char *name, nc_type type, const char *dim_name, size_t length) {
  int dim, id;
  OK(nc_def_dim(file, dim_name, length, &dim));
  OK(nc_def_var(file, name, type, 1, &dim, &id));
  return id;
}

/* The links without a source come first, and each has a value of its own. */
static void write_on_one_rank(const struct problem *problem, struct recipe recipe) {
  const char *const *name = names[recipe.style != ESMF];
  size_t num_fixed = 0;
  while (problem->links[num_fixed].ends[SRC] < 0) num_fixed++;
  const size_t count = (size_t)problem->num_links - num_fixed;
  int root, dims[3], ids[3], fixed[3];
  OK(nc_create(path, NC_CLOBBER | recipe.mode, &root));
  int file = root;
  if (recipe.group) OK(nc_def_grp(root, recipe.group, &file));
  if (recipe.method)
    OK(nc_put_att_text(file, NC_GLOBAL, "map_method", strlen(recipe.method), recipe.method));
  for (int side = SRC; side <= DST && recipe.style != YAC; side++)
    OK(nc_def_dim(file, name[3 + side], (size_t)problem->sizes[side], &dims[2]));
  OK(nc_def_dim(file, name[5], recipe.has_records ? NC_UNLIMITED : count + recipe.claimed, dims));
  OK(nc_def_dim(file, "num_wgts", (size_t)problem->width, &dims[1]));
  for (int v = 0; v < 3; v++) {
    const bool is_left_out = recipe.left_out && strcmp(recipe.left_out, name[v]) == 0;
    OK(nc_def_var(file, is_left_out ? "other" : name[v], v < 2 ? NC_INT : NC_DOUBLE,
                  v == 2 && recipe.style != ESMF ? 2 : 1, dims, &ids[v]));
    if (recipe.claimed) OK(nc_def_var_chunking(file, ids[v], NC_CHUNKED, (size_t[]){1000}));
  }
  if (num_fixed > 0) {
    fixed[0] = define(file, "fixed_values", NC_DOUBLE, "num_fixed_values", num_fixed);
    fixed[1] = define(file, "num_dst_per_fixed_value", NC_INT, "the_same", num_fixed);
    fixed[2] = define(file, "dst_address_fixed", NC_INT, "num_fixed_dst", num_fixed);
  }
  OK(nc__enddef(root, 500, 4, 0, 4));
  for (size_t i = 0; i < num_fixed; i++) {
    OK(nc_put_var1_double(file, fixed[0], &i, problem->links[i].weights));
    OK(nc_put_var1_int(file, fixed[1], &i, &(int){1}));
    OK(nc_put_var1_int(file, fixed[2], &i, &(int){problem->links[i].ends[DST] + 1}));
  }
  for (size_t i = 0; i < count; i++) {
    const struct link *link = &problem->links[num_fixed + i];
    for (int side = SRC; side <= DST; side++)
      OK(nc_put_var1_int(file, ids[side], &i, &(int){link->ends[side] + 1}));
    OK(nc_put_vara_double(file, ids[2], (size_t[]){i, 0}, (size_t[]){1, (size_t)problem->width},
                          link->weights));
  }
  OK(nc_close(root));
}

/* Leaves out the last `cut` bytes. */
static void write_file(const struct problem *problem, struct recipe recipe, int cut) {
  MPI_Barrier(test_comm);
  if (test_rank == 0) {
    if (!path[0]) close(mkstemp(strcpy(path, "weights-XXXXXX")));
    write_on_one_rank(problem, recipe);
    struct stat status;
    ck_assert(stat(path, &status) == 0 && truncate(path, status.st_size - cut) == 0);
  }
  MPI_Bcast(path, sizeof path, MPI_CHAR, 0, test_comm);
}

static void remove_file(void) {
  MPI_Barrier(test_comm);
  if (test_rank == 0) unlink(path);
  path[0] = '\0';
}

static void respace(struct problem *problem) {
  problem->spacing = 1;
  xt_idxlist_delete(problem->lists[SRC]);
  xt_idxlist_delete(problem->lists[DST]);
  problem_finish(problem);
}

static struct problem small_problem(int width) {
  struct problem problem = problem_random(width, false);
  while (problem.num_links < 10 || problem.num_links > 200) {
    problem_free(&problem);
    problem = problem_random(width, false);
  }
  respace(&problem);
  return problem;
}

static void check_file(const struct problem *problem, const char *file, const char *group) {
  Xt_weights weights = group ? xt_weights_read_group(file, group, FIRST_INDEX, test_comm)
                             : xt_weights_read(file, FIRST_INDEX, test_comm);
  struct Xt_links share;
  xt_weights_get_links(weights, &share);
  ck_assert_int_le(share.num_links, problem->num_links / test_size + 2);
  ck_assert_int_eq(share.first_index, FIRST_INDEX);
  Xt_redist remap =
      xt_remap_new(weights, problem->lists[SRC], problem->lists[DST], MPI_DOUBLE, test_comm);
  xt_weights_delete(weights);
  problem_check(problem, remap);
  xt_redist_delete(remap);
}

static const int modes[] = {0, NC_64BIT_OFFSET, NC_64BIT_DATA, NC_NETCDF4};

START_TEST(each_format) {
  test_seed((uint64_t)test_size);
  for (int i = 0; i < 12; i++) {
    const struct recipe recipe = {i % 3, modes[i / 3], i == 10 ? "ocean" : NULL,
                                  .has_records = i % 4 == 1};
    struct problem problem = small_problem(recipe.style == SCRIP ? 3 : 1);
    for (int k = 0; recipe.style == YAC && k < 3; k++) {
      problem.links[k].ends[SRC] = -1;
      problem.links[k].ends[DST] = problem.sizes[DST];
      if (k % test_size == test_rank && problem.counts[DST] < problem.sizes[DST])
        problem.points[DST][problem.counts[DST]++] = problem.sizes[DST];
      problem.sizes[DST]++;
    }
    respace(&problem);
    write_file(&problem, recipe, 0);
    check_file(&problem, path, recipe.group);
    problem_free(&problem);
  }
  remove_file();
}
END_TEST

static void expect_refusal(const char *text) {
  ck_assert_ptr_null(xt_weights_read(path, FIRST_INDEX, test_comm));
  ck_assert_ptr_nonnull(strstr(test_expect_error(text), path));
}

START_TEST(broken_files) {
  test_seed(7);
  struct problem problem = small_problem(1);
  test_catch_errors();
  for (int i = 0; i < 8; i++) {
    write_file(&problem, (struct recipe){ESMF, modes[i / 2], .has_records = i % 2}, 1);
    expect_refusal("cut off");
  }
  write_file(&problem, (struct recipe){SCRIP, .left_out = "remap_matrix"}, 0);
  expect_refusal("no variable remap_matrix");
  write_file(&problem, (struct recipe){ESMF, NC_NETCDF4, .claimed = (size_t)1 << 40}, 0);
  expect_refusal("outside the grid");
  write_file(&problem, (struct recipe){ESMF, NC_NETCDF4, "ocean"}, 0);
  expect_refusal("in a group?");
  ck_assert_ptr_null(xt_weights_read_group(path, "land", 0, test_comm));
  test_expect_error("no group land");
  if (test_size > 1) {
    ck_assert_ptr_null(xt_weights_read_group(path, "ocean", test_rank == 1, test_comm));
    test_expect_error("another first_index");
  }
  struct link *last = &problem.links[problem.num_links - 1];
  last->weights[0] = NAN;
  write_file(&problem, (struct recipe){ESMF}, 0);
  expect_refusal("not finite");
  last->weights[0] = NC_FILL_DOUBLE;
  write_file(&problem, (struct recipe){ESMF}, 0);
  expect_refusal("never written");
  last->ends[DST] = problem.sizes[DST];
  write_file(&problem, (struct recipe){ESMF}, 0);
  expect_refusal("outside the grid");
  problem_free(&problem);

  problem = small_problem(3);
  write_file(&problem, (struct recipe){SCRIP, .method = "Bicubic remapping"}, 0);
  Xt_weights weights = xt_weights_read(path, FIRST_INDEX, test_comm);
  ck_assert_ptr_null(
      xt_remap_new(weights, problem.lists[SRC], problem.lists[DST], MPI_DOUBLE, test_comm));
  ck_assert_ptr_nonnull(strstr(test_expect_error("bicubic"), path));
  xt_weights_delete(weights);
  problem_free(&problem);
  remove_file();
  ck_assert_ptr_null(xt_weights_read("absent.nc", 0, test_comm));
  test_expect_error("absent.nc: there is no such file");
}
END_TEST

/* The whole file on every rank, read without the library. */
static struct problem read_whole(const char *file_name, enum style style) {
  const char *const *name = names[style];
  int file, id;
  size_t lengths[3];
  OK(nc_open(file_name, NC_NOWRITE, &file));
  for (int i = 0; i < 3; i++) {
    OK(nc_inq_dimid(file, name[3 + i], &id));
    OK(nc_inq_dimlen(file, id, &lengths[i]));
  }
  struct problem problem = {{(int)lengths[SRC], (int)lengths[DST]}, (int)lengths[2], 1, 1};
  problem.links = calloc(lengths[2], sizeof *problem.links);
  double *column = calloc(lengths[2], sizeof *column);
  for (int v = 0; v < 3; v++) {
    OK(nc_inq_varid(file, name[v], &id));
    OK(nc_get_vara_double(file, id, (size_t[]){0, 0}, (size_t[]){lengths[2], 1}, column));
    for (int i = 0; i < problem.num_links; i++)
      if (v < 2)
        problem.links[i].ends[v] = (int)column[i] - 1;
      else
        problem.links[i].weights[0] = column[i];
  }
  free(column);
  OK(nc_close(file));
  return problem;
}

START_TEST(real_files) {
  enum { MPAS_CELLS = 7153 };
  static const char *const files[] = {
      "weights/ne30pg2_to_oQU240_conserve.nc", "weights/ne30pg2_to_oQU240_conserve2nd.nc",
      "weights/oQU240_to_ne30pg2_bilinear.nc", "weights/ocn2wav_weights_consv.nc"};
  for (int f = 0; f < 4; f++) {
    struct problem problem = read_whole(test_data_path(files[f]), f == 3 ? SCRIP : ESMF);
    for (int side = SRC; side <= DST; side++) {
      char parts_name[50];
      snprintf(parts_name, sizeof parts_name, "mpas/oQU240.graph.info.part.%d", test_size);
      FILE *parts = problem.sizes[side] == MPAS_CELLS && test_size > 1
                        ? fopen(test_data_path(parts_name), "r")
                        : NULL;
      problem.points[side] = calloc((size_t)problem.sizes[side], sizeof(int));
      for (int i = 0; i < problem.sizes[side]; i++) {
        int owner = i / 48 % test_size;
        if (parts) ck_assert_int_eq(fscanf(parts, "%d", &owner), 1);
        if (owner == test_rank) problem.points[side][problem.counts[side]++] = i;
      }
      if (parts) fclose(parts);
    }
    problem_finish(&problem);
    check_file(&problem, test_data_path(files[f]), NULL);
    problem_free(&problem);
  }
}
END_TEST

int main(int argc, char **argv) {
  const bool real = getenv("TEST_DATA");
  return test_main(argc, argv,
                   (struct test_plan){TESTS(each_format, broken_files),
                                      real ? SIZES(1, 4, 16) : SIZES(1, 4), .each_transport = real,
                                      .data_tests = TESTS(real_files)});
}
