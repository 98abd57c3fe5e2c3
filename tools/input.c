/* Turns the input files into each running rank's source and destination indices. */
#include "input.h"

#include <limits.h>
#include <stdlib.h>

#include "metis.h"
#include "progress.h"
#include "text.h"

/* Where a file has more ranks than the job, consecutive ones are merged into one. */
static int64_t fold(int64_t file_rank, int64_t file_ranks, int num_ranks) {
  return file_ranks > num_ranks ? file_rank * num_ranks / file_ranks : file_rank;
}

static void fold_rows(struct rows *rows, int num_ranks) {
  struct array ends = {0};
  for (int64_t rank = 0, row = 0; rank < num_ranks; rank++) {
    while (row < rows->ends.count && fold(row, rows->ends.count, num_ranks) <= rank) row++;
    array_push(&ends, rows->ends.items[row - 1]);
  }
  free(rows->ends.items);
  rows->ends = ends;
}

static void make_even_blocks(struct rows *slots, int64_t points, int num_ranks) {
  for (int rank = 0; rank < num_ranks; rank++) {
    for (int64_t left = points / num_ranks + (rank < points % num_ranks); left > 0; left--)
      array_push(&slots->values, slots->values.count + 1);
    rows_end(slots);
  }
}

static void mark_unheld(struct input *input) {
  const struct array src = input->slots[SRC].values, dst = input->slots[DST].values;
  bool *held = allocate_zeroed(input->points + 1, sizeof *held);
  for (int64_t i = 0; i < src.count; i++) held[src.items[i]] = true;
  for (int64_t i = 0; i < dst.count; i++) {
    if (dst.items[i] == 0)
      input->holes++;
    else if (!held[dst.items[i]]) {
      input->unheld++;
      dst.items[i] = -dst.items[i];
    }
  }
  free(held);
}

static void note_plane(struct input *input, const struct dump *dump) {
  if (input->height) return;
  input->width = 0;
  for (int d = 0; d < dump->num_dims && !input->height; d++)
    if (dump->sizes[d] > 1) *(input->width ? &input->height : &input->width) = dump->sizes[d];
}

static bool load_dumps(struct scanner *scanners, int num_ranks, struct input *input) {
  for (int side = 0; side < input->num_paths; side++) {
    struct dump dump = {0};
    const bool read = dump_read(&scanners[side], &dump);
    input->slots[side] = dump.slots;
    if (!read) return false;
    if (side == DST && dump.points != input->points)
      return scanner_fail(&scanners[DST], dump.sizes_line,
                          "the grid has %" PRId64 " points, but the source's has %" PRId64,
                          dump.points, input->points);
    if (input->num_paths == 1 && (double)dump.points * 2 * sizeof(Xt_int) > machine_memory())
      return scanner_fail(&scanners[SRC], dump.sizes_line,
                          "blocks of all %" PRId64 " points do not fit in this machine's memory",
                          dump.points);
    input->points = dump.points;
    input->file_ranks[side] = dump.slots.ends.count;
    note_plane(input, &dump);
    fold_rows(&input->slots[side], num_ranks);
  }
  if (input->num_paths == 1) make_even_blocks(&input->slots[DST], input->points, num_ranks);
  mark_unheld(input);
  return true;
}

/* `reached` holds, for each cell, the last `mark` under which it was added. */
static void add_rings(struct array *cells, int64_t ring_start, const struct rows *graph, int depth,
                      int *reached, int mark) {
  for (int ring = 0; ring < depth; ring++) {
    const int64_t ring_end = cells->count;
    for (; ring_start < ring_end; ring_start++) {
      const struct array around = rows_get(graph, cells->items[ring_start] - 1);
      for (int64_t i = 0; i < around.count; i++) {
        if (reached[around.items[i]] != mark) array_push(cells, around.items[i]);
        reached[around.items[i]] = mark;
      }
    }
    if (cells->count == ring_end) return;
    array_sort((struct array){cells->items + ring_end, cells->count - ring_end, 0});
  }
}

static void make_halos(const struct rows *graph, const struct array *parts, int num_ranks,
                       struct input *input) {
  struct array *owned = allocate_zeroed(num_ranks, sizeof *owned);
  for (int64_t i = 0; i < parts->count; i++)
    array_push(&owned[fold(parts->items[i], input->file_ranks[1], num_ranks)], i + 1);
  int *reached = allocate_zeroed(parts->count + 1, sizeof *reached);
  for (int rank = 0; rank < num_ranks; rank++) {
    progress_show("finding the halos", rank, num_ranks);
    struct array *field = &input->slots[DST].values;
    for (int64_t i = 0; i < owned[rank].count; i++) {
      const Xt_int cell = owned[rank].items[i];
      const struct array around = rows_get(graph, cell - 1);
      reached[cell] = rank + 1;
      array_push(&input->slots[SRC].values, cell);
      array_push(field, cell);
      array_push(&input->degrees.values, around.count);
      for (int64_t k = 0; k < around.count; k++)
        array_push(&input->neighbours.values, around.items[k]);
    }
    add_rings(field, field->count - owned[rank].count, graph, input->depth, reached, rank + 1);
    rows_end(&input->slots[SRC]);
    rows_end(&input->slots[DST]);
    rows_end(&input->degrees);
    rows_end(&input->neighbours);
    free(owned[rank].items);
  }
  free(reached);
  free(owned);
}

static bool load_graph(struct scanner *scanners, int num_ranks, struct input *input) {
  struct rows graph = {0};
  struct array parts = {0};
  const bool read = graph_read(&scanners[0], &graph) &&
                    (input->num_paths == 2 ||
                     scanner_fail(&scanners[0], 0, "a graph needs its partition file too")) &&
                    partition_read(&scanners[1], graph.ends.count, &parts, &input->file_ranks[1]);
  input->points = graph.ends.count;
  if (read) make_halos(&graph, &parts, num_ranks, input);
  rows_free(&graph);
  free(parts.items);
  return read;
}

static bool load(struct scanner *scanners, const struct options *options, int num_ranks,
                 struct input *input) {
  for (int i = 0; i < options->num_paths; i++)
    if (!scanner_open(&scanners[i], options->paths[i], fopen(options->paths[i], "r"))) return false;
  if (!scanner_find_word(&scanners[0], false))
    return scanner_fail(&scanners[0], 1, "the file is empty");
  const int first = scanners[0].next;
  input->halo = first == '%' || (first >= '0' && first <= '9');
  if (input->halo) input->depth = options->depth ? options->depth : 1;
  if (!input->halo && options->depth)
    return scanner_fail(&scanners[0], 0, "--depth is for METIS graphs, and this is none");
  if (!(input->halo ? load_graph : load_dumps)(scanners, num_ranks, input)) return false;
  for (int rank = 0; rank < num_ranks; rank++)
    if (rows_get(&input->slots[SRC], rank).count > INT_MAX ||
        rows_get(&input->slots[DST], rank).count > INT_MAX ||
        (input->halo && rows_get(&input->neighbours, rank).count > INT_MAX))
      return scanner_fail(&scanners[0], 0, "rank %d would get more than %d indices: use more ranks",
                          rank, INT_MAX);
  return true;
}

bool input_load(const struct options *options, int num_ranks, struct input *input) {
  struct scanner scanners[2] = {0};
  *input = (struct input){.num_paths = options->num_paths};
  const bool loaded = load(scanners, options, num_ranks, input);
  for (struct scanner *scanner = scanners; scanner < scanners + 2; scanner++) {
    if (scanner->fault_line)
      complain("%s:%" PRId64 ": %s", scanner->path, scanner->fault_line, scanner->cause);
    else if (scanner->cause[0])
      complain("%s: %s", scanner->path, scanner->cause);
    scanner_close(scanner);
  }
  return loaded;
}

void input_free(struct input *input) {
  rows_free(&input->slots[SRC]);
  rows_free(&input->slots[DST]);
  rows_free(&input->degrees);
  rows_free(&input->neighbours);
}
