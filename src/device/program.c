#include "device/program.h"

#include <limits.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "device/collisions.h"

/* Messages start at the lines of a GPU's cache. */
enum { ALIGNMENT = 128 };

void xti_program_release(struct xti_program *program) {
  if (!program || --program->references > 0) return;
  xti_gpu_buffers_free(program->gpu, program->tables);
  xti_gpu_trim_pool(program->gpu);
  xti_gpu_release(program->gpu);
  free(program->messages);
  free(program->bases);
  free(program);
}

void xti_programs_free(struct xti_program *cache) {
  for (struct xti_program *next; cache; cache = next) {
    next = cache->next;
    xti_program_release(cache);
  }
}

static void place_message(struct xti_program *program, const struct xti_gpu_work *work, int index) {
  const int64_t size = work->messages[index]->size;
  if (size > INT64_MAX / 4 - program->buffer_size) {
    xti_record(XT_ERR_RANGE, "describes messages of over 2^61 bytes in GPU memory");
    return;
  }
  program->messages[index] = (struct xti_span){program->buffer_size, size};
  program->buffer_size += xti_ceil_div(size, ALIGNMENT) * ALIGNMENT;
}

static void place_messages(struct xti_program *program, const struct xti_gpu_work *work) {
  program->messages = xti_alloc(work->num_messages, sizeof *program->messages);
  if (!program->messages) return;
  for (int i = 0; i < work->num_messages; i++)
    if (i != work->own_message) place_message(program, work, i);
  if (work->own_message >= 0) place_message(program, work, work->own_message);
}

static void copy_tasks(struct xti_program *program, const struct xti_gpu_work *work) {
  struct xti_tables tables = {.gpu = program->gpu};
  struct xti_task_list list = {0};
  struct xti_launch *launch = &program->launch;
  if (!xti_list_tasks(work, program->messages, &tables, &list) && list.count > INT_MAX)
    xti_record(XT_ERR_RANGE, "describes over 2^31 separate parts in GPU memory");
  launch->tasks = xti_tables_add(&tables, list.tasks, list.count * (int64_t)sizeof *list.tasks);
  launch->num_tasks = (int)list.count;
  launch->combines = work->kind >= XTI_COMBINES;
  program->widest_copy = list.widest_copy;
  program->computes = list.computes;
  program->num_blocks = list.num_tiles;
  if (work->kind == XTI_COMBINES_IN_ORDER && !xti_status() &&
      !xti_group_by_place(&list, work->bases, &tables, launch))
    program->num_blocks = xti_ceil_div(launch->num_places, XTI_THREADS);
  program->tables = tables.buffers;
  free(tables.copied.entries);
  free(list.tasks);
  free(list.patterns);
}

static struct xti_program *make_program(struct xti_gpu *gpu, const struct xti_gpu_work *work) {
  struct xti_program *program = xti_alloc(1, sizeof *program);
  if (!program) return NULL;
  *program = (struct xti_program){.gpu = xti_gpu_retain(gpu),
                                  .kind = work->kind,
                                  .num_arrays = work->num_arrays,
                                  .num_messages = work->num_messages,
                                  .own_message = work->own_message,
                                  .references = 1};
  if (work->arrays_may_meet)
    program->bases = xti_duplicate(work->bases, work->num_arrays, sizeof *work->bases);
  place_messages(program, work);
  if (!xti_status() && !xti_gpu_enter(gpu)) {
    copy_tasks(program, work);
    gpu->ops->leave();
  }
  if (!xti_status()) return program;
  xti_program_release(program);
  return NULL;
}

static bool has_same_distances(const struct xti_program *program, char *const *bases) {
  for (int a = 1; program->bases && a < program->num_arrays; a++)
    if ((uintptr_t)bases[a] - (uintptr_t)bases[0] !=
        (uintptr_t)program->bases[a] - (uintptr_t)program->bases[0])
      return false;
  return true;
}

/* A program for other distances between the arrays is replaced, so that the cache stays small. */
struct xti_program *xti_program_for(struct xti_program **cache, struct xti_gpu *gpu,
                                    const struct xti_gpu_work *work) {
  while (*cache) {
    struct xti_program *program = *cache;
    const bool is_alike = program->gpu == gpu && program->kind == work->kind &&
                          (program->bases != NULL) == work->arrays_may_meet;
    if (is_alike && has_same_distances(program, work->bases)) break;
    if (is_alike || program->gpu->is_retired) {
      *cache = program->next;
      xti_program_release(program);
    } else {
      cache = &program->next;
    }
  }
  if (!*cache) *cache = make_program(gpu, work);
  if (*cache) (*cache)->references++;
  return *cache;
}
