/* Prints the results as JSON. */
#include <math.h>

#include "report.h"
#include "text.h"

/* Each of these starts with the comma that ends the member before it. */

static void print_count(FILE *stream, const char *name, int64_t count) {
  fprintf(stream, ",\n  \"%s\": %" PRId64, name, count);
}

static void print_number(FILE *stream, const char *name, double number) {
  fprintf(stream, ",\n  \"%s\": ", name);
  if (isfinite(number))
    fprintf(stream, "%.17g", number);
  else
    fputs("null", stream);
}

static void print_spread(FILE *stream, const char *name, struct spread spread) {
  fprintf(stream,
          ",\n  \"%s\": {\"min\": %.0f, \"mean\": %.10g, \"max\": %.0f, \"total\": %.0f, "
          "\"imbalance\": %.4f}",
          name, spread.min, spread.mean, spread.max, spread.sum, imbalance(spread));
}

static void print_files(const struct job *job, FILE *stream) {
  const char *separator = "";
  fputs(",\n  \"files\": [", stream);
  for (const struct job_file *file = job->files; file < job->files + job->num_files; file++) {
    if (!file->path) continue;
    fprintf(stream, "%s{\"path\": \"", separator);
    write_text(stream, file->path, JSON);
    fprintf(stream, "\", \"ranks\": %" PRId64 "}", file->num_ranks);
    separator = ", ";
  }
  fputc(']', stream);
}

static void print_quality(const struct job *job, FILE *stream) {
  static const char *const covers[NUM_COVERS] = {
      [MASKED] = "masked_destinations",       [WHOLE] = "whole_destinations",
      [FIXED] = "fixed_destinations",         [PARTIAL] = "partial_destinations",
      [EXCESSIVE] = "excessive_destinations", [MISSED] = "missed_destinations"};
  const struct quality *quality = &job->quality;
  print_count(stream, "source_grid_points", job->points[SRC]);
  print_count(stream, "links", job->weights.num_links);
  print_count(stream, "negative_links", quality->negative_links);
  for (int cover = 0; cover < NUM_COVERS; cover++)
    print_count(stream, covers[cover], quality->num_covers[cover]);
  print_count(stream, "masked_sources", quality->masked_sources);
  print_count(stream, "unused_sources", quality->unused_sources);
  print_number(stream, "least_row_sum", quality->least_sum);
  print_number(stream, "greatest_row_sum", quality->greatest_sum);
  print_number(stream, "integral_error", quality->has_areas ? quality->integral_error : NAN);
  print_number(stream, "worst_source_error", quality->has_areas ? quality->worst_error : NAN);
}

static void print_traffic(const struct report *report, FILE *stream) {
  const struct traffic *traffic = report->traffic;
  print_spread(stream, "source_points", traffic->points[SRC]);
  print_spread(stream, "destination_points", traffic->points[DST]);
  print_spread(stream, "peers", traffic->peers);
  print_spread(stream, "sent_bytes", traffic->sent_bytes);
  print_spread(stream, "received_bytes", traffic->received_bytes);
  print_spread(stream, "kept_bytes", traffic->kept_bytes);
  print_spread(stream, "message_bytes", traffic->message_bytes);
  if (!report->options->ranks_a_node) return;
  print_count(stream, "nodes", (int64_t)traffic->node_messages.count);
  print_spread(stream, "node_messages", traffic->node_messages);
  print_spread(stream, "node_sent_bytes", traffic->node_sent_bytes);
  print_spread(stream, "node_received_bytes", traffic->node_received_bytes);
}

static void print_results(const struct results *results, FILE *stream) {
  print_count(stream, "nodes", results->nodes);
  print_count(stream, "checked_values", results->checked);
  print_count(stream, "wrong_values", results->wrong);
  fprintf(stream,
          ",\n  \"more_ranks_than_cores\": %s,\n  \"map_seconds\": %.4g,\n  \"transports\": {\n",
          results->crowded ? "true" : "false", results->map_seconds);
  for (int t = 0; t < NUM_TRANSPORTS; t++) {
    const struct trial *trial = &results->trials[t];
    fprintf(stream,
            "    \"%s\": {\"setup_seconds\": %.4g, \"exchange_seconds\": %.4g, \"exchanges\": %d, "
            "\"messages\": {",
            transport_names[t], trial->setup_seconds, trial->seconds, trial->exchanges);
    for (int used = XT_TRANSPORT_DATATYPE; used < NUM_TRANSPORTS; used++)
      fprintf(stream, "\"%s\": %" PRId64 "%s", transport_names[used], trial->messages[used],
              used + 1 < NUM_TRANSPORTS ? ", " : "}}");
    fputs(t + 1 < NUM_TRANSPORTS ? ",\n" : "\n  }", stream);
  }
}

void report_json(const struct report *report, FILE *stream) {
  static const char *const kinds[] = {[MOVE] = "move", [HALO] = "halo", [REMAP] = "remap"};
  const struct options *options = report->options;
  const struct job *job = report->job;
  fprintf(stream, "{\n  \"job\": \"%s\"",
          job->kind == MOVE && !job->files[1].path ? "blocks" : kinds[job->kind]);
  print_files(job, stream);
  fprintf(stream, ",\n  \"type\": \"%s\"", options->element.name);
  print_count(stream, "levels", options->levels);
  print_count(stream, "fields", options->fields);
  print_count(stream, "depth", job->depth);
  print_count(stream, "ranks", job->num_ranks);
  print_count(stream, "points", job->points[DST]);
  print_count(stream, "holes", job->holes);
  print_count(stream, "unheld_points", job->unheld);
  if (job->kind == REMAP) print_quality(job, stream);
  print_traffic(report, stream);
  if (report->results) print_results(report->results, stream);
  fputs("\n}\n", stream);
}
