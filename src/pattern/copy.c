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

static void set_operand(struct xti_operand *operand, const char *base,
                        const struct xti_face *face) {
  operand->base = address(base, face->offset), operand->list = face->list;
  operand->stride = face->stride, operand->row_stride = face->row_stride;
}

static bool is_uneven(const struct xti_face *face) { return face->leaf->kind == XTI_RUNS; }

/* Carries on through the runs after that of `face`, for as long as the other side is one run. */
static int64_t copy_later_runs(const char *base, const struct xti_face *face, char *stream,
                               int64_t limit, bool to_stream, bool past_cache) {
  const struct xti_pattern *runs = face->leaf;
  const int *starts = runs->table->values + face->index + 1;
  struct xti_uneven later = {.base = address(base, face->origin),
                             .stream = stream,
                             .starts = starts,
                             .ends = starts + runs->count + 1,
                             .count = runs->count - face->index - 1,
                             .unit = runs->stride,
                             .to_stream = to_stream,
                             .past_cache = past_cache};
  return kernels()->copy_uneven(&later, limit);
}

static int64_t run_kernel(const struct xti_grid *grid) {
  kernels()->copy_grid(grid);
  return grid->run * grid->count * grid->rows;
}

/* Packs or unpacks. The faces need no matching, which is most of the cost of a small message. */
static void copy_stream(const struct xti_cursor *array, char *stream, int64_t bytes, bool packing,
                        bool past_cache) {
  for (int64_t done = 0; done < bytes;) {
    struct xti_face face;
    xti_face_at(array->pattern, array->position + done, false, &face);
    xti_face_clip(&face, bytes - done);
    struct xti_grid grid;
    grid.run = face.run, grid.count = face.count, grid.rows = face.rows,
    grid.past_cache = past_cache;
    set_operand(packing ? &grid.from : &grid.to, array->base, &face);
    *(packing ? &grid.to : &grid.from) =
        (struct xti_operand){stream + done, face.run, face.run * face.count, NULL};
    done += run_kernel(&grid);
    if (is_uneven(&face) && done < bytes)
      done += copy_later_runs(array->base, &face, stream + done, bytes - done, packing, past_cache);
  }
}

/* Copies some of the bytes between two patterns, at least one, and returns how many. */
static int64_t copy_matched(const struct xti_cursor *to, const struct xti_cursor *from,
                            int64_t bytes) {
  struct xti_face target, source;
  xti_face_at(to->pattern, to->position, false, &target);
  xti_face_at(from->pattern, from->position, false, &source);
  bool source_is_fine = source.run <= target.run;
  struct xti_face *fine = source_is_fine ? &source : &target;
  struct xti_face *coarse = source_is_fine ? &target : &source;
  int64_t room = xti_min(coarse->run, bytes);
  xti_face_clip(fine, bytes);
  match(fine, coarse);
  struct xti_grid grid;
  grid.run = fine->run, grid.count = fine->count, grid.rows = fine->rows,
  grid.past_cache = to->past_cache;
  set_operand(&grid.to, to->base, &target), set_operand(&grid.from, from->base, &source);
  int64_t done = run_kernel(&grid);
  if (is_uneven(fine) && done < room)
    done += copy_later_runs(source_is_fine ? from->base : to->base, fine,
                            (source_is_fine ? grid.to.base : grid.from.base) + done, room - done,
                            source_is_fine, to->past_cache);
  return done;
}

static __attribute__((noinline)) int64_t bounce(const struct xti_cursor *to,
                                                const struct xti_cursor *from, int64_t bytes) {
  _Alignas(64) char buffer[BOUNCE];
  bytes = xti_min(bytes, BOUNCE);
  copy_stream(from, buffer, bytes, true, false);
  copy_stream(to, buffer, bytes, false, to->past_cache);
  return bytes;
}

/* Where the cursor's stream lies as it is, or NULL. */
static char *solid_address(const struct xti_cursor *cursor) {
  if (!cursor->pattern) return cursor->base + cursor->position;
  return cursor->pattern->kind == XTI_RUN
             ? address(cursor->base, cursor->pattern->offset + cursor->position)
             : NULL;
}

void xti_copy_on(struct xti_cursor *to, struct xti_cursor *from, int64_t bytes) {
  char *target = solid_address(to), *source = solid_address(from);
  if (target && source)
    run_kernel(&(struct xti_grid){
        {.base = target}, {.base = source}, bytes, 1, bytes > 0, to->past_cache});
  else if (target || source)
    copy_stream(target ? from : to, target ? target : source, bytes, target != NULL,
                to->past_cache);
  else
    /* A start in the middle of a row takes two short steps to reach the regular part. */
    for (int poor_steps = bytes > POOR_MATCH ? 0 : 2; bytes > 0;) {
      int64_t done = poor_steps > 2 ? bounce(to, from, bytes) : copy_matched(to, from, bytes);
      poor_steps = done < POOR_MATCH ? poor_steps + 1 : 0;
      to->position += done, from->position += done, bytes -= done;
    }
}
