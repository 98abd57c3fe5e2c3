/* Writes SVG's rectangles and texts. */
#include "svg.h"

#include "text.h"

void svg_rectangle(FILE *svg, double x, double y, double width, double height, unsigned colour) {
  fprintf(svg, "<rect x='%.2f' y='%.2f' width='%.2f' height='%.2f' fill='#%06x'/>\n", x, y, width,
          height, colour);
}

void svg_label(FILE *svg, double x, double y, const char *style, const char *text) {
  fprintf(svg, "<text x='%.1f' y='%.1f' %s>", x, y, style);
  write_text(svg, text, XML);
  fputs("</text>\n", svg);
}

void svg_key(FILE *svg, double x, double y, unsigned colour, const char *meaning) {
  svg_rectangle(svg, x, y, 12, 12, colour);
  svg_label(svg, x + 17, y + 10.5, MUTED, meaning);
}
