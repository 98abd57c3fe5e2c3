#include "decomp/fingerprint.h"

#include <pthread.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/lifecycle.h"
#include "pattern/contents.h"
#include "pattern/element.h"

enum { SPANS_AT_ONCE = 64 };

static pthread_mutex_t key_lock = PTHREAD_MUTEX_INITIALIZER;
static int key = MPI_KEYVAL_INVALID; /* under which a derived type keeps its fingerprint */

static void free_key(void) { MPI_Type_free_keyval(&key); }

static int get_key(void) {
  static struct xti_finalizer finalizer = {.run = free_key};
  pthread_mutex_lock(&key_lock);
  if (key == MPI_KEYVAL_INVALID &&
      !xti_mpi(MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &key, NULL)))
    xti_at_finalize(&finalizer);
  int current = key;
  pthread_mutex_unlock(&key_lock);
  return current;
}

static uint64_t hash_span(uint64_t hash, struct xti_span span) {
  return xti_hash(xti_hash(hash, (uint64_t)span.start), (uint64_t)span.length);
}

static int compute(MPI_Datatype datatype, uint64_t *fingerprint) {
  int64_t extent;
  struct xti_pattern *item = xti_pattern_of_element(datatype, &extent);
  if (!item) return xti_status();
  MPI_Datatype scalar = item->element ? item->element->scalar : MPI_DATATYPE_NULL;
  uint64_t hash = xti_hash((uint64_t)extent, (uint64_t)MPI_Type_c2f(scalar));
  struct xti_span spans[SPANS_AT_ONCE], open = {0, 0};
  for (int64_t position = 0; position < item->size;) {
    int count = xti_pattern_read_spans(item, &position, item->size, spans, SPANS_AT_ONCE);
    for (int i = 0; i < count; i++) {
      if (spans[i].start == open.start + open.length)
        open.length += spans[i].length;
      else {
        hash = hash_span(hash, open);
        open = spans[i];
      }
    }
  }
  *fingerprint = (uintptr_t)hash_span(hash, open);
  xti_pattern_release(item);
  return 0;
}

/* The handle of a predefined type is never reused, so each thread remembers its latest. */
static int of_predefined(MPI_Datatype datatype, uint64_t *fingerprint) {
  static _Thread_local MPI_Datatype latest;
  static _Thread_local uint64_t latest_fingerprint;
  if (datatype != latest) {
    if (compute(datatype, &latest_fingerprint)) return xti_status();
    latest = datatype;
  }
  *fingerprint = latest_fingerprint;
  return 0;
}

int xti_datatype_fingerprint(MPI_Datatype datatype, uint64_t *fingerprint) {
  if (datatype == MPI_DATATYPE_NULL || datatype == (MPI_Datatype)0)
    return compute(datatype, fingerprint); /* which refuses it */
  if (xti_datatype_is_predefined(datatype)) return of_predefined(datatype, fingerprint);
  int found, attribute = get_key();
  void *value;
  if (xti_status() || xti_mpi(MPI_Type_get_attr(datatype, attribute, &value, &found)))
    return xti_status();
  if (found) *fingerprint = (uintptr_t)value;
  if (found || compute(datatype, fingerprint)) return xti_status();
  return xti_mpi(MPI_Type_set_attr(datatype, attribute, (void *)(uintptr_t)*fingerprint));
}
