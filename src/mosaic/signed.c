/* Redists whose components swap and change sign at points of the user's choice. The receiver sends
 * each source rank the entries for its message. Both then cut the message alike, into one part for
 * each combination of destination array, source array and sign. */
#include <crosstide/mosaic.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/search.h"
#include "comm/agree.h"
#include "comm/sparse.h"
#include "pattern/element.h"
#include "plan/weigh.h"
#include "redist/builder.h"

enum { MAX_COMPONENTS = 16 };

struct signing {
  struct xti_xmap_messages map;
  struct xti_builder builder;
  struct xti_pattern *element;
  int64_t extent;
  struct xti_sparse_list asked, received;
};

/* One message, with the entries of its points in their order. */
struct listing {
  enum xti_direction direction;
  int rank;
  int64_t count;
  int *positions;
  const int16_t *entries;
};

static struct listing listing_of(enum xti_direction direction,
                                 const struct xti_xmap_message *message) {
  struct listing listing = {direction, message->rank, .count = message->positions->size};
  listing.positions = xti_alloc(listing.count, sizeof *listing.positions);
  if (listing.positions) xti_pattern_to_ints(message->positions, listing.positions);
  return listing;
}

/* Adds the points at which `component` has this entry. `chosen` is room for their positions. */
static void add_part(struct signing *signing, const struct listing *listing, int component,
                     int entry, int *chosen) {
  int64_t count = 0;
  for (int64_t i = 0; i < listing->count; i++)
    if (listing->entries[i * signing->builder.num_arrays + component] == entry)
      chosen[count++] = listing->positions[i];
  if (count == 0) return;
  struct xti_message_part *part =
      xti_builder_add(&signing->builder, listing->direction, listing->rank,
                      xti_pattern_expand(xti_pattern_from_ints(count, chosen), signing->extent,
                                         xti_pattern_retain(signing->element)));
  part->array = listing->direction == XTI_IN ? component : abs(entry) - 1;
  if (entry < 0 && signing->element->size > 0)
    part->weight =
        (struct xti_weight){.factor = -1, .number = xti_weighable_number(signing->element)};
}

static void add_parts(struct signing *signing, const struct listing *listing) {
  const int num_components = signing->builder.num_arrays;
  int *chosen = xti_alloc(listing->count, sizeof *chosen);
  for (int component = 0; chosen && component < num_components; component++)
    for (int entry = -num_components; entry <= num_components && !xti_status(); entry++)
      if (entry != 0) add_part(signing, listing, component, entry, chosen);
  free(chosen);
}

static int read_entries(const struct listing *listing, int num_components, const int *components,
                        int16_t *entries) {
  for (int64_t i = 0; i < listing->count; i++)
    for (int c = 0; c < num_components; c++) {
      const int entry = components[(int64_t)listing->positions[i] * num_components + c];
      if (entry < -num_components || entry > num_components)
        return xti_fail(XT_ERR_ARGUMENT, "passed component %d for position %d, but there are %d",
                        entry, listing->positions[i], num_components);
      *entries++ = (int16_t)entry;
    }
  return 0;
}

static void ask(struct signing *signing, const struct xti_xmap_message *message,
                const int *components) {
  const int num_components = signing->builder.num_arrays;
  struct listing listing = listing_of(XTI_IN, message);
  const int64_t bytes = listing.count * num_components * (int64_t)sizeof *listing.entries;
  int16_t *entries = xti_sparse_adopt(&signing->asked, xti_alloc(bytes, 1));
  listing.entries = entries;
  if (listing.positions && entries && !xti_check_array(components, 1, "the components") &&
      !read_entries(&listing, num_components, components, entries)) {
    xti_sparse_add(&signing->asked, signing->map.comm->peer_base + message->rank, 0, entries,
                   bytes);
    add_parts(signing, &listing);
  }
  free(listing.positions);
}

static void answer(struct signing *signing, const struct xti_xmap_message *message) {
  const struct xti_sparse_list *received = &signing->received;
  const int rank = signing->map.comm->peer_base + message->rank;
  const int64_t at = XTI_LOWER_BOUND_BY(received->messages, received->count, rank, rank);
  const int64_t asked =
      at < received->count && received->messages[at].rank == rank
          ? received->messages[at].bytes / signing->builder.num_arrays / (int64_t)sizeof(int16_t)
          : 0;
  if (asked != message->positions->size) {
    xti_record(XT_ERR_MISMATCH, "sends %" PRId64 " points to rank %d, which expects %" PRId64,
               message->positions->size, xti_world_rank(signing->map.comm, rank), asked);
    return;
  }
  struct listing listing = listing_of(XTI_OUT, message);
  listing.entries = received->messages[at].data;
  if (listing.positions) add_parts(signing, &listing);
  free(listing.positions);
}

/* Collective: gives 0 on all ranks, or on none. */
static int find_parts(struct signing *signing, int num_components, const int *components) {
  const struct xti_xmap_messages *map = &signing->map;
  if (num_components < 1 || num_components > MAX_COMPONENTS)
    xti_record(XT_ERR_ARGUMENT, "passed %d components, which is outside 1 to %d", num_components,
               MAX_COMPONENTS);
  if (xti_agree_on_values(map->comm->wire, 1,
                          &(struct xti_named_value){"number of components", num_components}))
    return xti_status();
  for (int i = 0; i < map->count[XTI_IN] && !xti_status(); i++)
    ask(signing, &map->list[XTI_IN][i], components);
  xti_sparse_exchange(map->comm, &signing->asked, &signing->received);
  for (int i = 0; i < map->count[XTI_OUT] && !xti_status(); i++)
    answer(signing, &map->list[XTI_OUT][i]);
  if (!xti_status() && signing->received.count != map->count[XTI_OUT])
    xti_record(XT_ERR_MISMATCH, "sends to %d ranks, but %" PRId64 " expect points from it",
               map->count[XTI_OUT], signing->received.count);
  xti_sparse_clear(&signing->asked);
  xti_sparse_clear(&signing->received);
  return xti_agree(map->comm->wire);
}

Xt_redist xt_redist_signed_new(Xt_xmap xmap, int num_components, const int *components,
                               MPI_Datatype datatype, Xt_config config) {
  XTI_API;
  if (xti_check_running()) return NULL;
  struct signing signing = {
      .builder = {.num_arrays = num_components, .start = xti_usage_setup_start()}};
  xti_xmap_read(xmap, &signing.map);
  signing.builder.comm = signing.map.comm;
  signing.element = xti_pattern_of_element(datatype, &signing.extent);
  Xt_redist redist = NULL;
  if (signing.map.comm && !find_parts(&signing, num_components, components))
    redist = xti_redist_build(&signing.builder, config);
  else
    xti_builder_clear(&signing.builder);
  xti_pattern_release(signing.element);
  xti_xmap_messages_clear(&signing.map);
  return redist;
}
