/* The picture's layout, and what its parts draw with. */
#ifndef TOOLS_SVG_H
#define TOOLS_SVG_H

#include <stdio.h>

enum {
  MARGIN = 32,
  LEFT = 84,
  TOP = 172,
  SIDE = 448, /* of the traffic matrix */
  LEGEND_Y = TOP + SIDE + 62,
  BARS_X = LEFT + SIDE + 14,
  BARS_WIDTH = 72,
  BARS_STEP = BARS_WIDTH + 62,
  PLANES_X = BARS_X + 2 * BARS_STEP + 40,
  PLANE_WIDTH = 448,
  NOTHING = 0xf3f4f6
};

#define MUTED "fill='#616e7c'"
#define CENTRED "text-anchor='middle' " MUTED
#define RIGHT "text-anchor='end' " MUTED
#define HEADING "font-size='15' font-weight='bold'"

void svg_rectangle(FILE *svg, double x, double y, double width, double height, unsigned colour);
/* The text may be a user's. */
void svg_label(FILE *svg, double x, double y, const char *style, const char *text);
void svg_key(FILE *svg, double x, double y, unsigned colour, const char *meaning);

#endif
