/* Prints the results as text or as JSON. */
#include "report.h"

#include "text.h"

static double imbalance(struct spread spread) {
  return spread.mean > 0 ? spread.max / spread.mean : 1;
}

const char *file_role(const struct input *input, int file) {
  static const char *const roles[2][2] = {{"Source", "Destination"}, {"Graph", "Partition"}};
  return roles[input->halo][file];
}

void describe_job(const struct report *report, FILE *stream) {
  const struct options *options = report->options;
  const struct input *input = report->input;
  const double points = (double)input->points;
  fprintf(stream, "%s %s%s, ", format_count(points).text, input->halo ? "cell" : "point",
          plural(points));
  if (input->halo) fprintf(stream, "%d halo ring%s, ", input->depth, plural(input->depth));
  fprintf(stream, "%d level%s, %d field%s of %s, on %d rank%s", options->levels,
          plural(options->levels), options->fields, plural(options->fields), options->element.name,
          report->results->ranks, plural(report->results->ranks));
}

static void print_files(const struct report *report, FILE *stream) {
  for (int file = 0; file < 2; file++) {
    const int64_t ranks = report->input->file_ranks[file];
    fprintf(stream, "%-12s ", file_role(report->input, file));
    write_text(stream,
               file < report->options->num_paths ? report->options->paths[file] : "even blocks",
               PLAIN);
    if (ranks > report->results->ranks)
      fprintf(stream, " (%" PRId64 " ranks, folded onto %d)", ranks, report->results->ranks);
    else if (ranks > 0)
      fprintf(stream, " (%" PRId64 " rank%s)", ranks, plural((double)ranks));
    fputc('\n', stream);
  }
}

static void print_verdict(const struct report *report, FILE *stream) {
  const struct results *results = report->results;
  const double holes = (double)report->input->holes, unheld = (double)report->input->unheld;
  if (results->wrong)
    fprintf(stream, "Check        FAILED: %s wrong values\n",
            format_count((double)results->wrong).text);
  else
    fprintf(stream, "Check        all %s values are right under each transport\n",
            format_count((double)results->checked).text);
  if (holes + unheld > 0)
    fprintf(stream, "Not filled   %s hole%s, and %s point%s that no source rank holds\n",
            format_count(holes).text, plural(holes), format_count(unheld).text, plural(unheld));
}

static struct label format_mean(double count) {
  struct label label = format_count(count);
  if (count < 100) snprintf(label.text, sizeof label.text, "%.3g", count);
  return label;
}

static void print_spread(FILE *stream, const char *name, struct spread spread,
                         struct label (*format)(double)) {
  fprintf(stream, "%-26s %10s %10s %10s %12s %10.2f\n", name, format(spread.min).text,
          format(spread.mean).text, format(spread.max).text, format(spread.sum).text,
          imbalance(spread));
}

static void print_trials(const struct results *results, FILE *stream) {
  fprintf(stream, "\nMap set-up   %s\n\n%-9s %14s %10s %11s   %s\n",
          format_seconds(results->map_seconds).text, "Transport", "redist set-up", "exchange",
          "rate", "messages");
  for (int t = 0; t < NUM_TRANSPORTS; t++) {
    const struct trial *trial = &results->trials[t];
    const double bytes = results->sent_bytes.sum + results->kept_bytes.sum;
    fprintf(stream, "%-9s %14s %10s %9s/s", transport_names[t],
            format_seconds(trial->setup_seconds).text, format_seconds(trial->seconds).text,
            format_bytes(trial->seconds > 0 ? bytes / trial->seconds : 0).text);
    const char *separator = "   ";
    for (int used = 0; used < NUM_TRANSPORTS; used++) {
      if (!trial->messages[used]) continue;
      fprintf(stream, "%s%s %s", separator, format_count((double)trial->messages[used]).text,
              transport_names[used]);
      separator = ", ";
    }
    fputs(results->message_bytes.count > 0 ? "\n" : "   none\n", stream);
  }
  if (results->crowded)
    fputs("\nA node has more ranks than cores, so these times mean little.\n", stream);
}

void report_text(const struct report *report, FILE *stream) {
  const struct results *results = report->results;
  const bool halo = report->input->halo;
  print_files(report, stream);
  fputs("Job          ", stream);
  describe_job(report, stream);
  fprintf(stream, " of %d node%s\n", results->nodes, plural(results->nodes));
  print_verdict(report, stream);
  fprintf(stream, "\n%-26s %10s %10s %10s %12s %10s\n", "", "min", "mean", "max", "total",
          "imbalance");
  print_spread(stream, halo ? "Owned cells a rank" : "Source points a rank", results->points[SRC],
               format_mean);
  print_spread(stream, halo ? "Halo cells a rank" : "Destination points a rank",
               results->points[DST], format_mean);
  print_spread(stream, "Peers a rank", results->peers, format_mean);
  print_spread(stream, "Sent by a rank", results->sent_bytes, format_bytes);
  if (!halo) print_spread(stream, "Kept by a rank", results->kept_bytes, format_bytes);
  print_spread(stream, "Message size", results->message_bytes, format_bytes);
  print_trials(results, stream);
}

static void json_spread(FILE *stream, const char *name, struct spread spread) {
  fprintf(stream,
          "  \"%s\": {\"min\": %.0f, \"mean\": %.10g, \"max\": %.0f, \"total\": %.0f, "
          "\"imbalance\": %.4f},\n",
          name, spread.min, spread.mean, spread.max, spread.sum, imbalance(spread));
}

static void json_trial(FILE *stream, const char *name, const struct trial *trial) {
  fprintf(stream,
          "    \"%s\": {\"setup_seconds\": %.4g, \"exchange_seconds\": %.4g, \"exchanges\": %d, "
          "\"messages\": {",
          name, trial->setup_seconds, trial->seconds, trial->exchanges);
  for (int used = XT_TRANSPORT_DATATYPE; used < NUM_TRANSPORTS; used++)
    fprintf(stream, "\"%s\": %" PRId64 "%s", transport_names[used], trial->messages[used],
            used + 1 < NUM_TRANSPORTS ? ", " : "}}");
}

void report_json(const struct report *report, FILE *stream) {
  const struct options *options = report->options;
  const struct input *input = report->input;
  const struct results *results = report->results;
  fprintf(stream, "{\n  \"job\": \"%s\",\n  \"files\": [",
          input->halo               ? "halo"
          : options->num_paths == 1 ? "blocks"
                                    : "move");
  for (int file = 0; file < options->num_paths; file++) {
    fputs(file ? ", {\"path\": \"" : "{\"path\": \"", stream);
    write_text(stream, options->paths[file], JSON);
    fprintf(stream, "\", \"ranks\": %" PRId64 "}", input->file_ranks[file]);
  }
  fprintf(stream, "],\n  \"type\": \"%s\",\n", options->element.name);
  const struct {
    const char *name;
    int64_t value;
  } counts[] = {{"levels", options->levels},
                {"fields", options->fields},
                {"depth", input->depth},
                {"ranks", results->ranks},
                {"nodes", results->nodes},
                {"points", input->points},
                {"holes", input->holes},
                {"unheld_points", input->unheld},
                {"checked_values", results->checked},
                {"wrong_values", results->wrong}};
  for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
    fprintf(stream, "  \"%s\": %" PRId64 ",\n", counts[i].name, counts[i].value);
  json_spread(stream, "source_points", results->points[SRC]);
  json_spread(stream, "destination_points", results->points[DST]);
  json_spread(stream, "peers", results->peers);
  json_spread(stream, "sent_bytes", results->sent_bytes);
  json_spread(stream, "kept_bytes", results->kept_bytes);
  json_spread(stream, "message_bytes", results->message_bytes);
  fprintf(stream,
          "  \"more_ranks_than_cores\": %s,\n  \"map_seconds\": %.4g,\n  \"transports\": {\n",
          results->crowded ? "true" : "false", results->map_seconds);
  for (int t = 0; t < NUM_TRANSPORTS; t++) {
    json_trial(stream, transport_names[t], &results->trials[t]);
    fputs(t + 1 < NUM_TRANSPORTS ? ",\n" : "\n  }\n}\n", stream);
  }
}
