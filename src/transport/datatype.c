/* MPI derived types, built on first need and cached. Only MPI touches the arrays. */
#include "transport/datatype.h"

#include <limits.h>

#include "base/alloc.h"
#include "base/error.h"
#include "pattern/element.h"

/* A message over several arrays needs a type for each set of distances between them. */
struct joined_type {
  MPI_Datatype datatype;
  MPI_Aint *displacements;
};

struct xti_type_cache {
  struct xti_message_cache base;
  int num_segments, num_joined, next_victim;
  MPI_Datatype *segment_types;
  struct joined_type *joined;
  int64_t joined_capacity;
};

/* The arguments of an MPI call for one view. */
struct description {
  void *data;
  int count;
  MPI_Datatype datatype;
  bool temporary;
};

static void free_cache(struct xti_message_cache *base) {
  struct xti_type_cache *cache = (struct xti_type_cache *)base;
  for (int i = 0; cache->segment_types && i < cache->num_segments; i++)
    if (i == 0 || cache->segment_types[i] != cache->segment_types[i - 1]) {
      MPI_Datatype owned = cache->segment_types[i];
      MPI_Type_free(&owned);
    }
  for (int i = 0; i < cache->num_joined; i++) {
    MPI_Type_free(&cache->joined[i].datatype);
    free(cache->joined[i].displacements);
  }
  free(cache->segment_types), free(cache->joined), free(cache);
}

/* The widest word that the whole message is made of. MPI moves wide words faster than bytes, and
 * MPICH 4.0 cannot unpack a fragment that ends inside a member of a mixed struct. */
static MPI_Datatype word_of(const struct xti_message *message) {
  int64_t bits = 0;
  for (int i = 0; i < message->num_segments; i++)
    bits |= xti_pattern_common_divisor(message->segments[i].pattern);
  return bits & 1 ? MPI_BYTE : bits & 2 ? MPI_UINT16_T : bits & 4 ? MPI_UINT32_T : MPI_UINT64_T;
}

static struct xti_type_cache *make_cache(struct xti_message *message) {
  struct xti_type_cache *cache = xti_alloc_zeroed(1, sizeof *cache);
  if (!cache) return NULL;
  MPI_Datatype word = word_of(message);
  MPI_Datatype *types = cache->segment_types = xti_alloc(message->num_segments, sizeof *types);
  for (int i = 0; types && i < message->num_segments; cache->num_segments = ++i) {
    const struct xti_segment *segment = &message->segments[i];
    if (i > 0 && segment->pattern == segment[-1].pattern)
      types[i] = types[i - 1];
    else if (xti_pattern_to_words(segment->pattern, word, &types[i]))
      break;
  }
  if (cache->num_segments < message->num_segments) {
    free_cache(&cache->base);
    return NULL;
  }
  xti_message_add_cache(message, &cache->base, free_cache);
  return cache;
}

static MPI_Aint displacement(const struct xti_view *view, int segment) {
  const struct xti_segment *segments = view->message->segments;
  return (intptr_t)view->bases[segments[segment].array] - (intptr_t)view->bases[segments->array];
}

static bool fits(const struct joined_type *joined, const struct xti_view *view) {
  for (int i = 1; i < view->message->num_segments; i++)
    if (joined->displacements[i] != displacement(view, i)) return false;
  return true;
}

static int join(const struct xti_view *view, struct joined_type *joined) {
  const struct xti_type_cache *cache = xti_message_find_cache(view->message, free_cache);
  int count = cache->num_segments, status = XT_ERR_MEMORY;
  int *ones = xti_alloc(count, sizeof *ones);
  joined->displacements = xti_alloc(count, sizeof(MPI_Aint));
  if (ones && joined->displacements) {
    for (int i = 0; i < count; i++) ones[i] = 1, joined->displacements[i] = displacement(view, i);
    status = xti_mpi(MPI_Type_create_struct(count, ones, joined->displacements,
                                            cache->segment_types, &joined->datatype));
    if (!status && (status = xti_mpi(MPI_Type_commit(&joined->datatype))))
      MPI_Type_free(&joined->datatype);
  }
  free(ones);
  if (status) free(joined->displacements);
  return status;
}

static int find_joined(const struct xti_view *view, int cache_size, MPI_Datatype *datatype) {
  struct xti_type_cache *cache = xti_message_find_cache(view->message, free_cache);
  struct joined_type *slot = cache->joined, made;
  for (int i = 0; i < cache->num_joined; i++)
    if (fits(&slot[i], view)) {
      *datatype = slot[i].datatype;
      return 0;
    }
  bool grows = cache->num_joined == 0 || cache->num_joined < cache_size;
  if (xti_reserve(&cache->joined, &cache->joined_capacity, cache->num_joined + grows,
                  sizeof made) ||
      join(view, &made))
    return xti_status();
  if (grows) {
    slot = &cache->joined[cache->num_joined++];
  } else {
    slot = &cache->joined[cache->next_victim = (cache->next_victim + 1) % cache->num_joined];
    MPI_Type_free(&slot->datatype);
    free(slot->displacements);
  }
  *slot = made;
  *datatype = made.datatype;
  return 0;
}

static int describe_flat(char *data, int64_t size, struct description *description) {
  *description = (struct description){data, (int)size, MPI_BYTE, false};
  if (size <= INT_MAX) return 0;
  struct xti_pattern *bytes = xti_pattern_run(0, size);
  int status = bytes ? xti_pattern_to_datatype(bytes, &description->datatype) : XT_ERR_MEMORY;
  xti_pattern_release(bytes);
  description->count = 1, description->temporary = !status;
  return status;
}

static int describe(const struct xti_link *link, const struct xti_view *view, int64_t size,
                    struct description *description) {
  if (view->flat) return describe_flat(view->flat, size, description);
  struct xti_message *message = view->message;
  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a view is flat or has a message */
  *description = (struct description){.data = view->bases[message->segments->array], .count = 1};
  const struct xti_type_cache *cache = xti_message_find_cache(message, free_cache);
  if (!cache && !(cache = make_cache(message))) return xti_status();
  description->datatype = cache->segment_types[0];
  if (message->num_segments == 1) return 0;
  return find_joined(view, link->cache_size, &description->datatype);
}

static void forget(struct description *description) {
  if (description->temporary) MPI_Type_free(&description->datatype);
}

int xti_datatype_copy(const struct xti_link *link, const struct xti_view *to,
                      const struct xti_view *from, int64_t size) {
  struct description target = {0}, source = {0};
  int me = link->comm->rank, status = describe(link, to, size, &target);
  if (!status) status = describe(link, from, size, &source);
  if (!status)
    status = xti_mpi(MPI_Sendrecv(source.data, source.count, source.datatype, me, link->own_tag,
                                  target.data, target.count, target.datatype, me, link->own_tag,
                                  link->comm->wire, MPI_STATUS_IGNORE));
  forget(&target), forget(&source);
  return status;
}

/* Without a view, the message is empty. */
static void post(struct xti_transfer *transfer, bool sending, const struct xti_view *view) {
  struct description message = {.datatype = MPI_BYTE};
  if (view && describe(transfer->link, view, transfer->size, &message)) {
    xti_transfer_fail(transfer);
    message = (struct description){.datatype = MPI_BYTE};
  }
  xti_transfer_post(transfer, sending, message.data, message.count, message.datatype);
  forget(&message);
}

static void start_send(struct xti_transfer *send) {
  send->done = send->size;
  if (send->must_copy && !send->failed && xti_transfer_get_buffer(send)) {
    struct xti_view buffer = xti_view_flat(send->buffer, 0);
    if (xti_datatype_copy(send->link, &buffer, &send->view, send->size)) xti_transfer_fail(send);
    send->view = buffer;
  }
  post(send, true, send->failed ? NULL : &send->view);
}

static void start_receive(struct xti_transfer *receive) {
  if (!receive->failed && !receive->op) {
    post(receive, false, &receive->view);
    return;
  }
  bool has_buffer = xti_transfer_get_buffer(receive);
  struct xti_view buffer = xti_view_flat(receive->buffer, 0);
  post(receive, false, has_buffer ? &buffer : NULL);
}

static bool advance_receive(struct xti_transfer *receive, int64_t limit) {
  (void)limit;
  if (!xti_transfer_test(receive, false)) return false;
  struct xti_view buffer = xti_view_flat(receive->buffer, 0);
  if (receive->op) xti_transfer_deliver(receive, &buffer, receive->size);
  return true;
}

const struct xti_transport xti_datatype_transport = {start_send, start_receive,
                                                     xti_transfer_test_send, advance_receive};
