/* Prints the results as text. */
#include "report.h"

#include "text.h"

const char *name_of_file(const struct report *report, int file) {
  const char *path = report->job->files[file].path;
  if (path) return path;
  const bool is_destination = file == report->job->num_files - 1;
  return report->options->io_ranks && is_destination ? "even blocks on I/O ranks" : "even blocks";
}

void describe_job(const struct report *report, FILE *stream) {
  const struct options *options = report->options;
  const struct job *job = report->job;
  const double points = (double)job->points[DST];
  if (job->kind == REMAP) fprintf(stream, "%s to ", format_count((double)job->points[SRC]).text);
  fprintf(stream, "%s %s%s, ", format_count(points).text, job->kind == HALO ? "cell" : "point",
          plural(points));
  if (job->kind == HALO) fprintf(stream, "%d halo ring%s, ", job->depth, plural(job->depth));
  fprintf(stream, "%d level%s, %d field%s of %s, on %d rank%s", options->levels,
          plural(options->levels), options->fields, plural(options->fields), options->element.name,
          job->num_ranks, plural(job->num_ranks));
  const int nodes =
      report->results ? report->results->nodes : (int)report->traffic->node_messages.count;
  if (nodes > 0) fprintf(stream, " of %d node%s", nodes, plural(nodes));
}

static void print_files(const struct report *report, FILE *stream) {
  const struct job *job = report->job;
  for (int file = 0; file < job->num_files; file++) {
    const int64_t ranks = job->files[file].num_ranks;
    fprintf(stream, "%-12s ", job->files[file].role);
    write_text(stream, name_of_file(report, file), PLAIN);
    if (job->kind == REMAP && file == 0)
      fprintf(stream, " (%s, %s link%s)", job->weights.convention,
              format_count((double)job->weights.num_links).text,
              plural((double)job->weights.num_links));
    else if (ranks > job->num_ranks)
      fprintf(stream, " (%" PRId64 " ranks, folded onto %d)", ranks, job->num_ranks);
    else if (ranks > 0)
      fprintf(stream, " (%" PRId64 " rank%s)", ranks, plural((double)ranks));
    fputc('\n', stream);
  }
}

static void print_verdict(const struct report *report, FILE *stream) {
  const struct results *results = report->results;
  const double holes = (double)report->job->holes;
  const double unheld = (double)report->job->unheld;
  if (!results)
    fputs("Check        none: the traffic is worked out from the files\n", stream);
  else if (results->wrong)
    fprintf(stream, "Check        FAILED: %s wrong values\n",
            format_count((double)results->wrong).text);
  else
    fprintf(stream, "Check        all %s values are right under each transport\n",
            format_count((double)results->checked).text);
  if (holes + unheld > 0)
    fprintf(stream, "Not filled   %s hole%s, and %s point%s that no source rank holds\n",
            format_count(holes).text, plural(holes), format_count(unheld).text, plural(unheld));
}

static void print_quality(const struct job *job, FILE *stream) {
  const struct quality *quality = &job->quality;
  const double sources = (double)job->weights.grids[SRC].size;
  const double unused = (double)quality->unused_sources;
  const double masked = (double)quality->masked_sources;
  const char *separator = "\nDestinations ";
  for (int cover = 0; cover < NUM_COVERS; cover++) {
    if (quality->num_covers[cover] == 0) continue;
    fprintf(stream, "%s%s %s", separator, format_count((double)quality->num_covers[cover]).text,
            cover_names[cover]);
    separator = ", ";
  }
  fprintf(stream, "\nSources      %s used, %s masked, %s neither\n",
          format_count(sources - unused - masked).text, format_count(masked).text,
          format_count(unused).text);
  fprintf(stream, "Row sums     %.9g to %.9g, with %s negative weight%s\n", quality->least_sum,
          quality->greatest_sum, format_count((double)quality->negative_links).text,
          plural((double)quality->negative_links));
  if (quality->has_areas)
    fprintf(stream,
            "Conservation a constant's integral changes by %.2g of itself; the worst source, point "
            "%" PRId64 ", by %.2g of its area\n",
            quality->integral_error, quality->worst_point, quality->worst_error);
  else
    fputs("Conservation unknown: the file lacks the areas of a grid\n", stream);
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

static void print_traffic(const struct report *report, FILE *stream) {
  const struct traffic *traffic = report->traffic;
  const bool halo = report->job->kind == HALO;
  fprintf(stream, "\n%-26s %10s %10s %10s %12s %10s\n", "", "min", "mean", "max", "total",
          "imbalance");
  print_spread(stream, halo ? "Owned cells a rank" : "Source points a rank", traffic->points[SRC],
               format_mean);
  print_spread(stream, halo ? "Halo cells a rank" : "Destination points a rank",
               traffic->points[DST], format_mean);
  print_spread(stream, "Peers a rank", traffic->peers, format_mean);
  print_spread(stream, "Sent by a rank", traffic->sent_bytes, format_bytes);
  print_spread(stream, "Received by a rank", traffic->received_bytes, format_bytes);
  if (!halo) print_spread(stream, "Kept by a rank", traffic->kept_bytes, format_bytes);
  print_spread(stream, "Message size", traffic->message_bytes, format_bytes);
  if (!report->options->ranks_a_node) return;
  const double sent = traffic->sent_bytes.sum;
  fprintf(stream, "\nBetween nodes of %d rank%s: %.0f%% of the bytes sent\n",
          report->options->ranks_a_node, plural(report->options->ranks_a_node),
          sent > 0 ? 100 * traffic->node_sent_bytes.sum / sent : 0);
  print_spread(stream, "Messages from a node", traffic->node_messages, format_mean);
  print_spread(stream, "Sent by a node", traffic->node_sent_bytes, format_bytes);
  print_spread(stream, "Received by a node", traffic->node_received_bytes, format_bytes);
}

static void print_trials(const struct report *report, FILE *stream) {
  const struct results *results = report->results;
  const struct traffic *traffic = report->traffic;
  fprintf(stream, "\n%-12s %s\n\n%-9s %14s %10s %11s   %s\n",
          report->job->kind == REMAP ? "Reading" : "Map set-up",
          format_seconds(results->map_seconds).text, "Transport", "redist set-up", "exchange",
          "rate", "messages");
  for (int t = 0; t < NUM_TRANSPORTS; t++) {
    const struct trial *trial = &results->trials[t];
    const double bytes = traffic->sent_bytes.sum + traffic->kept_bytes.sum;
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
    fputs(traffic->message_bytes.count > 0 ? "\n" : "   none\n", stream);
  }
  if (results->crowded)
    fputs("\nA node has more ranks than cores, so these times mean little.\n", stream);
}

void report_text(const struct report *report, FILE *stream) {
  print_files(report, stream);
  fputs("Job          ", stream);
  describe_job(report, stream);
  fputc('\n', stream);
  print_verdict(report, stream);
  if (report->job->kind == REMAP) print_quality(report->job, stream);
  print_traffic(report, stream);
  if (report->results) print_trials(report, stream);
}
