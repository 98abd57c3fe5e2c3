#include "redist/usage.h"

#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/lock.h"

enum { MAX_NUMBERED = 100 /* unnamed redists with a row of their own */ };

struct record {
  struct xti_usage usage;
  struct record *next, **link; /* what points to it */
};

/* Those of deleted redists are closed, and there is one of them for each name. */
enum { OPEN, CLOSED };
static struct record *records[2];
static pthread_mutex_t records_lock = PTHREAD_MUTEX_INITIALIZER;

static void insert(struct record *record, int state) {
  record->next = records[state];
  record->link = &records[state];
  if (record->next) record->next->link = &record->next;
  records[state] = record;
}

struct xti_usage *xti_usage_new(uint64_t serial) {
  struct record *record = xti_report_wanted ? xti_alloc_zeroed(1, sizeof *record) : NULL;
  if (!record) return NULL;
  if (serial > MAX_NUMBERED)
    snprintf(record->usage.name, XTI_NAME_SIZE, "(later redists)");
  else
    snprintf(record->usage.name, XTI_NAME_SIZE, "(redist %" PRIu64 ")", serial);
  xti_lock(&records_lock);
  insert(record, OPEN);
  xti_unlock(&records_lock);
  return &record->usage;
}

void xti_usage_add(struct xti_usage *sum, const struct xti_usage *usage) {
  sum->calls += usage->calls;
  sum->bytes += usage->bytes;
  sum->transports |= usage->transports;
  sum->seconds += usage->seconds;
  sum->waiting += usage->waiting;
}

/* One that was never used, or whose name is already on a closed record, needs no memory. */
void xti_usage_close(struct xti_usage *usage) {
  if (!usage) return;
  xti_lock(&records_lock);
  struct record *record = (struct record *)usage;
  *record->link = record->next;
  if (record->next) record->next->link = record->link;
  struct record *namesake = records[CLOSED];
  while (namesake && strcmp(namesake->usage.name, usage->name) != 0) namesake = namesake->next;
  if (namesake) xti_usage_add(&namesake->usage, usage);
  if (namesake || usage->calls == 0)
    free(record);
  else
    insert(record, CLOSED);
  xti_unlock(&records_lock);
}

struct xti_usage *xti_usage_collect(int *count) {
  int total = 0;
  for (int state = OPEN; state <= CLOSED; state++)
    for (const struct record *record = records[state]; record; record = record->next) total++;
  struct xti_usage *all = xti_resize_vital(NULL, total, sizeof *all);
  *count = 0;
  for (int state = OPEN; state <= CLOSED; state++)
    for (struct record *record = records[state], *next; record; record = next) {
      struct xti_usage *usage = &record->usage;
      if (usage->calls > 0) all[(*count)++] = *usage;
      memset(&usage->calls, 0, sizeof *usage - offsetof(struct xti_usage, calls));
      next = record->next;
      if (state == CLOSED) free(record);
    }
  records[CLOSED] = NULL;
  return all;
}
