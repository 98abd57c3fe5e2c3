/* xt_sum_exact on a million values a rank, against a plain loop with MPI_Allreduce. */
#include <crosstide.h>
#include <math.h>
#include <stdlib.h>

#include "timing.h"

enum { COUNT = 1000000 };

static double values[COUNT], plain_result, exact_result;

static void plain(void *unused) {
  (void)unused;
  double sum = 0;
  for (int i = 0; i < COUNT; i++) sum += values[i];
  MPI_Allreduce(&sum, &plain_result, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void exact(void *unused) {
  (void)unused;
  xt_sum_exact(values, COUNT, &exact_result, MPI_COMM_WORLD);
}

/* The second half cancels the first, but for a single 1. */
static void draw(double decades) {
  for (int i = 0; i < COUNT / 2; i++) {
    values[i] = (1 + drand48()) * pow(10, decades * (drand48() - 0.5));
    if (decades > 0 && drand48() < 0.5) values[i] = -values[i];
    values[COUNT - 1 - i] = -values[i];
  }
  values[0] = 1;
  values[COUNT - 1] = 0;
}

int main(int argc, char **argv) {
  static const double spans[] = {0, 10, 40, 100, 600};
  Xt_context context = xt_context_start(&argc, &argv);
  xt_print_master(context, "%8s %10s %10s %12s\n", "decades", "plain/us", "exact/us",
                  "exact/plain");
  for (size_t i = 0; i < sizeof spans / sizeof *spans; i++) {
    draw(spans[i]);
    struct contender both[] = {{.run = plain}, {.run = exact}};
    time_contenders(both, 2, 1, 0.2);
    require(exact_result == xt_context_size(context), "the exact sum");
    xt_print_master(context, "%8.0f %10.0f %10.0f %12.2f\n", spans[i], 1e6 * both[0].seconds,
                    1e6 * both[1].seconds, both[1].seconds / both[0].seconds);
  }
  return xt_context_finish(context);
}
