/* Keeps a record for each live redist, and one for each row of the report that deleted ones had. */
#include "redist/usage.h"

#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/lock.h"
#include "comm/label.h"

enum { MAX_NUMBERED = 100 /* unnamed redists with a row of their own */ };

struct record {
  struct xti_usage usage;
  struct record *next, **link; /* what points to it */
  int num_peers;
  struct xti_awaited peers[]; /* as the endpoint's connections */
};

/* Those of deleted redists are closed, and there is one of them for each key. */
enum { OPEN, CLOSED };
static struct record *records[2];
static double all_setup_seconds;
static pthread_mutex_t records_lock = PTHREAD_MUTEX_INITIALIZER;

/* The process's first redists, in the order in which they were made. */
static struct numbered {
  struct xti_usage_key key;
  uint64_t series; /* the id of its map or of its group of stages, or 0 */
} numbered[MAX_NUMBERED];
static int num_numbered;

/* Keys. */

int xti_usage_compare(const struct xti_usage *a, const struct xti_usage *b) {
  const int order = xti_rank_span_compare(&a->key.span, &b->key.span);
  if (order) return order;
  if (a->key.is_named != b->key.is_named) return a->key.is_named - b->key.is_named;
  if (a->key.id != b->key.id) return a->key.id < b->key.id ? -1 : 1;
  return strcmp(a->key.name, b->key.name);
}

/* Ranks may make the redists of different maps in different orders, or skip some. So a redist is
 * known by its map and by how many were made from that before, which all ranks see alike. */
static void give_id(struct xti_usage *usage, uint64_t series, bool is_stage) {
  uint64_t earlier = 0;
  for (const struct numbered *other = numbered; other < numbered + num_numbered; other++) {
    if (xti_rank_span_compare(&other->key.span, &usage->key.span)) continue;
    if (is_stage && other->series == series) {
      usage->key.id = other->key.id;
      return;
    }
    earlier += other->series == series;
  }
  if (num_numbered == MAX_NUMBERED) return;
  usage->key.id = xti_hash(series, earlier) | 1;
  numbered[num_numbered++] = (struct numbered){usage->key, series};
}

static void copy_kind(struct xti_usage *usage, const char *kind) {
  if (usage && !usage->key.is_named) snprintf(usage->key.name, XTI_NAME_SIZE, "%s", kind);
}

void xti_usage_set_kind(Xt_redist redist, const char *kind) {
  if (!redist) return;
  redist->endpoint->kind = kind;
  copy_kind(redist->usage, kind);
}

void xti_usage_set_name(struct xti_usage *usage, const char name[XTI_NAME_SIZE]) {
  memcpy(usage->key.name, name, XTI_NAME_SIZE);
  usage->key.is_named = true;
  usage->key.id = 0;
}

/* Set-up. */

static int64_t heap_in_use(void) {
#if defined(__GLIBC__) && __GLIBC__ * 1000 + __GLIBC_MINOR__ >= 2033
  const struct mallinfo2 heap = mallinfo2();
  return (int64_t)(heap.uordblks + heap.hblkhd);
#else
  return 0;
#endif
}

struct xti_setup_start xti_usage_setup_start(void) {
  if (!xti_report_wanted) return (struct xti_setup_start){0};
  const int64_t heap = heap_in_use();
  return (struct xti_setup_start){true, MPI_Wtime(), heap};
}

void xti_usage_end_setup(struct xti_usage *usage, struct xti_setup_start start) {
  usage->setup_seconds = MPI_Wtime() - start.time;
  usage->heap = xti_max(0, heap_in_use() - start.heap);
  xti_lock(&records_lock);
  all_setup_seconds += usage->setup_seconds;
  xti_unlock(&records_lock);
}

static void insert(struct record *record, int state) {
  record->next = records[state];
  record->link = &records[state];
  if (record->next) record->next->link = &record->next;
  records[state] = record;
}

struct xti_usage *xti_usage_new(const struct Xt_redist_ *redist,
                                const struct xti_redist_origin *origin) {
  struct xti_endpoint *endpoint = redist->endpoint;
  if (origin->parent) endpoint->kind = origin->parent->endpoint->kind;
  if (origin->kind) endpoint->kind = origin->kind;
  xti_endpoint_number(endpoint, origin->stage_of);
  if (!xti_report_wanted) return NULL;
  const int num_peers = endpoint->count;
  struct record *record =
      xti_alloc_zeroed(1, sizeof *record + (size_t)num_peers * sizeof *record->peers);
  if (!record) return NULL;
  record->num_peers = num_peers;
  record->usage.key.span = redist->comm->span;
  record->usage.number = endpoint->number;
  copy_kind(&record->usage, endpoint->kind);
  xti_lock(&records_lock);
  give_id(&record->usage, origin->stage_of ? origin->stage_of : redist->map_id,
          origin->stage_of != 0);
  insert(record, OPEN);
  xti_unlock(&records_lock);
  return &record->usage;
}

/* Counting. */

void xti_usage_add_wait(struct xti_usage *usage, const struct xti_connection *connection,
                        double seconds) {
  const struct xti_endpoint *endpoint = connection->endpoint;
  struct xti_awaited *peer = &((struct record *)usage)->peers[connection - endpoint->connections];
  if (peer->seconds == 0) peer->world_rank = xti_world_rank(endpoint->comm, connection->rank);
  peer->seconds += seconds;
  usage->waiting += seconds;
}

/* When the list is full, the rank with the least time drops out. */
static void add_awaited(struct xti_awaited list[XTI_MAX_AWAITED], struct xti_awaited added) {
  if (added.seconds <= 0) return;
  int at = 0;
  while (at < XTI_MAX_AWAITED - 1 && list[at].seconds > 0 &&
         list[at].world_rank != added.world_rank)
    at++;
  if (list[at].world_rank == added.world_rank) added.seconds += list[at].seconds;
  if (added.seconds < list[at].seconds) return;
  for (; at > 0 && list[at - 1].seconds < added.seconds; at--) list[at] = list[at - 1];
  list[at] = added;
}

static void take_in_peers(struct record *record) {
  for (int i = 0; i < record->num_peers; i++) {
    add_awaited(record->usage.awaited, record->peers[i]);
    record->peers[i].seconds = 0;
  }
}

void xti_usage_add(struct xti_usage *sum, const struct xti_usage *usage) {
  if (usage->number < sum->number) sum->number = usage->number;
  sum->heap = xti_max(sum->heap, usage->heap);
  sum->num_fallbacks += usage->num_fallbacks;
  sum->setup_seconds += usage->setup_seconds;
  sum->calls += usage->calls;
  sum->bytes += usage->bytes;
  sum->transports |= usage->transports;
  sum->seconds += usage->seconds;
  sum->waiting += usage->waiting;
  for (int i = 0; i < XTI_MAX_AWAITED; i++) add_awaited(sum->awaited, usage->awaited[i]);
}

/* One that was never used, or whose key is already on a closed record, needs no memory. */
void xti_usage_close(struct xti_usage *usage) {
  if (!usage) return;
  xti_lock(&records_lock);
  struct record *record = (struct record *)usage;
  *record->link = record->next;
  if (record->next) record->next->link = record->link;
  take_in_peers(record);
  struct record *alike = records[CLOSED];
  while (alike && xti_usage_compare(&alike->usage, usage) != 0) alike = alike->next;
  if (alike && usage->calls > 0) xti_usage_add(&alike->usage, usage);
  if (alike || usage->calls == 0)
    free(record);
  else
    insert(record, CLOSED);
  xti_unlock(&records_lock);
}

struct xti_usage *xti_usage_collect(int *count, double *setup_seconds) {
  int total = 0;
  for (int state = OPEN; state <= CLOSED; state++)
    for (const struct record *record = records[state]; record; record = record->next) total++;
  struct xti_usage *all = xti_resize_vital(NULL, total, sizeof *all);
  *count = 0;
  for (int state = OPEN; state <= CLOSED; state++)
    for (struct record *record = records[state], *next; record; record = next) {
      struct xti_usage *usage = &record->usage;
      take_in_peers(record);
      if (usage->calls > 0) all[(*count)++] = *usage;
      memset(&usage->calls, 0, sizeof *usage - offsetof(struct xti_usage, calls));
      next = record->next;
      if (state == CLOSED) free(record);
    }
  records[CLOSED] = NULL;
  *setup_seconds = all_setup_seconds;
  all_setup_seconds = 0;
  return all;
}
