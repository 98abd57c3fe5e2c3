/* Each rank counts the usage of each redist. At the end the counts are merged by name up a binary
 * tree. */
#include "redist/report.h"

#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/lifecycle.h"

enum { TAG = 0x5854, MAX_NUMBERED = 100 /* unnamed redists with a row of their own */ };

struct account {
  struct xti_usage usage;
  struct account *next, **link; /* what points to it */
};

struct spread {
  double least, sum, most;
};

struct row {
  struct xti_usage total; /* its times are one rank's until the spreads are set */
  struct spread seconds, waiting;
  int ranks;
};

/* Those of deleted redists are closed, and there is one of them for each name. */
enum { OPEN, CLOSED };
static struct account *accounts[2];
static int64_t num_accounts_opened;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void enter(struct account *account, int state) {
  account->next = accounts[state], account->link = &accounts[state];
  if (account->next) account->next->link = &account->next;
  accounts[state] = account;
}

struct xti_usage *xti_usage_new(void) {
  struct account *account = xti_report_wanted ? xti_alloc_zeroed(1, sizeof *account) : NULL;
  if (!account) return NULL;
  pthread_mutex_lock(&lock);
  if (++num_accounts_opened > MAX_NUMBERED)
    xti_usage_name(&account->usage, "(later redists)");
  else
    snprintf(account->usage.name, XTI_REPORT_NAME, "(redist %" PRId64 ")", num_accounts_opened);
  enter(account, OPEN);
  pthread_mutex_unlock(&lock);
  return &account->usage;
}

void xti_usage_name(struct xti_usage *usage, const char *name) {
  if (!usage) return;
  size_t length = strnlen(name, XTI_REPORT_NAME - 1);
  while (length > 0 && (name[length] & 0xc0) == 0x80) length--; /* a whole UTF-8 character */
  memset(usage->name, 0, XTI_REPORT_NAME);
  memcpy(usage->name, name, length);
}

static void add_usage(struct xti_usage *sum, const struct xti_usage *usage) {
  sum->calls += usage->calls, sum->bytes += usage->bytes, sum->transports |= usage->transports;
  sum->seconds += usage->seconds, sum->waiting += usage->waiting;
}

/* One that was never used, or whose name is already on a closed account, needs no memory. */
void xti_usage_close(struct xti_usage *usage) {
  if (!usage) return;
  pthread_mutex_lock(&lock);
  struct account *account = (struct account *)usage, *twin = accounts[CLOSED];
  if ((*account->link = account->next)) account->next->link = account->link;
  while (twin && strcmp(twin->usage.name, usage->name) != 0) twin = twin->next;
  if (twin) add_usage(&twin->usage, usage);
  if (twin || usage->calls == 0)
    free(account);
  else
    enter(account, CLOSED);
  pthread_mutex_unlock(&lock);
}

void xti_usage_call(Xt_redist redist, const struct xti_schedule *schedule, bool sends) {
  struct xti_usage *usage = redist->usage;
  usage->calls++;
  if (sends) usage->bytes += schedule->bytes[XTI_OUT];
  for (int i = 0; sends && i < schedule->count[XTI_OUT]; i++)
    usage->transports |=
        1u << xti_link_kind(&redist->links[XTI_OUT][i], &schedule->routes[XTI_OUT][i].message);
}

static int by_name(const void *a, const void *b) {
  return strcmp(((const struct row *)a)->total.name, ((const struct row *)b)->total.name);
}

static int by_time(const void *a, const void *b) {
  double x = ((const struct row *)a)->seconds.most, y = ((const struct row *)b)->seconds.most;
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
    add_usage(&last->total, &row->total);
    widen(&last->seconds, row->seconds), widen(&last->waiting, row->waiting);
    last->ranks += row->ranks;
  }
  return kept;
}

/* Also starts the books afresh, for the next xt_initialize. */
static int own_rows(struct row **rows) {
  int count = 0;
  for (int state = OPEN; state <= CLOSED; state++)
    for (const struct account *account = accounts[state]; account; account = account->next) count++;
  *rows = xti_resize_vital(NULL, count, sizeof **rows);
  count = 0;
  for (int state = OPEN; state <= CLOSED; state++)
    for (struct account *account = accounts[state], *next; account; account = next) {
      struct xti_usage *usage = &account->usage;
      if (usage->calls > 0) (*rows)[count++] = (struct row){.total = *usage};
      usage->calls = usage->bytes = usage->transports = 0, usage->seconds = usage->waiting = 0;
      next = account->next;
      if (state == CLOSED) free(account);
    }
  accounts[CLOSED] = NULL;
  count = merge_rows(*rows, count);
  for (struct row *row = *rows; row < *rows + count; row++) {
    double seconds = row->total.seconds, waiting = row->total.waiting;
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

static void report(void) {
  MPI_Comm comm;
  if (xti_mpi(MPI_Comm_create_group(MPI_COMM_WORLD, xti_default_group(), TAG, &comm))) return;
  struct row *rows;
  int rank, size, count = own_rows(&rows);
  MPI_Comm_rank(comm, &rank), MPI_Comm_size(comm, &size);
  for (int child = 2 * rank + 1; child <= 2 * rank + 2 && child < size; child++) {
    int more;
    MPI_Recv(&more, 1, MPI_INT, child, TAG, comm, MPI_STATUS_IGNORE);
    rows = xti_resize_vital(rows, count + more, sizeof *rows);
    MPI_Recv(rows + count, more * (int)sizeof *rows, MPI_BYTE, child, TAG, comm, MPI_STATUS_IGNORE);
    count = merge_rows(rows, count + more);
  }
  if (rank == 0) {
    print_table(rows, count);
  } else {
    MPI_Send(&count, 1, MPI_INT, (rank - 1) / 2, TAG, comm);
    MPI_Send(rows, count * (int)sizeof *rows, MPI_BYTE, (rank - 1) / 2, TAG, comm);
  }
  free(rows);
  MPI_Comm_free(&comm);
}

int xt_finalize(void) {
  XTI_API;
  if (!xti_running) return 0;
  int ended;
  MPI_Finalized(&ended);
  if (xti_report_wanted && !ended) report();
  xti_stop();
  return xti_status();
}
