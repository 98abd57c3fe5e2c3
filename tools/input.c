/* Tells the files apart, reads them, and turns them into each rank's source and destination slots.
 */
#include "input.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "halos.h"
#include "links.h"
#include "metis.h"
#include "netcdf_input.h"
#include "size_order.h"
#include "text.h"

struct loader {
  const struct options *options;
  int running_ranks;
  struct scanner scanners[MAX_FILES]; /* as the paths */
  struct dump dumps[2];               /* of each side; without ranks where it has no file */
  struct job *job;
};

/* Ranks. */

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

static int64_t most_file_ranks(const struct job *job) {
  int64_t most = 0;
  for (int i = 0; i < job->num_files; i++)
    if (job->files[i].num_ranks > most) most = job->files[i].num_ranks;
  return most;
}

static void choose_ranks(const struct loader *loader) {
  const int64_t most = most_file_ranks(loader->job);
  loader->job->num_ranks =
      loader->options->traffic_only && most > 0 ? (int)most : loader->running_ranks;
}

/* As in ParallelIO, block i goes to rank i * stride. */
static void make_even_blocks(struct rows *slots, int64_t points, int64_t num_blocks, int64_t stride,
                             int64_t num_ranks) {
  for (int64_t rank = 0; rank < num_ranks; rank++) {
    const int64_t block = rank % stride == 0 ? rank / stride : num_blocks;
    int64_t left = block < num_blocks ? points / num_blocks + (block < points % num_blocks) : 0;
    for (; left > 0; left--) array_push(&slots->values, slots->values.count + 1);
    rows_end(slots);
  }
}

/* I/O ranks are chosen among the file's ranks, and then folded with them. */
static bool stand_in_for_file(struct loader *loader, int side) {
  struct job *job = loader->job;
  const struct options *options = loader->options;
  if ((double)job->points[side] * 2 * sizeof(Xt_int) > machine_memory())
    return scanner_fail(loader->scanners, loader->dumps[SRC].sizes_line,
                        "blocks of all %" PRId64 " points do not fit in this machine's memory",
                        job->points[side]);
  if (side == SRC || !options->io_ranks) {
    make_even_blocks(&job->slots[side], job->points[side], job->num_ranks, 1, job->num_ranks);
    return true;
  }
  const int64_t ranks =
      most_file_ranks(job) > job->num_ranks ? most_file_ranks(job) : job->num_ranks;
  const int64_t stride = options->io_stride ? options->io_stride : ranks / options->io_ranks;
  if (stride == 0 || (options->io_ranks - 1) * stride >= ranks)
    return scanner_fail(loader->scanners, 0,
                        "%d I/O ranks at a stride of %" PRId64 " do not fit in %" PRId64 " ranks",
                        options->io_ranks, stride ? stride : 1, ranks);
  make_even_blocks(&job->slots[DST], job->points[DST], options->io_ranks, stride, ranks);
  return true;
}

/* Decompositions. */

static bool starts_like_metis(struct scanner *scanner) {
  return !scanner->format && scanner_find_word(scanner, false) &&
         (scanner->next == '%' || isdigit(scanner->next)) && !dump_is_version_1001(scanner);
}

static bool read_decomposition(struct scanner *scanner, struct dump *dump) {
  return scanner->format ? netcdf_input_read(scanner, dump, NULL) : dump_read(scanner, dump);
}

static bool read_partition(struct scanner *scanner, int64_t points, struct dump *dump) {
  struct array parts = {0};
  int64_t num_parts;
  const bool read = partition_read(scanner, points, &parts, &num_parts);
  if (read) dump->slots = rows_group(&parts, num_parts);
  for (int64_t i = 0; i < dump->slots.values.count; i++) dump->slots.values.items[i]++;
  dump->points = points;
  free(parts.items);
  return read;
}

/* Where a file has no sizes, the other file may make the grid larger. */
static bool agree_on_points(struct scanner *scanner, const struct dump *dump, bool other_is_exact,
                            const char *other, int64_t *points) {
  if ((dump->num_dims > 0 && dump->points < *points) || (other_is_exact && dump->points > *points))
    return scanner_fail(scanner, dump->sizes_line,
                        "the grid has %" PRId64 " points, but %s has %" PRId64, dump->points, other,
                        *points);
  if (dump->points > *points) *points = dump->points;
  return true;
}

static void find_plane(const struct loader *loader, int side) {
  const struct dump *dump = &loader->dumps[side];
  const enum size_order given = loader->options->order;
  const enum size_order order = given != ORDER_UNKNOWN ? given : size_order_of(dump);
  int64_t sizes[MAX_DUMP_DIMS];
  if (order == ORDER_UNKNOWN)
    loader->job->lacks_size_order = true;
  else if (dump_get_sizes(dump, order, sizes) > 1)
    loader->job->planes[side] = (struct plane){sizes[0], sizes[1]};
}

/* Takes the dumps' slots. The two sides are the job's last two files. */
static bool lay_out_sides(struct loader *loader) {
  struct job *job = loader->job;
  for (int side = SRC; side <= DST; side++)
    job->files[job->num_files - 2 + side].num_ranks = loader->dumps[side].slots.ends.count;
  choose_ranks(loader);
  for (int side = SRC; side <= DST; side++) {
    if (loader->options->svg_path && job->kind == MOVE) find_plane(loader, side);
    job->slots[side] = loader->dumps[side].slots;
    loader->dumps[side].slots = (struct rows){0};
    if (job->slots[side].ends.count == 0 && !stand_in_for_file(loader, side)) return false;
    fold_rows(&job->slots[side], job->num_ranks);
  }
  const struct array dst = job->slots[DST].values;
  for (int64_t i = 0; i < dst.count; i++) job->holes += dst.items[i] == 0;
  return true;
}

/* The three kinds of job. */

static void mark_unheld(struct job *job) {
  const struct array dst = job->slots[DST].values;
  int *owners = find_owners(&job->slots[SRC], job->points[SRC]);
  for (int64_t i = 0; i < dst.count; i++) {
    if (dst.items[i] == 0 || owners[dst.items[i]]) continue;
    job->unheld++;
    dst.items[i] = -dst.items[i];
  }
  free(owners);
}

static bool load_move(struct loader *loader) {
  struct job *job = loader->job;
  struct dump *dumps = loader->dumps;
  job->points[SRC] = dumps[SRC].points;
  if (job->files[1].path &&
      !(read_decomposition(&loader->scanners[1], &dumps[DST]) &&
        agree_on_points(&loader->scanners[1], &dumps[DST], dumps[SRC].num_dims > 0, "the source's",
                        &job->points[SRC])))
    return false;
  job->points[DST] = job->points[SRC];
  if (!lay_out_sides(loader)) return false;
  /* Both sides have one grid, so either may show its shape. */
  const int shown = job->planes[SRC].height ? SRC : DST;
  job->planes[!shown] = job->planes[shown];
  if (job->planes[shown].height) job->lacks_size_order = false;
  mark_unheld(job);
  return true;
}

static bool load_halo(struct loader *loader) {
  struct job *job = loader->job;
  struct scanner *scanners = loader->scanners;
  struct rows graph = {0};
  struct array parts = {0};
  int64_t *num_parts = &job->files[1].num_ranks;
  bool read = graph_read(&scanners[0], &graph);
  if (read && !job->files[1].path)
    read = scanner_fail(&scanners[0], 0, "a graph needs its partition file too");
  if (read && scanners[1].format)
    read = scanner_fail(&scanners[1], 0, "is %s, and no partition", scanners[1].format->name);
  if (read && (read = partition_read(&scanners[1], graph.ends.count, &parts, num_parts))) {
    job->depth = loader->options->depth ? loader->options->depth : 1;
    job->points[SRC] = job->points[DST] = graph.ends.count;
    choose_ranks(loader);
    for (int64_t i = 0; i < parts.count; i++)
      parts.items[i] = fold(parts.items[i], *num_parts, job->num_ranks);
    make_halos(&graph, &parts, job);
  }
  rows_free(&graph);
  free(parts.items);
  return read;
}

static bool load_remap(struct loader *loader) {
  static const char *const grids[] = {"the weights' source grid", "the weights' destination grid"};
  struct job *job = loader->job;
  for (int side = SRC; side <= DST; side++) {
    const struct grid *grid = &job->weights.grids[side];
    struct scanner *scanner = &loader->scanners[1 + side];
    struct dump *dump = &loader->dumps[side];
    job->points[side] = grid->size;
    if (!job->files[1 + side].path) continue;
    if (!(starts_like_metis(scanner) ? read_partition(scanner, grid->size, dump)
                                     : read_decomposition(scanner, dump)) ||
        !agree_on_points(scanner, dump, grid->has_size, grids[side], &job->points[side]))
      return false;
  }
  if (!lay_out_sides(loader)) return false;
  const int64_t orphan = find_link_without_source(job);
  if (orphan >= 0)
    return scanner_fail(&loader->scanners[1], 0,
                        "no rank holds point %" PRId64 ", which link %" PRId64
                        " of the weights needs",
                        job->weights.grids[SRC].points.items[orphan], orphan + 1);
  deal_out_links(job);
  job->quality = weights_assess(&job->weights);
  return true;
}

/* Reads the first file, unless it is a graph, and so finds out what the job is. */
static bool read_first_file(struct loader *loader) {
  static const char *const roles[][MAX_FILES] = {[MOVE] = {"Source", "Destination"},
                                                 [HALO] = {"Graph", "Partition"},
                                                 [REMAP] = {"Weights", "Source", "Destination"}};
  struct job *job = loader->job;
  struct scanner *scanner = loader->scanners;
  if (!job->files[0].path) return scanner_fail(scanner, 0, "the first file cannot be even blocks");
  if (scanner->format) {
    if (!netcdf_input_read(scanner, &loader->dumps[SRC], &job->weights)) return false;
    job->kind = job->weights.convention ? REMAP : MOVE;
  } else if (!scanner_find_word(scanner, false)) {
    return scanner_fail(scanner, 1, "the file is empty");
  } else if (starts_like_metis(scanner)) {
    job->kind = HALO;
  } else if (!dump_read(scanner, &loader->dumps[SRC])) {
    return false;
  }
  job->num_files = job->kind == REMAP ? 3 : 2;
  for (int i = 0; i < job->num_files; i++) job->files[i].role = roles[job->kind][i];
  return true;
}

static const char *find_misfit(const struct options *options, const struct job *job) {
  if (options->num_paths > job->num_files) return "only weights take two more files";
  if (options->depth && job->kind != HALO) return "--depth is for METIS graphs, and this is none";
  if (options->io_ranks && (job->kind == HALO || job->files[job->num_files - 1].path))
    return "--io-ranks takes the place of a destination file, and is not for graphs";
  if (job->kind == REMAP && options->element.datatype != MPI_DOUBLE &&
      options->element.datatype != MPI_FLOAT)
    return "weights need --type double or float";
  return NULL;
}

static bool load(struct loader *loader) {
  static bool (*const load_kind[])(struct loader *) = {
      [MOVE] = load_move, [HALO] = load_halo, [REMAP] = load_remap};
  const struct options *options = loader->options;
  struct job *job = loader->job;
  for (int i = 0; i < options->num_paths; i++) {
    const char *path = loader->scanners[i].path = options->paths[i];
    if (strcmp(path, "-") == 0) continue;
    job->files[i].path = path;
    if (!scanner_open(&loader->scanners[i], path, fopen(path, "r"))) return false;
  }
  if (!read_first_file(loader)) return false;
  const char *misfit = find_misfit(options, job);
  if (misfit) return scanner_fail(loader->scanners, 0, "%s", misfit);
  if (!load_kind[job->kind](loader)) return false;
  for (int rank = 0; rank < job->num_ranks; rank++)
    if (rows_get(&job->slots[SRC], rank).count > INT_MAX ||
        rows_get(&job->slots[DST], rank).count > INT_MAX ||
        (job->kind != MOVE && rows_get(&job->neighbours, rank).count > INT_MAX))
      return scanner_fail(loader->scanners, 0,
                          "rank %d would get more than %d indices: use more ranks", rank, INT_MAX);
  return true;
}

bool input_load(const struct options *options, int running_ranks, struct job *job) {
  struct loader loader = {options, running_ranks, .job = job};
  *job = (struct job){0};
  const bool loaded = load(&loader);
  for (struct scanner *scanner = loader.scanners; scanner < loader.scanners + MAX_FILES;
       scanner++) {
    if (scanner->fault_line)
      complain("%s:%" PRId64 ": %s", scanner->path, scanner->fault_line, scanner->cause);
    else if (scanner->cause[0])
      complain("%s: %s", scanner->path, scanner->cause);
    scanner_close(scanner);
  }
  rows_free(&loader.dumps[SRC].slots);
  rows_free(&loader.dumps[DST].slots);
  return loaded;
}

void job_free(struct job *job) {
  rows_free(&job->slots[SRC]);
  rows_free(&job->slots[DST]);
  rows_free(&job->degrees);
  rows_free(&job->neighbours);
  rows_free(&job->factors);
  weights_free(&job->weights);
  free(job->quality.covers);
}
