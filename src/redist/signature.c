#include "redist/signature.h"

#include "base/error.h"
#include "op/number.h"
#include "pattern/element.h"

/* Bytes, characters and whatever else is no number match anything. */
enum { INTEGERS = 1, REALS = 2, ANYTHING = 4 };

struct types {
  struct xti_sequence_hash hash;
  unsigned kinds;
};

static struct types repeat(struct types types, int64_t count) {
  return (struct types){xti_sequence_repeat(types.hash, count), types.kinds};
}

static struct types join(struct types a, struct types b) {
  return (struct types){xti_sequence_join(a.hash, b.hash), a.kinds | b.kinds};
}

/* C's and Fortran's names for one number are alike here, and a complex number is two reals. */
static struct types types_of_scalars(MPI_Datatype scalar, int64_t bytes) {
  const enum xti_number number = xti_number_of(scalar);
  int size = 0;
  MPI_Type_size(scalar, &size);
  if (number == XTI_NO_NUMBER || size == 1) return (struct types){.kinds = ANYTHING};
  if (number >= XTI_COMPLEX_FLOAT) size /= 2;
  const unsigned kind = number < XTI_FLOAT ? INTEGERS : REALS;
  return repeat((struct types){xti_sequence_of((uint64_t)size * ANYTHING + kind), kind},
                bytes / size);
}

static struct types types_of(const struct xti_pattern *pattern, bool may_decode) {
  const struct xti_element *element = pattern->element;
  struct types types = {.kinds = ANYTHING};
  if (element && element->scalar != MPI_DATATYPE_NULL)
    return types_of_scalars(element->scalar, pattern->size);
  if (element && may_decode) {
    struct xti_pattern *members = xti_pattern_of_datatype(element->datatype);
    if (members) types = repeat(types_of(members, false), pattern->size / element->size);
    xti_pattern_release(members);
    return types;
  }
  if (pattern->child) return repeat(types_of(pattern->child, may_decode), pattern->count);
  if (pattern->kind != XTI_SEQUENCE) return types;
  types.kinds = 0;
  for (int64_t i = 0; i < pattern->count; i++)
    types = join(types, types_of(pattern->parts[i].pattern, may_decode));
  return types;
}

static int scalar_size(const struct xti_message *message) {
  const struct xti_element *element =
      message->num_segments == 1 ? message->segments->pattern->element : NULL;
  int size = 0;
  if (element && element->scalar != MPI_DATATYPE_NULL) MPI_Type_size(element->scalar, &size);
  if (size > 0 && message->segments->weight.converts) size /= 2;
  return size > 1 ? size : 0;
}

void xti_signature_make(const struct xti_route *route, struct xti_signature *signature) {
  const struct xti_message *message = &route->message;
  struct types all = {0};
  struct types latest = {0};
  uint64_t segments = 0;
  for (int i = 0; i < message->num_segments; i++) {
    const struct xti_segment *segment = &message->segments[i];
    if (segment->weight.converts)
      latest = types_of_scalars(MPI_FLOAT, xti_segment_size(segment));
    else if (i == 0 || segment->pattern != segment[-1].pattern || segment[-1].weight.converts)
      latest = types_of(segment->pattern, true);
    all = join(all, latest);
    segments = xti_hash(segments, (uint64_t)segment->end);
  }
  *signature = (struct xti_signature){.size = message->size,
                                      .order = route->order,
                                      .block_sizes = route->block_sizes,
                                      .members = route->members,
                                      .segments = segments,
                                      .types = all.hash.ordered,
                                      .kinds = all.kinds,
                                      .scalar_size = scalar_size(message)};
}

static bool known_to_differ(uint64_t a, uint64_t b) { return a && b && a != b; }

int xti_signature_compare(const struct xti_signature *own, const struct xti_signature *peer,
                          enum xti_direction direction, int peer_rank) {
  static const char *const kind_names[] = {
      [INTEGERS] = "integers", [REALS] = "reals", [INTEGERS | REALS] = "integers and reals"};
  const char *acts = direction == XTI_OUT ? "sends" : "expects";
  const char *way = direction == XTI_OUT ? "to" : "from";
  const char *answers = direction == XTI_OUT ? "expects" : "sends";
  if (own->size != peer->size)
    return xti_fail(XT_ERR_MISMATCH, "%s %" PRId64 " bytes %s rank %d, which %s %" PRId64, acts,
                    own->size, way, peer_rank, answers, peer->size);
  if (own->size == 0) return 0;
  if (own->members.unordered == peer->members.unordered &&
      own->members.ordered != peer->members.ordered)
    return xti_fail(XT_ERR_MISMATCH,
                    "and rank %d have the members of a collection in different orders", peer_rank);
  if (known_to_differ((uint64_t)own->scalar_size, (uint64_t)peer->scalar_size))
    return xti_fail(XT_ERR_MISMATCH, "%s elements of %d bytes %s rank %d, which %s elements of %d",
                    acts, own->scalar_size, way, peer_rank, answers, peer->scalar_size);
  if (known_to_differ(own->block_sizes, peer->block_sizes))
    return xti_fail(XT_ERR_MISMATCH, "%s blocks %s rank %d, which gives them other sizes", acts,
                    way, peer_rank);
  if (own->order != peer->order)
    return xti_fail(XT_ERR_MISMATCH, "%s data %s rank %d, which built on other redists", acts, way,
                    peer_rank);
  if (!((own->kinds | peer->kinds) & ANYTHING) && own->types != peer->types)
    return xti_fail(XT_ERR_MISMATCH, "%s %s %s rank %d, which %s %s%s", acts,
                    kind_names[own->kinds], way, peer_rank, answers, kind_names[peer->kinds],
                    own->kinds == peer->kinds ? " of other sizes, or in another order" : "");
  return 0;
}
