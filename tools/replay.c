/* crosstide-replay: tries the library on a model's own decomposition. Rank 0 reads the files,
 * scatters the job and reports. */
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "progress.h"
#include "report.h"
#include "text.h"

static bool check_output(bool succeeded, const char *name) {
  if (!succeeded) complain("%s: %s", name, strerror(errno));
  return succeeded;
}

static int write_reports(const struct report *report) {
  progress_clear();
  (report->options->json ? report_json : report_text)(report, stdout);
  bool written = check_output(fflush(stdout) == 0, "standard output");
  const char *path = report->options->svg_path;
  if (path) {
    FILE *svg = fopen(path, "w");
    if (svg) report_svg(report, svg);
    written &= check_output(svg && (ferror(svg) | fclose(svg)) == 0, path);
  }
  return report->results->wrong ? EXIT_WRONG_VALUES : written ? EXIT_SUCCESS : EXIT_BAD_INPUT;
}

static int run(const struct options *options, const struct input *input, int rank) {
  static struct results results;
  struct share share;
  xt_initialize(MPI_COMM_WORLD);
  progress_show("dealing out the job", 0, 0);
  share_scatter(input, options, &share);
  int status = measure(&share, options, &results) ? EXIT_SUCCESS : EXIT_BAD_INPUT;
  if (rank == 0 && status == EXIT_SUCCESS)
    status = write_reports(&(struct report){options, input, &results});
  share_free(&share);
  xt_finalize();
  return status;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  setlocale(LC_CTYPE, "C.UTF-8"); /* the encoding of JSON and SVG */
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  struct options options;
  struct input input = {0};
  int status = options_parse(argc, argv, rank == 0, &options);
  if (rank == 0 && status == GO_ON) {
    progress_start(options.progress);
    if (!input_load(&options, size, &input)) status = EXIT_BAD_INPUT;
  }
  MPI_Bcast(&status, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (status == GO_ON) status = run(&options, &input, rank);
  input_free(&input);
  MPI_Finalize();
  return status;
}
