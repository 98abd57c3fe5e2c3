/* Runs Check tests under MPI, on several communicator sizes and transports in one job. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <check.h>
#include <crosstide.h>
#include <stdbool.h>
#include <stdint.h>

#include "device/placed_arrays.h"

/* The ranks that run the current test. Tests use this, never MPI_COMM_WORLD. */
extern MPI_Comm test_comm;
extern int test_rank, test_size;

struct test_plan {
  const TTest *const *tests; /* ended by NULL */
  const int *sizes;          /* ended by 0; NULL: the whole job only */
  bool each_transport;       /* repeat for each value of CROSSTIDE_TRANSPORT, unless it is set */
  bool threads;              /* ask for MPI_THREAD_MULTIPLE */
  /* Those that need test_data_path. They run only under TEST_DATA=1, in place of the others;
   * test_real_data.sh does that, or is skipped. */
  const TTest *const *data_tests;
};

#define TESTS(...) ((const TTest *const[]){__VA_ARGS__, NULL})
#define SIZES(...) ((const int[]){__VA_ARGS__, 0})

/* Starts MPI and Crosstide and runs the plan. A failure on one rank ends all of them.
 * TEST_ONLY='name ...' runs only those tests, TEST_WHOLE_JOB=1 leaves out the sizes below the
 * job's, and TEST_SEED=n moves every random sequence. */
int test_main(int argc, char **argv, struct test_plan plan);

/* Seeded random numbers, from 0 to bound - 1: ranks that use one seed draw the same. */
void test_seed(uint64_t seed);
uint64_t test_random_bits(void);
int test_random(int bound);
void test_shuffle(int *values, int count);

/* Makes the error handler return. Without this, any library error ends the job. */
void test_catch_errors(void);
/* Asserts that one error, holding `text`, was caught since the last call; returns its message. */
const char *test_expect_error(const char *text);
/* The number of errors caught since the last call. */
int test_take_errors(void);

/* The path of a file in the optional folder ../shared/data, or NULL where it is absent. */
const char *test_data_path(const char *name);

#endif
