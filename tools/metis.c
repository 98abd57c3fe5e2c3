/* Reads METIS graph and partition files. Memory is allocated as data is read, so a header that
 * claims a huge size cannot exhaust it. */
#include "metis.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "dump.h"

#define MAX_EDGES (INT64_C(1) << 40)
enum { MAX_WEIGHTS = 1024 };

struct header {
  int64_t line, cells, edges;
  int64_t cell_numbers; /* the size and weights that start a cell's line */
  bool edge_weights;
};

static bool read_header(struct scanner *scanner, struct header *header) {
  int64_t format = 0, weights = 1;
  scanner_find_word(scanner, true);
  header->line = scanner->line;
  if (!scanner_integer(scanner, "the number of cells", 1, INT_MAX, &header->cells)) return false;
  const int64_t pairs = header->cells * (header->cells - 1) / 2;
  if (!scanner_integer(scanner, "the number of edges", 0, pairs < MAX_EDGES ? pairs : MAX_EDGES,
                       &header->edges) ||
      (!scanner_at_line_end(scanner) && !scanner_integer(scanner, "the format", 0, 111, &format)))
    return false;
  if (format % 10 > 1 || format / 10 % 10 > 1)
    return scanner_fail(scanner, header->line,
                        "the format is %s, but its digits may only be 0 or 1", scanner->word);
  const bool weighted = format / 10 % 10;
  if (!scanner_at_line_end(scanner) && !scanner_integer(scanner, "the number of weights a cell", 0,
                                                        weighted ? MAX_WEIGHTS : 0, &weights))
    return false;
  header->cell_numbers = format / 100 + (weighted ? weights + !weights : 0);
  header->edge_weights = format % 10;
  return scanner_end_line(scanner, "the header's four numbers");
}

/* Moves to the next cell's line, which may be blank unless it must hold weights. */
static void find_cell(struct scanner *scanner, const struct header *header) {
  do scanner_skip_line(scanner);
  while (!scanner_at_line_end(scanner) && scanner->next == '%');
  if (header->cell_numbers > 0) scanner_find_word(scanner, true);
}

static bool read_cell(struct scanner *scanner, const struct header *header, struct rows *graph) {
  int64_t neighbour, weight;
  for (int64_t i = 0; i < header->cell_numbers; i++)
    if (!scanner_integer(scanner, "the cell's size or weight", 0, INT64_MAX, &weight)) return false;
  while (!scanner_at_line_end(scanner)) {
    if (!scanner_integer(scanner, "a neighbour", 1, header->cells, &neighbour) ||
        (header->edge_weights &&
         !scanner_integer(scanner, "the edge's weight", 0, INT64_MAX, &weight)))
      return false;
    array_push(&graph->values, neighbour);
  }
  rows_end(graph);
  array_sort(rows_get(graph, graph->ends.count - 1));
  return true;
}

/* Records each cell's line in `lines`. */
static bool read_cells(struct scanner *scanner, const struct header *header, struct rows *graph,
                       struct array *lines) {
  int64_t first_blank = 0;
  for (int64_t cell = 1; cell <= header->cells; cell++) {
    find_cell(scanner, header);
    /* A last cell without neighbours, and without a line end, leaves no trace in the file. */
    if (scanner->next == EOF && (cell < header->cells || graph->values.count < 2 * header->edges))
      return scanner_fail(scanner, scanner->word_line,
                          "the file ends after %" PRId64 " of %" PRId64 " cells", cell - 1,
                          header->cells);
    if (!first_blank && scanner_at_line_end(scanner)) first_blank = scanner->line;
    array_push(lines, scanner->line);
    if (!read_cell(scanner, header, graph)) return false;
  }
  if (!scanner_find_word(scanner, true)) return true;
  if (first_blank)
    return scanner_fail(scanner, first_blank,
                        "a blank line is a cell without neighbours, and with it the file has more "
                        "than the header's %" PRId64 " cells",
                        header->cells);
  return scanner_fail(scanner, scanner->line,
                      "the file has more than the header's %" PRId64 " cells", header->cells);
}

static bool check_edges(struct scanner *scanner, const struct rows *graph,
                        const struct array *lines) {
  for (Xt_int cell = 1; cell <= lines->count; cell++) {
    const struct array neighbours = rows_get(graph, cell - 1);
    const int64_t line = lines->items[cell - 1];
    for (int64_t i = 0; i < neighbours.count; i++) {
      const Xt_int other = neighbours.items[i];
      const struct array back = rows_get(graph, other - 1);
      if (other == cell) return scanner_fail(scanner, line, "cell %" PRId64 " lists itself", cell);
      if (i > 0 && other == neighbours.items[i - 1])
        return scanner_fail(scanner, line, "cell %" PRId64 " lists %" PRId64 " twice", cell, other);
      if (!back.count ||
          !bsearch(&cell, back.items, (size_t)back.count, sizeof cell, compare_indices))
        return scanner_fail(scanner, line,
                            "cell %" PRId64 " lists %" PRId64
                            ", which does not list it on line %" PRId64,
                            cell, other, lines->items[other - 1]);
    }
  }
  return true;
}

bool graph_read(struct scanner *scanner, struct rows *graph) {
  struct header header;
  struct array lines = {0};
  const bool read = read_header(scanner, &header) && read_cells(scanner, &header, graph, &lines) &&
                    check_edges(scanner, graph, &lines);
  free(lines.items);
  if (read && graph->values.count != 2 * header.edges)
    return scanner_fail(scanner, header.line,
                        "the header claims %" PRId64 " edges, but the cells have %" PRId64,
                        header.edges, graph->values.count / 2);
  return !scanner->cause[0];
}

static int64_t parts_in_name(const char *path) {
  const char *number = strrchr(path, '.'), *suffix = ".part";
  const size_t length = strlen(suffix);
  if (!number || (size_t)(number - path) < length || strncmp(number - length, suffix, length) != 0)
    return 0;
  char *end;
  const int64_t parts = strtoll(number + 1, &end, 10);
  return !*end && parts > 0 && parts <= MAX_FILE_RANKS ? parts : 0;
}

bool partition_read(struct scanner *scanner, int64_t num_cells, struct array *parts,
                    int64_t *num_parts) {
  *num_parts = parts_in_name(scanner->path);
  const int64_t highest = (*num_parts ? *num_parts : MAX_FILE_RANKS) - 1;
  while (scanner_find_word(scanner, true)) {
    int64_t part;
    if (parts->count == num_cells)
      return scanner_fail(scanner, scanner->line,
                          "the file has more lines than the graph's %" PRId64 " cells", num_cells);
    if (!scanner_integer(scanner, "the cell's part", 0, highest, &part) ||
        !scanner_end_line(scanner, "the cell's part"))
      return false;
    array_push(parts, part);
    if (part >= *num_parts) *num_parts = part + 1;
  }
  if (parts->count < num_cells)
    return scanner_fail(scanner, scanner->word_line,
                        "the file ends after %" PRId64 " of the graph's %" PRId64 " cells",
                        parts->count, num_cells);
  return !scanner->cause[0];
}
