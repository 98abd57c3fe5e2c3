/* Each rank's usage records become rows. Rows with equal keys are merged on their way up a tree of
 * ranks, and the root prints them. */
#include "runtime/report.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>

#include "base/alloc.h"
#include "base/config.h"
#include "base/error.h"
#include "base/map_clock.h"
#include "comm/rank_tree.h"
#include "redist/usage.h"
#include "shm/arena.h"
#include "transport/pool.h"

enum { TAG = 0x5854, LABEL_SIZE = XTI_NAME_SIZE + 64 };

struct spread {
  double least, sum, most;
};

struct row {
  struct xti_usage total; /* its times are one rank's until the spreads are set */
  struct spread seconds, waiting;
  double longest_setup;
  int ranks;
};

/* What belongs to a process and not to a redist. */
enum { MAP_SECONDS, REDIST_SECONDS, BUFFER_BYTES, SHARED_BYTES, PROCESS_BYTES, NUM_TOTALS };

struct largest { /* as MPI_DOUBLE_INT */
  double value;
  int world_rank;
};

/* Merging. */

static int by_key(const void *a, const void *b) {
  return xti_usage_compare(&((const struct row *)a)->total, &((const struct row *)b)->total);
}

static int by_time(const void *a, const void *b) {
  double x = ((const struct row *)a)->seconds.most;
  double y = ((const struct row *)b)->seconds.most;
  return (x < y) - (x > y);
}

static void widen(struct spread *spread, struct spread other) {
  if (other.least < spread->least) spread->least = other.least;
  if (other.most > spread->most) spread->most = other.most;
  spread->sum += other.sum;
}

static int merge_rows(struct row *rows, int count) {
  qsort(rows, (size_t)count, sizeof *rows, by_key);
  int kept = 0;
  for (const struct row *row = rows; row < rows + count; row++) {
    struct row *last = kept > 0 && by_key(&rows[kept - 1], row) == 0 ? &rows[kept - 1] : NULL;
    if (!last) {
      rows[kept++] = *row;
      continue;
    }
    xti_usage_add(&last->total, &row->total);
    widen(&last->seconds, row->seconds);
    widen(&last->waiting, row->waiting);
    last->longest_setup = fmax(last->longest_setup, row->longest_setup);
    last->ranks += row->ranks;
  }
  return kept;
}

static int own_rows(struct row **rows, double *setup_seconds) {
  int count;
  struct xti_usage *records = xti_usage_collect(&count, setup_seconds);
  *rows = xti_resize_vital(NULL, count, sizeof **rows);
  for (int i = 0; i < count; i++) (*rows)[i] = (struct row){.total = records[i]};
  free(records);
  count = merge_rows(*rows, count);
  for (struct row *row = *rows; row < *rows + count; row++) {
    const double seconds = row->total.seconds;
    const double waiting = row->total.waiting;
    row->seconds = (struct spread){seconds, seconds, seconds};
    row->waiting = (struct spread){waiting, waiting, waiting};
    row->longest_setup = row->total.setup_seconds;
    row->ranks = 1;
  }
  return count;
}

/* Leaves the rows of all ranks on rank 0, and gives their number. */
static int gather_rows(MPI_Comm comm, const struct xti_rank_tree *tree, struct row **rows,
                       int count) {
  for (int i = 0; i < tree->num_children; i++) {
    const int child = tree->levels[i].other.first;
    MPI_Status status;
    int bytes;
    MPI_Probe(child, TAG, comm, &status);
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    const int more = bytes / (int)sizeof **rows;
    *rows = xti_resize_vital(*rows, count + more, sizeof **rows);
    MPI_Recv(*rows + count, bytes, MPI_BYTE, child, TAG, comm, MPI_STATUS_IGNORE);
    count = merge_rows(*rows, count + more);
  }
  MPI_Send(*rows, count * (int)sizeof **rows, MPI_BYTE, tree->parent, TAG, comm);
  return count;
}

static void find_largest_totals(MPI_Comm comm, double setup_seconds,
                                struct largest largest[NUM_TOTALS]) {
  struct rusage process = {0};
  getrusage(RUSAGE_SELF, &process);
#ifdef __APPLE__
  const double rss_unit = 1;
#else
  const double rss_unit = 1024;
#endif
  const int rank = xti_own_world_rank();
  const struct largest own[NUM_TOTALS] = {
      [MAP_SECONDS] = {xti_map_clock_collect(), rank},
      [REDIST_SECONDS] = {setup_seconds, rank},
      [BUFFER_BYTES] = {(double)xti_pool_peak(), rank},
      [SHARED_BYTES] = {(double)xti_arena_peak(), rank},
      [PROCESS_BYTES] = {(double)process.ru_maxrss * rss_unit, rank}};
  MPI_Reduce(own, largest, NUM_TOTALS, MPI_DOUBLE_INT, MPI_MAXLOC, 0, comm);
}

/* Printing. */

struct table {
  const struct row *rows;
  int count, job_size;
  int width; /* of the first column */
};

/* Such as "sst", "(halo 3)" or "(halo 3) on 0..15". Gives its length. */
static int write_label(const struct table *table, int row, char label[LABEL_SIZE]) {
  const struct xti_usage *usage = &table->rows[row].total;
  const struct xti_usage_key *key = &usage->key;
  int length;
  if (key->is_named)
    length = snprintf(label, LABEL_SIZE, "%s", key->name);
  else if (key->id)
    length = snprintf(label, LABEL_SIZE, "(%s %" PRId64 ")", key->name, usage->number);
  else
    length = snprintf(label, LABEL_SIZE, "(later %ss)", key->name);
  if (key->span.size == table->job_size) return length;
  const size_t room = LABEL_SIZE - (size_t)length;
  if (key->span.size == 1) return length + snprintf(label + length, room, " on single ranks");
  return length + snprintf(label + length, room, " on %d..%d", key->span.first, key->span.last);
}

static void print_exchanges(const struct table *table) {
  const int width = table->width;
  fprintf(stderr, "%-*s %6s %9s %12s  %29s  %29s\n", width, "Crosstide", "", "calls", "MB sent",
          "time a rank, ms", "of it waiting, ms");
  fprintf(stderr, "%-*s %6s %9s %12s  %9s %9s %9s  %9s %9s %9s  %s\n", width, "redist", "ranks",
          "a rank", "in all", "min", "mean", "max", "min", "mean", "max", "transports");
  for (int r = 0; r < table->count; r++) {
    const struct row *row = &table->rows[r];
    char label[LABEL_SIZE];
    char transports[32] = "-";
    write_label(table, r, label);
    for (int kind = XT_TRANSPORT_DATATYPE, length = 0; kind <= XT_TRANSPORT_SHARED; kind++)
      if (row->total.transports >> kind & 1)
        length += snprintf(transports + length, sizeof transports - (size_t)length, "%s%s",
                           length ? "+" : "", xti_transport_name(kind));
    fprintf(stderr, "%-*s %6d %9" PRId64 " %12.3f", width, label, row->ranks,
            row->total.calls / row->ranks, (double)row->total.bytes / 1e6);
    for (int i = 0; i < 2; i++) {
      struct spread time = i == 0 ? row->seconds : row->waiting;
      fprintf(stderr, "  %9.3f %9.3f %9.3f", time.least * 1e3, time.sum / row->ranks * 1e3,
              time.most * 1e3);
    }
    fprintf(stderr, "  %s\n", transports);
  }
}

static void print_costs(const struct table *table) {
  fprintf(stderr, "\n%-*s %10s %10s %11s  %s\n", table->width, "redist", "set-up, ms", "heap, kB",
          "not shared", "most waited for");
  for (int r = 0; r < table->count; r++) {
    const struct row *row = &table->rows[r];
    const struct xti_awaited *first = row->total.awaited;
    char label[LABEL_SIZE];
    char awaited[48] = "-";
    write_label(table, r, label);
    if (first->seconds > 0)
      snprintf(awaited, sizeof awaited, "rank %d (%.0f%%)", first->world_rank,
               100 * first->seconds / row->waiting.sum);
    fprintf(stderr, "%-*s %10.3f %10.1f %11" PRId64 "  %s\n", table->width, label,
            row->longest_setup * 1e3, (double)row->total.heap / 1e3, row->total.num_fallbacks,
            awaited);
  }
}

static void print_totals(const struct largest largest[NUM_TOTALS]) {
  static const char *const names[NUM_TOTALS] = {"making maps", "making redists", "message buffers",
                                                "shared memory", "whole process"};
  fputs("\nThe most on any rank\n", stderr);
  for (int i = 0; i < NUM_TOTALS; i++) {
    const bool is_time = i <= REDIST_SECONDS;
    fprintf(stderr, "%-15s %12.3f %s on rank %d\n", names[i],
            largest[i].value * (is_time ? 1e3 : 1e-6), is_time ? "ms" : "MB",
            largest[i].world_rank);
  }
}

static void explain_fallbacks(const struct table *table) {
  int64_t count = 0;
  for (int r = 0; r < table->count; r++) count += table->rows[r].total.num_fallbacks;
  if (count == 0) return;
  fprintf(stderr,
          "\n%" PRId64 " link%s within a node fell back from shared memory to MPI. The usual cause "
          "is that ranks\nrun in separate user or PID namespaces, as in one container a rank.\n",
          count, count == 1 ? "" : "s");
}

static void print_all(struct row *rows, int count, int job_size,
                      const struct largest largest[NUM_TOTALS]) {
  qsort(rows, (size_t)count, sizeof *rows, by_time);
  struct table table = {rows, count, job_size, (int)strlen("Crosstide")};
  for (int r = 0; r < count; r++) {
    char label[LABEL_SIZE];
    const int length = write_label(&table, r, label);
    if (length > table.width) table.width = length;
  }
  print_exchanges(&table);
  print_costs(&table);
  print_totals(largest);
  explain_fallbacks(&table);
}

void xti_print_report(MPI_Group group) {
  MPI_Comm comm;
  if (xti_mpi(MPI_Comm_create_group(MPI_COMM_WORLD, group, TAG, &comm))) return;
  int rank;
  int size;
  struct xti_rank_tree tree;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  xti_rank_tree_init(&tree, rank, size, 0);
  struct row *rows;
  double setup_seconds;
  int count = own_rows(&rows, &setup_seconds);
  count = gather_rows(comm, &tree, &rows, count);
  struct largest largest[NUM_TOTALS];
  find_largest_totals(comm, setup_seconds, largest);
  if (rank == 0) print_all(rows, count, size, largest);
  free(rows);
  MPI_Comm_free(&comm);
}
