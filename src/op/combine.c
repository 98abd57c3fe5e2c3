#include "op/combine.h"

#include "base/arith.h"
#include "base/error.h"
#include "op/op.h"

enum { SPANS = 64 };

static int check_elements(Xt_op op, const struct xti_pattern *pattern) {
  if (pattern->size == 0) return 0;
  if (pattern->element && pattern->element->is_fragment && op->function)
    return xti_fail(
        XT_ERR_ARGUMENT,
        "passed an operator of its own for an array whose strides cut through its elements");
  if (pattern->element)
    return op->function || xti_op_kernel(op, pattern->element->scalar) ? 0 : XT_ERR_ARGUMENT;
  if (pattern->child) return check_elements(op, pattern->child);
  if (pattern->kind != XTI_SEQUENCE)
    return xti_fail(XT_ERR_ARGUMENT, "passed an operator for data of unknown type");
  for (int64_t i = 0; i < pattern->count; i++)
    if (check_elements(op, pattern->parts[i].pattern)) return XT_ERR_ARGUMENT;
  return 0;
}

int xti_op_check(Xt_op op, const struct xti_pattern *pattern) {
  return op ? check_elements(op, pattern) : xti_check_pointer(op, "op");
}

/* The element at a point of the stream. Shortens `*bytes` to a stretch that holds no other. */
static const struct xti_element *element_at(const struct xti_pattern *pattern, int64_t position,
                                            int64_t *bytes) {
  while (!pattern->element) {
    if (pattern->kind != XTI_SEQUENCE) {
      pattern = pattern->child;
      position %= pattern->size;
      continue;
    }
    int64_t low = 0;
    for (int64_t high = pattern->count - 1; low < high;) {
      int64_t middle = (low + high) / 2;
      if (pattern->parts[middle].end > position)
        high = middle;
      else
        low = middle + 1;
    }
    position -= pattern->parts[low].end - pattern->parts[low].pattern->size;
    pattern = pattern->parts[low].pattern;
  }
  *bytes = xti_min(*bytes, pattern->size - position);
  return pattern->element;
}

/* Returns how many bytes it took. */
static int64_t combine_uneven_runs(xti_kernel *kernel, struct xti_cursor to, const char *stream,
                                   int64_t bytes) {
  struct xti_span spans[SPANS];
  int count = xti_pattern_read_spans(to.pattern, &to.position, to.position + bytes, spans, SPANS);
  int64_t done = 0;
  for (int i = 0; i < count; done += spans[i++].length)
    kernel(xti_place(to.base, spans[i].start),
           &(struct xti_face){.run = spans[i].length, .count = 1, .rows = 1}, stream + done);
  return done;
}

static void combine_faces(xti_kernel *kernel, struct xti_cursor to, const char *stream,
                          int64_t bytes) {
  for (int64_t done; bytes > 0; to.position += done, stream += done, bytes -= done) {
    struct xti_face face;
    xti_face_at(to.pattern, to.position, false, &face);
    if (face.leaf->kind == XTI_RUNS) {
      done = combine_uneven_runs(kernel, to, stream, bytes);
    } else {
      done = xti_face_clip(&face, bytes);
      kernel(to.base, &face, stream);
    }
  }
}

int xti_combine(Xt_op op, struct xti_cursor to, const char *stream, int64_t bytes) {
  for (int64_t part; (part = bytes) > 0; to.position += part, stream += part, bytes -= part) {
    const struct xti_element *element = element_at(to.pattern, to.position, &part);
    if (op->function) {
      if (xti_combine_in_batches(op, element, to, stream, part)) return xti_status();
      continue;
    }
    xti_kernel *kernel = xti_op_kernel(op, element->scalar);
    if (!kernel) return XT_ERR_ARGUMENT;
    const uint64_t flushing = xti_fp_keep_subnormals();
    combine_faces(kernel, to, stream, part);
    xti_fp_restore_flushing(flushing);
  }
  return 0;
}
