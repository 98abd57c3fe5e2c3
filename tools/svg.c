/* The picture: the traffic matrix with each sender's total, and beside it the owners of a plane. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "text.h"

enum {
  MARGIN = 32,
  LEFT = 84,
  TOP = 172,
  SIDE = 448,
  HEIGHT = TOP + SIDE + 112,
  BARS_X = LEFT + SIDE + 14,
  BARS_WIDTH = 96,
  PLANES_X = BARS_X + BARS_WIDTH + 110,
  PLANE_WIDTH = 448,
  PLANE_GAP = 72,
  PLANE_HEIGHT = (SIDE - PLANE_GAP) / 2,
  MAX_SAMPLES = 224, /* along each side of a plane */
  MAX_LABELLED = 8,  /* ranks, for a figure in each cell */
  MAX_TICKS = 16,
  MAX_LEGEND = 32,
  LEGEND_COLUMNS = 16,
  RAMP_STEPS = 32,
  NOTHING = 0xf3f4f6,
  KEPT = 0xc9ced6,
  BAR = 0x3b82b8
};

#define INK "#1f2933"
#define MUTED "fill='#616e7c'"
#define CENTRED "text-anchor='middle' " MUTED
#define RIGHT "text-anchor='end' " MUTED
#define HEADING "font-size='15' font-weight='bold'"

static void rectangle(FILE *svg, double x, double y, double width, double height, unsigned colour) {
  fprintf(svg, "<rect x='%.2f' y='%.2f' width='%.2f' height='%.2f' fill='#%06x'/>\n", x, y, width,
          height, colour);
}

static void label(FILE *svg, double x, double y, const char *style, const char *text) {
  fprintf(svg, "<text x='%.1f' y='%.1f' %s>", x, y, style);
  write_text(svg, text, XML);
  fputs("</text>\n", svg);
}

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

/* Steps of the golden angle keep the hues of any few ranks apart. */
static unsigned rank_colour(int rank) {
  const double hue = 3.9 + rank * 2.39996, light = (double[]){160, 182, 136, 198}[rank / 2 % 4];
  unsigned colour = 0;
  for (int channel = 0; channel < 3; channel++)
    colour = colour << 8 | (unsigned)(light + 54 * cos(hue - channel * 2 * M_PI / 3));
  return colour;
}

/* Logarithmic, since messages may differ by orders of magnitude. */
struct scale {
  double low, high, greatest_row, rows[MAX_BINS];
};

static struct scale find_scale(const struct results *results) {
  struct scale scale = {.low = INFINITY};
  for (int from = 0; from < results->bins; from++) {
    for (int to = 0; to < results->bins; to++) {
      const double bytes = (double)results->traffic[from][to];
      if (bytes > 0) {
        scale.low = fmin(scale.low, bytes);
        scale.high = fmax(scale.high, bytes);
      }
      scale.rows[from] += bytes;
    }
    scale.greatest_row = fmax(scale.greatest_row, scale.rows[from]);
  }
  scale.low = fmin(scale.low, scale.high / 10); /* small differences should look small */
  return scale;
}

static void draw_cell(FILE *svg, const struct results *results, const struct scale *scale, int from,
                      int to) {
  const double size = (double)SIDE / results->bins, gap = results->bins <= 32 ? 1 : 0;
  const double sent = (double)results->traffic[from][to],
               bytes = sent > 0 || from != to ? sent : (double)results->kept[from];
  if (bytes == 0) return;
  const double share = sent > 0 ? log(sent / scale->low) / log(scale->high / scale->low) : 0;
  const double x = LEFT + to * size, y = TOP + from * size;
  fprintf(svg, "<g><title>%d to %d: %s</title>", from * results->ranks_a_bin,
          to * results->ranks_a_bin, format_bytes(bytes).text);
  rectangle(svg, x + gap, y + gap, size - 2 * gap, size - 2 * gap, sent > 0 ? ramp(share) : KEPT);
  if (results->bins <= MAX_LABELLED)
    label(svg, x + size / 2, y + size / 2 + 4,
          share > 0.55 ? "text-anchor='middle' fill='white'" : "text-anchor='middle'",
          format_bytes(bytes).text);
  fputs("</g>\n", svg);
}

static void draw_key(FILE *svg, double x, double y, unsigned colour, const char *meaning) {
  rectangle(svg, x, y, 12, 12, colour);
  label(svg, x + 17, y + 10.5, MUTED, meaning);
}

static void draw_traffic_legend(FILE *svg, const struct results *results,
                                const struct scale *scale) {
  const double y = TOP + SIDE + 62, step = 6;
  draw_key(svg, LEFT + 250, y, NOTHING, "nothing");
  if (results->kept_bytes.sum > 0) draw_key(svg, LEFT + 330, y, KEPT, "stays on its rank");
  if (scale->high == 0) return;
  for (int i = 0; i < RAMP_STEPS; i++)
    rectangle(svg, LEFT + i * step, y, step, 12, ramp(i / (RAMP_STEPS - 1.0)));
  label(svg, LEFT, y + 28, MUTED, format_bytes(scale->low).text);
  label(svg, LEFT + RAMP_STEPS * step / 2, y + 28, CENTRED, "log scale");
  label(svg, LEFT + RAMP_STEPS * step, y + 28, RIGHT, format_bytes(scale->high).text);
}

static void draw_traffic(FILE *svg, const struct results *results) {
  const struct scale scale = find_scale(results);
  const double size = (double)SIDE / results->bins, thickness = fmin(size, 24) * 0.8;
  char heading[80] = "Bytes in one exchange";
  if (results->ranks_a_bin > 1)
    snprintf(heading, sizeof heading, "Bytes in one exchange, by groups of %d ranks",
             results->ranks_a_bin);
  label(svg, LEFT, TOP - 14, HEADING, heading);
  label(svg, BARS_X, TOP - 14, HEADING, "Sent in all");
  rectangle(svg, LEFT, TOP, SIDE, SIDE, NOTHING);
  int between_ticks = 1;
  while (results->bins > between_ticks * MAX_TICKS) between_ticks *= 2;
  for (int bin = 0; bin < results->bins; bin++) {
    for (int to = 0; to < results->bins; to++) draw_cell(svg, results, &scale, bin, to);
    const double middle = (bin + 0.5) * size,
                 length = BARS_WIDTH * scale.rows[bin] / fmax(scale.greatest_row, 1);
    rectangle(svg, BARS_X, TOP + middle - thickness / 2, length, thickness, BAR);
    if (bin % between_ticks) continue;
    const struct label rank = format_count(bin * results->ranks_a_bin);
    label(svg, LEFT - 8, TOP + middle + 4, RIGHT, rank.text);
    label(svg, LEFT + middle, TOP + SIDE + 17, CENTRED, rank.text);
    label(svg, BARS_X + (between_ticks > 1 ? BARS_WIDTH : length) + 5, TOP + middle + 4, MUTED,
          format_bytes(scale.rows[bin]).text);
  }
  label(svg, LEFT + SIDE / 2.0, TOP + SIDE + 38, CENTRED, "receiving rank");
  fprintf(svg, "<text transform='translate(%d %d) rotate(-90)' " CENTRED ">sending rank</text>\n",
          MARGIN + 8, TOP + SIDE / 2);
  draw_traffic_legend(svg, results, &scale);
}

/* The sample that a coordinate is, or -1. */
static int sample_at(int64_t coordinate, int64_t size, int samples) {
  const int64_t sample = (coordinate * samples + size - 1) / size;
  return sample < samples && sample * size / samples == coordinate ? (int)sample : -1;
}

/* Gives 1 more than the lowest rank that has each sample, or 0. */
static int *sample_owners(const struct input *input, int side, int columns, int rows) {
  int *owners = allocate_zeroed(columns * rows, sizeof *owners);
  for (int rank = (int)input->slots[side].ends.count - 1; rank >= 0; rank--) {
    const struct array slots = rows_get(&input->slots[side], rank);
    for (int64_t i = 0; i < slots.count; i++) {
      const int64_t point = llabs(slots.items[i]) - 1;
      if (point < 0 || point >= input->width * input->height) continue;
      const int column = sample_at(point % input->width, input->width, columns),
                row = sample_at(point / input->width, input->height, rows);
      if (column >= 0 && row >= 0) owners[row * columns + column] = rank + 1;
    }
  }
  return owners;
}

/* The first row is at the bottom, as on a map. */
static void draw_plane(FILE *svg, const struct input *input, int side) {
  const int columns = (int)fmin((double)input->width, MAX_SAMPLES),
            rows = (int)fmin((double)input->height, MAX_SAMPLES / 2.0);
  const int top = TOP + side * (PLANE_HEIGHT + PLANE_GAP), bottom = top + PLANE_HEIGHT;
  char heading[80];
  snprintf(heading, sizeof heading, "%s: who owns what%s", file_role(input, side),
           input->width * input->height < input->points ? ", in the first plane" : "");
  label(svg, PLANES_X, top - 14, HEADING, heading);
  fprintf(svg, "<g transform='translate(%d %d) scale(%g %g)'>\n", PLANES_X, bottom,
          (double)PLANE_WIDTH / columns, -(double)PLANE_HEIGHT / rows);
  rectangle(svg, 0, 0, columns, rows, NOTHING);
  int *owners = sample_owners(input, side, columns, rows);
  for (int row = 0, height; row < rows; row += height) {
    const int *line = owners + row * columns;
    for (height = 1; row + height < rows &&
                     !memcmp(line, line + height * columns, (size_t)columns * sizeof *line);)
      height++;
    for (int column = 0, width; column < columns; column += width) {
      for (width = 1; column + width < columns && line[column + width] == line[column];) width++;
      if (line[column]) rectangle(svg, column, row, width, height, rank_colour(line[column] - 1));
    }
  }
  free(owners);
  fputs("</g>\n", svg);
  label(svg, PLANES_X, bottom + 17, MUTED, "1");
  label(svg, PLANES_X + PLANE_WIDTH, bottom + 17, RIGHT, format_count((double)input->width).text);
  label(svg, PLANES_X - 8, bottom, RIGHT, "1");
  label(svg, PLANES_X - 8, top + 10, RIGHT, format_count((double)input->height).text);
}

static void draw_rank_legend(FILE *svg, int ranks) {
  const double y = TOP + SIDE + 62, width = (double)PLANE_WIDTH / LEGEND_COLUMNS;
  draw_key(svg, PLANES_X + PLANE_WIDTH - 66, y - 24, NOTHING, "nobody");
  label(svg, PLANES_X, y - 13.5, MUTED, ranks <= MAX_LEGEND ? "rank" : "each rank has a colour");
  for (int rank = 0; rank < ranks && ranks <= MAX_LEGEND; rank++) {
    const int column = rank % LEGEND_COLUMNS, row = rank / LEGEND_COLUMNS;
    rectangle(svg, PLANES_X + column * width, y - 4 + 20 * row, width - 2, 18, rank_colour(rank));
    label(svg, PLANES_X + (column + 0.5) * width - 1, y + 9 + 20 * row, "text-anchor='middle'",
          format_count(rank).text);
  }
}

static void draw_title(FILE *svg, const struct report *report) {
  const struct results *results = report->results;
  fprintf(svg,
          "<text x='%d' y='44' font-size='22' font-weight='bold'>%s: %s in %s message%s</text>\n",
          MARGIN, report->input->halo ? "Halo exchange" : "Redistribution",
          format_bytes(results->sent_bytes.sum).text,
          format_count(results->message_bytes.count).text, plural(results->message_bytes.count));
  fprintf(svg, "<text x='%d' y='68' font-size='14'>", MARGIN);
  describe_job(report, svg);
  fputs(results->wrong ? ": WRONG VALUES</text>\n" : "</text>\n", svg);
  for (int file = 0; file < 2; file++) {
    const char *path =
                   file < report->options->num_paths ? report->options->paths[file] : "even blocks",
               *slash = strrchr(path, '/');
    label(svg, MARGIN, 94 + 18 * file, MUTED, file_role(report->input, file));
    label(svg, MARGIN + 84, 94 + 18 * file, "", slash ? slash + 1 : path);
  }
}

void report_svg(const struct report *report, FILE *stream) {
  const bool planes = report->input->height > 0;
  const int width = PLANES_X + (planes ? PLANE_WIDTH + MARGIN : 0);
  fprintf(stream,
          "<?xml version='1.0' encoding='UTF-8'?>\n<svg xmlns='http://www.w3.org/2000/svg' "
          "width='%d' height='%d' viewBox='0 0 %d %d' font-family='Helvetica, Arial, sans-serif' "
          "font-size='12' fill='" INK "' shape-rendering='crispEdges'>\n",
          width, HEIGHT, width, HEIGHT);
  rectangle(stream, 0, 0, width, HEIGHT, 0xffffff);
  draw_title(stream, report);
  draw_traffic(stream, report->results);
  for (int side = SRC; planes && side <= DST; side++) draw_plane(stream, report->input, side);
  if (planes) draw_rank_legend(stream, report->results->ranks);
  fputs("</svg>\n", stream);
}
