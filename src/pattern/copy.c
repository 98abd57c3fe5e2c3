/* Matches the faces of two patterns, so that one kernel call moves as much as it can. */
#include "pattern/copy.h"

#include "base/arith.h"
#include "base/lifecycle.h"
#include "pattern/face.h"
#include "pattern/kernels.h"

enum {
  POOR_MATCH = 512,  /* bytes for one kernel call, below which two passes are faster than one */
  BOUNCE = 16 * 1024 /* fits the first-level cache beside the data */
};

static const struct xti_kernels *kernels(void) {
#ifdef HAVE_AVX2_KERNELS
  if (xti_vectors_allowed && __builtin_cpu_supports("avx2")) return &xti_avx2_kernels;
#endif
  return &xti_baseline_kernels;
}

/* The base may be MPI_BOTTOM, on which C allows no pointer arithmetic. */
static char *address(const char *base, int64_t offset) {
  return (char *)((uintptr_t)base + (uintptr_t)offset);
}

static void face_of(struct xti_cursor cursor, int64_t bytes, struct xti_face *face) {
  if (cursor.pattern)
    xti_face_at(cursor.pattern, cursor.position, false, face);
  else
    *face = (struct xti_face){.offset = cursor.position, .run = bytes, .count = 1, .rows = 1};
}

/* Folds one long strided row into rows of `count`. */
static void fold(struct xti_face *face, int64_t count) {
  face->rows = face->list ? 1 : face->count / count;
  face->row_stride = count * face->stride;
  face->count = count;
}

/* Gives `coarse` the run and the count of `fine`, whose runs are no longer, and both one number of
 * rows. */
static void match(struct xti_face *fine, struct xti_face *coarse) {
  if (coarse->run > fine->run) {
    int64_t fit = coarse->run / fine->run;
    if (fit < fine->count) fold(fine, fit);
    int64_t row = fine->run * fine->count;
    if (row == coarse->run && !coarse->list)
      coarse->rows = coarse->count, coarse->row_stride = coarse->stride;
    else
      coarse->rows = coarse->run / row, coarse->row_stride = row;
    if (coarse->list) coarse->offset += *coarse->list * coarse->stride;
    coarse->stride = fine->run, coarse->list = NULL;
  } else if (coarse->count > fine->count) {
    fold(coarse, fine->count);
  } else if (coarse->count < fine->count) {
    fold(fine, coarse->count);
  }
  fine->rows = xti_min(fine->rows, coarse->rows);
}

static struct xti_operand operand(const char *base, const struct xti_face *face) {
  return (struct xti_operand){address(base, face->offset), face->stride, face->row_stride,
                              face->list};
}

static bool is_uneven(const struct xti_face *face) {
  return face->leaf && face->leaf->kind == XTI_RUNS;
}

/* Carries on through the runs after that of `face`, for as long as the other side is one run. */
static int64_t copy_later_runs(const char *base, const struct xti_face *face, char *stream,
                               int64_t limit, bool to_stream, bool past_cache) {
  const struct xti_pattern *runs = face->leaf;
  const int *starts = runs->table->values + face->index + 1;
  struct xti_uneven later = {.base = address(base, face->origin),
                             .stream = stream,
                             .starts = starts,
                             .ends = starts + runs->count,
                             .count = runs->count - face->index - 1,
                             .unit = runs->stride,
                             .to_stream = to_stream,
                             .past_cache = past_cache};
  return kernels()->copy_uneven(&later, limit);
}

/* Copies some of the bytes, at least one, and returns how many. */
static int64_t copy_some(struct xti_cursor to, struct xti_cursor from, int64_t bytes) {
  struct xti_face target, source;
  face_of(to, bytes, &target);
  face_of(from, bytes, &source);
  bool source_is_fine = source.run <= target.run;
  struct xti_face *fine = source_is_fine ? &source : &target;
  struct xti_face *coarse = source_is_fine ? &target : &source;
  int64_t room = xti_min(coarse->run, bytes);
  xti_face_clip(fine, bytes);
  match(fine, coarse);
  struct xti_grid grid = {operand(to.base, &target),
                          operand(from.base, &source),
                          fine->run,
                          fine->count,
                          fine->rows,
                          to.past_cache};
  kernels()->copy_grid(&grid);
  int64_t done = grid.run * grid.count * grid.rows;
  if (is_uneven(fine) && done < room)
    done += copy_later_runs(source_is_fine ? from.base : to.base, fine,
                            (source_is_fine ? grid.to.base : grid.from.base) + done, room - done,
                            source_is_fine, to.past_cache);
  return done;
}

static __attribute__((noinline)) int64_t bounce(struct xti_cursor to, struct xti_cursor from,
                                                int64_t bytes) {
  _Alignas(64) char buffer[BOUNCE];
  struct xti_cursor between = {.base = buffer};
  bytes = xti_min(bytes, BOUNCE);
  xti_copy(between, from, bytes);
  xti_copy(to, between, bytes);
  return bytes;
}

static bool is_scattered(struct xti_cursor cursor) {
  return cursor.pattern && cursor.pattern->kind != XTI_RUN;
}

void xti_copy(struct xti_cursor to, struct xti_cursor from, int64_t bytes) {
  /* A start in the middle of a row takes two short steps to reach the regular part. */
  for (int poor_steps = 0; bytes > 0;) {
    int64_t done = poor_steps > 2 ? bounce(to, from, bytes) : copy_some(to, from, bytes);
    poor_steps = done < POOR_MATCH && is_scattered(to) && is_scattered(from) ? poor_steps + 1 : 0;
    to.position += done, from.position += done, bytes -= done;
  }
}
