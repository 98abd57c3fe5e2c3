/* crosstide-replay: tries the library on a model's own decomposition or weights. Rank 0 reads the
 * files, scatters the job and reports. */
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "input.h"
#include "progress.h"
#include "report.h"
#include "text.h"

static bool check_output(bool succeeded, const char *name) {
  if (!succeeded) complain("%s: %s", name, strerror(errno));
  return succeeded;
}

static int write_reports(const struct options *options, const struct job *job,
                         struct array messages, const struct results *results) {
  static struct traffic traffic;
  traffic_sum_up(job, options, messages, &traffic);
  const struct report report = {options, job, &traffic, results};
  progress_clear();
  (options->json ? report_json : report_text)(&report, stdout);
  bool written = check_output(fflush(stdout) == 0, "standard output");
  if (options->svg_path) {
    FILE *svg = fopen(options->svg_path, "w");
    if (svg) report_svg(&report, svg);
    written &= check_output(svg && (ferror(svg) | fclose(svg)) == 0, options->svg_path);
  }
  if (job->lacks_size_order)
    complain("the picture leaves out who owns what, since the files do not show the order of their "
             "sizes: give --sizes fastest-first or --sizes slowest-first");
  if (results && results->wrong) return EXIT_WRONG_VALUES;
  return written ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

static int report_traffic(const struct options *options, const struct job *job) {
  const struct array messages = messages_predict(job, options);
  const int status = write_reports(options, job, messages, NULL);
  free(messages.items);
  return status;
}

static int run(const struct options *options, const struct job *job, int rank) {
  struct results results = {0};
  struct share share;
  xt_initialize(MPI_COMM_WORLD);
  progress_show("dealing out the job", 0, 0);
  share_scatter(job, options, &share);
  int status = measure(&share, options, &results) ? EXIT_SUCCESS : EXIT_BAD_INPUT;
  if (rank == 0 && status == EXIT_SUCCESS)
    status = write_reports(options, job, results.messages, &results);
  free(results.messages.items);
  share_free(&share);
  xt_finalize();
  return status;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  setlocale(LC_CTYPE, "C.UTF-8"); /* the encoding of JSON and SVG */
  int rank;
  int size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  struct options options;
  struct job job = {0};
  int status = options_parse(argc, argv, rank == 0, &options);
  if (rank == 0 && status == GO_ON) {
    progress_start(options.progress);
    if (!input_load(&options, size, &job))
      status = EXIT_BAD_INPUT;
    else if (options.traffic_only)
      status = report_traffic(&options, &job);
  }
  MPI_Bcast(&status, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (status == GO_ON) status = run(&options, &job, rank);
  job_free(&job);
  MPI_Finalize();
  return status;
}
