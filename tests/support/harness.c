/* Runs a test plan under MPI, and gives tests seeded random numbers and caught errors. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

MPI_Comm test_comm;
int test_rank, test_size;

static uint64_t random_state;
static int errors_caught;
static char last_error[1024];

void test_seed(uint64_t seed) {
  const char *shift = getenv("TEST_SEED");
  random_state = seed + (shift ? strtoull(shift, NULL, 10) << 32 : 0);
}

uint64_t test_random_bits(void) {
  uint64_t bits = random_state += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return bits ^ bits >> 31;
}

int test_random(int bound) { return (int)(test_random_bits() % (uint64_t)bound); }

void test_shuffle(int *values, int count) {
  for (int i = count - 1; i > 0; i--) {
    int j = test_random(i + 1), held = values[i];
    values[i] = values[j];
    values[j] = held;
  }
}

static void remember_error(int status, const char *message, void *user_data) {
  (void)status;
  (void)user_data;
  errors_caught++;
  snprintf(last_error, sizeof last_error, "%s", message);
}

void test_catch_errors(void) { xt_set_error_handler(remember_error, NULL); }

int test_take_errors(void) {
  int count = errors_caught;
  errors_caught = 0;
  return count;
}

const char *test_expect_error(const char *text) {
  int count = test_take_errors();
  ck_assert_msg(count == 1, "%d errors instead of one with \"%s\"", count, text);
  ck_assert_msg(strstr(last_error, text), "\"%s\" lacks \"%s\"", last_error, text);
  return last_error;
}

const char *test_data_path(const char *name) {
  static char path[4096];
  const char *top = getenv("top_srcdir");
  snprintf(path, sizeof path, "%s/../shared/data/%s", top ? top : ".", name);
  return access(path, R_OK) == 0 ? path : NULL;
}

static void no_error_left(void) {
  ck_assert_msg(test_take_errors() == 0, "unexpected error: %s", last_error);
}

/* Each test has a runner of its own, so that a failed rank aborts before its peers can hang. */
static void run_test(const TTest *test) {
  Suite *suite = suite_create(test->name);
  TCase *tcase = tcase_create(test->name);
  tcase_add_checked_fixture(tcase, NULL, no_error_left);
  tcase_add_test(tcase, test);
  suite_add_tcase(suite, tcase);
  SRunner *runner = srunner_create(suite);
  srunner_set_fork_status(runner, CK_NOFORK);
  test_seed(1);
  srunner_run_all(runner, CK_SILENT);
  if (srunner_ntests_failed(runner) > 0) {
    const char *transport = getenv("CROSSTIDE_TRANSPORT");
    printf("rank %d of %d, transport %s: ", test_rank, test_size, transport ? transport : "auto");
    srunner_print(runner, CK_NORMAL);
    fflush(stdout);
    usleep(100000); /* the launcher drops output that it has not read before the abort */
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  srunner_free(runner);
  xt_set_error_handler(NULL, NULL);
}

static bool has_word(const char *words, const char *word) {
  const size_t length = strlen(word);
  for (const char *at = words; (at = strstr(at, word)); at++)
    if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0')) return true;
  return false;
}

static int run_tests(const TTest *const *tests) {
  const char *only = getenv("TEST_ONLY");
  int count = 0;
  xt_initialize(test_comm);
  start_placing();
  for (; *tests; tests++)
    if (!only || has_word(only, (*tests)->name)) {
      run_test(*tests);
      count++;
    }
  xt_finalize();
  return count;
}

static int run_transports(const struct test_plan *plan) {
  static const char *const forced[] = {"datatype", "packed", "shared"};
  int count = run_tests(plan->tests);
  if (!plan->each_transport || getenv("CROSSTIDE_TRANSPORT")) return count;
  for (size_t i = 0; i < sizeof forced / sizeof *forced; i++) {
    setenv("CROSSTIDE_TRANSPORT", forced[i], 1);
    count += run_tests(plan->tests);
  }
  unsetenv("CROSSTIDE_TRANSPORT");
  return count;
}

/* Ranks that sit a round out leave the cores to the others. */
static void sleep_until_all_arrive(void) {
  MPI_Request request;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; !done;) {
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (!done) usleep(2000);
  }
}

int test_main(int argc, char **argv, struct test_plan plan) {
  int provided, world_rank, world_size, count = 0;
  MPI_Init_thread(&argc, &argv, plan.threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED,
                  &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  if (plan.data_tests && getenv("TEST_DATA")) plan.tests = plan.data_tests;
  const int whole_job[] = {world_size, 0};
  for (const int *size = plan.sizes ? plan.sizes : whole_job; *size; size++) {
    if (*size > world_size || (getenv("TEST_WHOLE_JOB") && *size < world_size)) continue;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank < *size ? 0 : MPI_UNDEFINED, 0, &test_comm);
    if (test_comm != MPI_COMM_NULL) {
      test_rank = world_rank;
      test_size = *size;
      count += run_transports(&plan);
      MPI_Comm_free(&test_comm);
    }
    sleep_until_all_arrive();
  }
  if (world_rank == 0) printf("ran %d tests\n", count);
  report_placed();
  MPI_Finalize();
  return world_rank == 0 && count == 0;
}
