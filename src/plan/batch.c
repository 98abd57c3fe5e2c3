/* A user's function needs arrays, so scattered elements are gathered for it in batches, and
 * scattered again afterwards. A batch ends early where a place repeats, which keeps the order of
 * the stream. Long runs of dense elements are passed where they lie. */
#include "plan/batch.h"

#include <stdalign.h>
#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "op/op.h"
#include "plan/seek.h"

enum {
  ALIGNMENT = 64,
  STACK_BYTES = 4096,
  MAX_BATCH = 128,
  SLOT_BITS = 9,
  SPANS = 16,
  DIRECT_BYTES = 256 /* a run this long is worth a call of its own */
};

struct batch {
  Xt_op op;
  const struct xti_element *element;
  const struct xti_pattern *layout; /* of one element, or NULL if it is dense */
  int64_t pitch, buffer_bytes;      /* between the buffers' elements, and in all of one buffer */
  int64_t lead;                     /* bytes of a buffer before its first element's address */
  char *buffers, *heap;
  const char *stream; /* at the batch's first element */
  int64_t first_byte; /* of an element's stream, from its address */
  int64_t to_skip;    /* bytes of the stream that remain of the last element added */
  int count, capacity;
  char *places[MAX_BATCH];
  unsigned char slots[1 << SLOT_BITS]; /* a hash set of `places`, as indices from 1 */
  alignas(ALIGNMENT) char stack[2 * STACK_BYTES];
};

static int64_t round_up(int64_t bytes) { return xti_ceil_div(bytes, ALIGNMENT) * ALIGNMENT; }

static int make_buffers(struct batch *batch, const struct xti_pattern *layout) {
  int64_t extent = batch->element->extent;
  int64_t low = layout ? layout->low : 0, high = layout ? layout->high : extent;
  /* Neighbours in an array could overlap if an element reaches beyond its extent. */
  bool alone = low < 0 || high > extent;
  batch->layout = layout;
  batch->pitch = xti_max(xti_max(high, extent), 1);
  batch->capacity = alone ? 1 : (int)xti_max(1, xti_min(MAX_BATCH, STACK_BYTES / batch->pitch));
  batch->lead = round_up(xti_max(-low, 0));
  batch->buffer_bytes = round_up(batch->lead + batch->capacity * batch->pitch);
  batch->buffers = batch->stack;
  if (batch->buffer_bytes > STACK_BYTES) {
    batch->heap = xti_alloc(batch->buffer_bytes + ALIGNMENT, 2);
    if (!batch->heap) return XT_ERR_MEMORY;
    batch->buffers = batch->heap + (ALIGNMENT - (uintptr_t)batch->heap % ALIGNMENT);
  }
  if (layout) memset(batch->buffers, 0, 2 * (size_t)batch->buffer_bytes);
  return 0;
}

static inline void copy_piece(char *to, const char *from, int64_t bytes) {
  if (bytes == 8)
    memcpy(to, from, 8);
  else if (bytes == 4)
    memcpy(to, from, 4);
  else
    memcpy(to, from, (size_t)bytes);
}

/* Fills both buffers, or writes `inout` back. */
static void move(const struct batch *batch, char *in, char *inout, bool back) {
  const int64_t size = batch->element->size, pitch = batch->pitch;
  struct xti_span spans[SPANS] = {{0, size}};
  for (int64_t done = 0; done < size;) {
    int64_t position = done;
    int count =
        batch->layout ? xti_pattern_read_spans(batch->layout, &position, size, spans, SPANS) : 1;
    for (int s = 0; s < count; done += spans[s++].length) {
      const int64_t start = spans[s].start, length = spans[s].length;
      for (int i = 0; i < batch->count; i++) {
        if (back) {
          copy_piece(batch->places[i] + start, inout + i * pitch + start, length);
          continue;
        }
        copy_piece(inout + i * pitch + start, batch->places[i] + start, length);
        copy_piece(in + i * pitch + start, batch->stream + i * size + done, length);
      }
    }
  }
}

static int flush(struct batch *batch) {
  if (batch->count == 0) return 0;
  char *in = batch->buffers + batch->lead, *inout = in + batch->buffer_bytes;
  move(batch, in, inout, false);
  if (xti_op_call(batch->op, in, inout, batch->count, batch->element->datatype,
                  batch->count * batch->pitch))
    return xti_status();
  move(batch, in, inout, true);
  batch->stream += batch->count * batch->element->size;
  batch->count = 0;
  memset(batch->slots, 0, sizeof batch->slots);
  return 0;
}

/* The slot that holds `place`, or the empty one where it belongs. */
static unsigned char *slot_of(struct batch *batch, const char *place) {
  uint64_t slot = xti_hash(0, (uintptr_t)place) >> (64 - SLOT_BITS);
  while (batch->slots[slot] && batch->places[batch->slots[slot] - 1] != place)
    slot = (slot + 1) % sizeof batch->slots;
  return &batch->slots[slot];
}

static int add_element(struct batch *batch, char *place) {
  unsigned char *slot = slot_of(batch, place);
  if (*slot || batch->count == batch->capacity) {
    if (flush(batch)) return xti_status();
    slot = slot_of(batch, place);
  }
  batch->places[batch->count++] = place;
  *slot = (unsigned char)batch->count;
  return 0;
}

/* Dense elements in the user's array serve as `inout` where they lie. */
static int combine_in_place(struct batch *batch, char *place, int64_t bytes) {
  if (flush(batch)) return xti_status();
  const int64_t size = batch->element->size, most = batch->buffer_bytes / size * size;
  for (int64_t part; (part = xti_min(bytes, most)) > 0; place += part, bytes -= part) {
    memcpy(batch->buffers, batch->stream, (size_t)part);
    batch->stream += part;
    if (xti_op_call(batch->op, batch->buffers, place, (int)(part / size), batch->element->datatype,
                    part))
      return xti_status();
  }
  return 0;
}

static int add_run(struct batch *batch, char *place, int64_t bytes) {
  const int64_t size = batch->element->size, alignment = xti_min(size & -size, ALIGNMENT);
  if (!batch->layout && bytes >= DIRECT_BYTES && (uintptr_t)place % (uintptr_t)alignment == 0)
    return combine_in_place(batch, place, bytes);
  int64_t at = batch->to_skip;
  for (; at < bytes; at += size)
    if (add_element(batch, xti_place(place, at - batch->first_byte))) return xti_status();
  batch->to_skip = at - bytes;
  return 0;
}

static int add_block(struct batch *batch, char *base, const struct xti_block *block) {
  for (int64_t row = 0; row < block->rows; row++) {
    const int64_t start = xti_block_row_start(block, row);
    for (int64_t i = 0; i < block->count; i++)
      if (add_run(batch, xti_place(base, start + xti_block_run_start(block, i)),
                  xti_block_run_length(block, i)))
        return xti_status();
  }
  return 0;
}

/* The pattern of one element, or NULL if that is dense. */
static const struct xti_pattern *layout_of(const struct xti_pattern *uniform) {
  if (uniform->element->dense) return NULL;
  while (!uniform->is_item) uniform = uniform->child ? uniform->child : uniform->parts->pattern;
  return uniform->child;
}

static int64_t first_byte_of(const struct xti_pattern *layout) {
  struct xti_span first = {0, 0};
  if (layout) xti_pattern_read_spans(layout, &(int64_t){0}, 1, &first, 1);
  return first.start;
}

int xti_combine_in_batches(Xt_op op, const struct xti_pattern *uniform, const struct xti_cursor *to,
                           const char *packed, int64_t bytes) {
  struct batch batch; /* an initialiser would clear its buffers too */
  memset(&batch, 0, offsetof(struct batch, stack));
  batch.op = op;
  batch.element = uniform->element;
  batch.stream = packed;
  int status = make_buffers(&batch, layout_of(uniform));
  batch.first_byte = first_byte_of(batch.layout);
  for (int64_t done = 0; done < bytes && !status;) {
    struct xti_block block;
    done += xti_plan_next(to->pattern->plan, to->position + done, bytes - done, &block);
    status = add_block(&batch, to->base, &block);
  }
  if (!status) status = flush(&batch);
  free(batch.heap);
  return status;
}
