/* The picture: its title, the traffic matrix and each rank's totals. planes.c draws the rest. */
#include <math.h>
#include <string.h>

#include "planes.h"
#include "report.h"
#include "svg.h"
#include "text.h"

enum {
  HEIGHT = TOP + SIDE + 112,
  MAX_LABELLED = 8, /* ranks, for a figure in each cell */
  MAX_TICKS = 16,
  RAMP_STEPS = 32,
  KEPT = 0xc9ced6,
  BAR = 0x3b82b8
};

#define INK "#1f2933"

static unsigned mix(unsigned from, unsigned to, double share) {
  unsigned colour = 0;
  for (int shift = 0; shift < 24; shift += 8)
    colour |= (unsigned)lround((from >> shift & 255) * (1 - share) + (to >> shift & 255) * share)
              << shift;
  return colour;
}

/* From light to dark, for a share from 0 to 1. */
static unsigned ramp(double share) {
  static const unsigned stops[] = {0xd5efc2, 0x6cc5bd, 0x2a86b9, 0x1b2a78};
  const int stop = (int)fmin(3 * share, 2);
  return mix(stops[stop], stops[stop + 1], 3 * share - stop);
}

/* Logarithmic, since messages may differ by orders of magnitude. */
struct scale {
  double low, high, greatest_total;
  double totals[2][MAX_BINS]; /* sent and received */
};

/* What stays within a node is left out of the totals, as in the text. */
static struct scale find_scale(const struct traffic *traffic, bool by_nodes) {
  struct scale scale = {.low = INFINITY};
  for (int from = 0; from < traffic->bins; from++)
    for (int to = 0; to < traffic->bins; to++) {
      const double bytes = (double)traffic->matrix[from][to];
      if (bytes == 0) continue;
      scale.low = fmin(scale.low, bytes);
      scale.high = fmax(scale.high, bytes);
      if (by_nodes && from == to) continue;
      scale.greatest_total = fmax(scale.greatest_total, scale.totals[SRC][from] += bytes);
      scale.greatest_total = fmax(scale.greatest_total, scale.totals[DST][to] += bytes);
    }
  scale.low = fmin(scale.low, scale.high / 10); /* small differences should look small */
  return scale;
}

static void draw_cell(FILE *svg, const struct traffic *traffic, const struct scale *scale, int from,
                      int to) {
  const double size = (double)SIDE / traffic->bins, gap = traffic->bins <= 32 ? 1 : 0;
  const double sent = (double)traffic->matrix[from][to],
               bytes = sent > 0 || from != to ? sent : (double)traffic->kept[from];
  if (bytes == 0) return;
  const double share = sent > 0 ? log(sent / scale->low) / log(scale->high / scale->low) : 0;
  const double x = LEFT + to * size, y = TOP + from * size;
  fprintf(svg, "<g><title>%d to %d: %s</title>", from * traffic->ranks_a_bin,
          to * traffic->ranks_a_bin, format_bytes(bytes).text);
  svg_rectangle(svg, x + gap, y + gap, size - 2 * gap, size - 2 * gap,
                sent > 0 ? ramp(share) : KEPT);
  if (traffic->bins <= MAX_LABELLED)
    svg_label(svg, x + size / 2, y + size / 2 + 4,
              share > 0.55 ? "text-anchor='middle' fill='white'" : "text-anchor='middle'",
              format_bytes(bytes).text);
  fputs("</g>\n", svg);
}

static void draw_traffic_legend(FILE *svg, const struct traffic *traffic,
                                const struct scale *scale) {
  const double y = LEGEND_Y, step = 6;
  svg_key(svg, LEFT + 250, y, NOTHING, "nothing");
  if (traffic->kept_bytes.sum > 0) svg_key(svg, LEFT + 330, y, KEPT, "stays on its rank");
  if (scale->high == 0) return;
  for (int i = 0; i < RAMP_STEPS; i++)
    svg_rectangle(svg, LEFT + i * step, y, step, 12, ramp(i / (RAMP_STEPS - 1.0)));
  svg_label(svg, LEFT, y + 28, MUTED, format_bytes(scale->low).text);
  svg_label(svg, LEFT + RAMP_STEPS * step / 2, y + 28, CENTRED, "log scale");
  svg_label(svg, LEFT + RAMP_STEPS * step, y + 28, RIGHT, format_bytes(scale->high).text);
}

/* With few bins each bar has its figure. With more, the longest bar's stands below them. */
static void draw_totals(FILE *svg, int bins, const struct scale *scale, int side, bool by_nodes) {
  static const char *const headings[2][2] = {{"Sent in all", "Received in all"},
                                             {"Sent to others", "From others"}};
  const double size = (double)SIDE / bins;
  const double thickness = fmin(size, 24) * 0.8;
  const double x = BARS_X + side * BARS_STEP;
  double greatest = 0;
  svg_label(svg, x, TOP - 14, HEADING, headings[by_nodes][side]);
  for (int bin = 0; bin < bins; bin++) {
    const double bytes = scale->totals[side][bin];
    const double middle = TOP + (bin + 0.5) * size;
    const double length = BARS_WIDTH * bytes / fmax(scale->greatest_total, 1);
    svg_rectangle(svg, x, middle - thickness / 2, length, thickness, BAR);
    if (bins <= 2 * MAX_TICKS)
      svg_label(svg, x + length + 5, middle + 4, MUTED, format_bytes(bytes).text);
    greatest = fmax(greatest, bytes);
  }
  if (bins <= 2 * MAX_TICKS) return;
  char text[48];
  snprintf(text, sizeof text, "up to %s", format_bytes(greatest).text);
  svg_label(svg, x, TOP + SIDE + 17, MUTED, text);
}

static void draw_traffic(FILE *svg, const struct traffic *traffic, int ranks_a_node) {
  const bool by_nodes = traffic->ranks_a_bin == ranks_a_node;
  const struct scale scale = find_scale(traffic, by_nodes);
  const double size = (double)SIDE / traffic->bins;
  char heading[80] = "Bytes in one exchange";
  if (traffic->ranks_a_bin > 1)
    snprintf(heading, sizeof heading, "Bytes in one exchange, by %s of %d ranks",
             by_nodes ? "nodes" : "groups", traffic->ranks_a_bin);
  svg_label(svg, LEFT, TOP - 14, HEADING, heading);
  svg_rectangle(svg, LEFT, TOP, SIDE, SIDE, NOTHING);
  const int most_ticks = traffic->bins * traffic->ranks_a_bin > 1000 ? MAX_TICKS / 2 : MAX_TICKS;
  int between_ticks = 1;
  while (traffic->bins > between_ticks * most_ticks) between_ticks *= 2;
  for (int bin = 0; bin < traffic->bins; bin++) {
    for (int to = 0; to < traffic->bins; to++) draw_cell(svg, traffic, &scale, bin, to);
    if (bin % between_ticks) continue;
    const double middle = (bin + 0.5) * size;
    const struct label rank = format_count(bin * traffic->ranks_a_bin);
    svg_label(svg, LEFT - 8, TOP + middle + 4, RIGHT, rank.text);
    svg_label(svg, LEFT + middle, TOP + SIDE + 17, CENTRED, rank.text);
  }
  for (int side = SRC; side <= DST; side++) draw_totals(svg, traffic->bins, &scale, side, by_nodes);
  svg_label(svg, LEFT + SIDE / 2.0, TOP + SIDE + 38, CENTRED, "receiving rank");
  fprintf(svg, "<text transform='translate(%d %d) rotate(-90)' " CENTRED ">sending rank</text>\n",
          MARGIN - 10, TOP + SIDE / 2);
  draw_traffic_legend(svg, traffic, &scale);
}

static void draw_title(FILE *svg, const struct report *report) {
  static const char *const titles[] = {
      [MOVE] = "Redistribution", [HALO] = "Halo exchange", [REMAP] = "Remapping"};
  const struct traffic *traffic = report->traffic;
  fprintf(svg,
          "<text x='%d' y='44' font-size='22' font-weight='bold'>%s: %s in %s message%s</text>\n",
          MARGIN, titles[report->job->kind], format_bytes(traffic->sent_bytes.sum).text,
          format_count(traffic->message_bytes.count).text, plural(traffic->message_bytes.count));
  fprintf(svg, "<text x='%d' y='68' font-size='14'>", MARGIN);
  describe_job(report, svg);
  fputs(report->results && report->results->wrong ? ": WRONG VALUES</text>\n" : "</text>\n", svg);
  for (int file = 0; file < report->job->num_files; file++) {
    const char *name = name_of_file(report, file);
    const char *slash = report->job->files[file].path ? strrchr(name, '/') : NULL;
    svg_label(svg, MARGIN, 94 + 18 * file, MUTED, report->job->files[file].role);
    svg_label(svg, MARGIN + 84, 94 + 18 * file, "", slash ? slash + 1 : name);
  }
}

void report_svg(const struct report *report, FILE *stream) {
  const int width = PLANES_X + (has_planes(report->job) ? PLANE_WIDTH + MARGIN : 0);
  fprintf(stream,
          "<?xml version='1.0' encoding='UTF-8'?>\n<svg xmlns='http://www.w3.org/2000/svg' "
          "width='%d' height='%d' viewBox='0 0 %d %d' font-family='Helvetica, Arial, sans-serif' "
          "font-size='12' fill='" INK "' shape-rendering='crispEdges'>\n",
          width, HEIGHT, width, HEIGHT);
  svg_rectangle(stream, 0, 0, width, HEIGHT, 0xffffff);
  draw_title(stream, report);
  draw_traffic(stream, report->traffic, report->options->ranks_a_node);
  draw_planes(stream, report->job, report->options->ranks_a_node);
  fputs("</svg>\n", stream);
}
