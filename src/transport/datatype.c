/* A message's types are built from its patterns on first need, and cached with it. MPI packs them
 * more slowly than our kernels, so this is used only where the user asks for it, or for messages
 * too large to copy. */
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
  free(cache->segment_types);
  free(cache->joined);
  free(cache);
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
  const int count = cache->num_segments;
  int status = XT_ERR_MEMORY;
  int *ones = xti_alloc(count, sizeof *ones);
  joined->displacements = xti_alloc(count, sizeof(MPI_Aint));
  if (ones && joined->displacements) {
    for (int i = 0; i < count; i++) {
      ones[i] = 1;
      joined->displacements[i] = displacement(view, i);
    }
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
  description->count = 1;
  description->temporary = !status;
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
  if (xti_view_converts(to) || xti_view_converts(from)) {
    xti_view_copy(to, from, 0, size, link->threads);
    return 0;
  }
  const struct xti_endpoint *endpoint = link->connection->endpoint;
  const int me = endpoint->comm->rank;
  struct description target = {0};
  struct description source = {0};
  int status = describe(link, to, size, &target);
  if (!status) status = describe(link, from, size, &source);
  if (!status)
    status = xti_mpi(MPI_Sendrecv(source.data, source.count, source.datatype, me, endpoint->tag,
                                  target.data, target.count, target.datatype, me, endpoint->tag,
                                  endpoint->comm->wire, MPI_STATUS_IGNORE));
  forget(&target);
  forget(&source);
  return status;
}

/* Without a view, the message is empty. */
static void post(struct xti_transfer *transfer, const struct xti_view *view) {
  struct description message = {.datatype = MPI_BYTE};
  if (view && describe(transfer->link, view, transfer->size, &message)) {
    xti_transfer_fail(transfer, NULL);
    message = (struct description){.datatype = MPI_BYTE};
  }
  xti_mpi_post(transfer, message.data, message.count, message.datatype);
  forget(&message);
}

static void start_send(struct xti_transfer *send) {
  xti_mpi_init(send);
  struct xti_view view = send->view;
  if ((send->must_copy || send->never_waits || xti_view_converts(&view)) && !send->failed) {
    view = xti_view_flat(xti_mpi_take_buffer(send), 0);
    if (view.flat && xti_datatype_copy(send->link, &view, &send->view, send->size))
      xti_transfer_fail(send, NULL);
  }
  post(send, send->failed ? NULL : &view);
}

static void start_receive(struct xti_transfer *receive) {
  xti_mpi_init(receive);
  if (!receive->failed && !receive->op && !xti_view_converts(&receive->view)) {
    post(receive, &receive->view);
    return;
  }
  const struct xti_view packed = xti_view_flat(xti_mpi_take_buffer(receive), 0);
  post(receive, packed.flat ? &packed : NULL);
}

static bool open_link(struct xti_link *link, int64_t size, struct xti_link_address *own) {
  (void)size;
  (void)own;
  return link->wanted == XT_TRANSPORT_DATATYPE;
}

static int kind_of(const struct xti_link *link, const struct xti_message *message) {
  (void)link;
  (void)message;
  return XT_TRANSPORT_DATATYPE;
}

const struct xti_transport xti_datatype_transport = {
    .transfer_size = sizeof(struct xti_mpi_transfer),
    .open = open_link,
    .kind = kind_of,
    .start = {start_send, start_receive},
    .advance = {xti_mpi_advance_send, xti_mpi_advance_receive},
    .cancel = xti_mpi_cancel};
