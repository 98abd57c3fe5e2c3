/* Each rank's usage records become rows, which are merged by name on their way up a tree of ranks.
 */
#include "runtime/report.h"

#include <string.h>

#include "base/alloc.h"
#include "base/config.h"
#include "base/error.h"
#include "comm/rank_tree.h"
#include "redist/usage.h"

enum { TAG = 0x5854 };

struct spread {
  double least, sum, most;
};

struct row {
  struct xti_usage total; /* its times are one rank's until the spreads are set */
  struct spread seconds, waiting;
  int ranks;
};

static int by_name(const void *a, const void *b) {
  return strcmp(((const struct row *)a)->total.name, ((const struct row *)b)->total.name);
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
  qsort(rows, (size_t)count, sizeof *rows, by_name);
  int kept = 0;
  for (const struct row *row = rows; row < rows + count; row++) {
    struct row *last = kept > 0 && by_name(&rows[kept - 1], row) == 0 ? &rows[kept - 1] : NULL;
    if (!last) {
      rows[kept++] = *row;
      continue;
    }
    xti_usage_add(&last->total, &row->total);
    widen(&last->seconds, row->seconds);
    widen(&last->waiting, row->waiting);
    last->ranks += row->ranks;
  }
  return kept;
}

static int own_rows(struct row **rows) {
  int count;
  struct xti_usage *records = xti_usage_collect(&count);
  *rows = xti_resize_vital(NULL, count, sizeof **rows);
  for (int i = 0; i < count; i++) (*rows)[i] = (struct row){.total = records[i]};
  free(records);
  count = merge_rows(*rows, count);
  for (struct row *row = *rows; row < *rows + count; row++) {
    const double seconds = row->total.seconds;
    const double waiting = row->total.waiting;
    row->seconds = (struct spread){seconds, seconds, seconds};
    row->waiting = (struct spread){waiting, waiting, waiting};
    row->ranks = 1;
  }
  return count;
}

static void print_row(const struct row *row, int width) {
  char transports[32] = "-";
  for (int kind = XT_TRANSPORT_DATATYPE, length = 0; kind <= XT_TRANSPORT_SHARED; kind++)
    if (row->total.transports >> kind & 1)
      length += snprintf(transports + length, sizeof transports - (size_t)length, "%s%s",
                         length ? "+" : "", xti_transport_name(kind));
  fprintf(stderr, "%-*s %6d %9" PRId64 " %12.3f", width, row->total.name, row->ranks,
          row->total.calls / row->ranks, (double)row->total.bytes / 1e6);
  for (int i = 0; i < 2; i++) {
    struct spread time = i == 0 ? row->seconds : row->waiting;
    fprintf(stderr, "  %9.3f %9.3f %9.3f", time.least * 1e3, time.sum / row->ranks * 1e3,
            time.most * 1e3);
  }
  fprintf(stderr, "  %s\n", transports);
}

static void print_table(struct row *rows, int count) {
  qsort(rows, (size_t)count, sizeof *rows, by_time);
  int width = (int)strlen("Crosstide");
  for (int i = 0; i < count; i++)
    if ((int)strlen(rows[i].total.name) > width) width = (int)strlen(rows[i].total.name);
  fprintf(stderr, "%-*s %6s %9s %12s  %29s  %29s\n", width, "Crosstide", "", "calls", "MB sent",
          "time a rank, ms", "of it waiting, ms");
  fprintf(stderr, "%-*s %6s %9s %12s  %9s %9s %9s  %9s %9s %9s  %s\n", width, "redist", "ranks",
          "a rank", "in all", "min", "mean", "max", "min", "mean", "max", "transports");
  for (int i = 0; i < count; i++) print_row(&rows[i], width);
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
  int count = own_rows(&rows);
  for (int i = 0; i < tree.num_children; i++) {
    const int child = tree.levels[i].other.first;
    MPI_Status status;
    int bytes;
    MPI_Probe(child, TAG, comm, &status);
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    const int more = bytes / (int)sizeof *rows;
    rows = xti_resize_vital(rows, count + more, sizeof *rows);
    MPI_Recv(rows + count, bytes, MPI_BYTE, child, TAG, comm, MPI_STATUS_IGNORE);
    count = merge_rows(rows, count + more);
  }
  MPI_Send(rows, count * (int)sizeof *rows, MPI_BYTE, tree.parent, TAG, comm);
  if (rank == 0) print_table(rows, count);
  free(rows);
  MPI_Comm_free(&comm);
}
