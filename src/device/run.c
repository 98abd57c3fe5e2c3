#include "device/run.h"

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"

struct xti_gpu_run *xti_gpu_run_new(struct xti_program *program) {
  struct xti_gpu_run *run =
      program ? xti_alloc_zeroed(1, sizeof *run + (size_t)program->num_messages * sizeof(bool))
              : NULL;
  if (run)
    run->program = program;
  else
    xti_program_release(program);
  return run;
}

void xti_gpu_run_free(struct xti_gpu_run *run) {
  if (!run) return;
  xti_gpu_buffers_return(run->program->gpu, run->on_gpu);
  xti_gpu_buffers_return(run->program->gpu, run->pinned);
  xti_program_release(run->program);
  free(run);
}

/* The addresses that a launch has no room for follow the messages in the pinned buffer. */
static int64_t num_more_arrays(const struct xti_program *program) {
  return xti_max(0, program->num_arrays - XTI_LAUNCH_ARRAYS);
}

int xti_gpu_run_prepare(struct xti_gpu_run *run) {
  const struct xti_program *program = run->program;
  struct xti_gpu *gpu = program->gpu;
  int64_t end = 0;
  for (int i = 0; i < program->num_messages; i++)
    if (run->by_host[i])
      end = xti_max(end, program->messages[i].start + program->messages[i].length);
  run->pinned_size = xti_ceil_div(end, XTI_WIDEST_WORD) * XTI_WIDEST_WORD;
  const int64_t pinned = run->pinned_size + num_more_arrays(program) * (int64_t)sizeof(char *);
  if (xti_gpu_enter(gpu)) return xti_status();
  run->on_gpu = xti_gpu_buffer_take(gpu, XTI_DEVICE_MEMORY, program->buffer_size);
  if (run->on_gpu && pinned > 0) run->pinned = xti_gpu_buffer_take(gpu, XTI_PINNED_MEMORY, pinned);
  gpu->ops->leave();
  return xti_status();
}

char *xti_gpu_run_message(const struct xti_gpu_run *run, int index) {
  const struct xti_span message = run->program->messages[index];
  if (message.length == 0) return NULL;
  return (run->by_host[index] ? run->pinned : run->on_gpu)->data + message.start;
}

static void copy_span(const struct xti_gpu_run *run, enum xti_copy_direction direction,
                      struct xti_span span) {
  if (span.length == 0 || xti_status()) return;
  const struct xti_gpu *gpu = run->program->gpu;
  char *on_gpu = run->on_gpu->data + span.start;
  char *pinned = run->pinned->data + span.start;
  gpu->ops->copy(&gpu->queue, direction, direction == XTI_TO_HOST ? pinned : on_gpu,
                 direction == XTI_TO_HOST ? on_gpu : pinned, span.length);
}

/* Adds a message to the span that is yet to be copied, or else copies that. */
static void take_message(const struct xti_gpu_run *run, enum xti_copy_direction direction,
                         int index, struct xti_span *pending) {
  const struct xti_span message = run->program->messages[index];
  if (message.length == 0) return;
  if (!run->by_host[index]) {
    copy_span(run, direction, *pending);
    pending->length = 0;
    return;
  }
  if (pending->length == 0) pending->start = message.start;
  pending->length = message.start + message.length - pending->start;
}

/* Each copy has a high fixed cost, so neighbouring messages go in one. */
static void copy_messages(const struct xti_gpu_run *run, enum xti_copy_direction direction) {
  const struct xti_program *program = run->program;
  struct xti_span pending = {0, 0};
  for (int i = 0; i < program->num_messages; i++)
    if (i != program->own_message) take_message(run, direction, i, &pending);
  if (program->own_message >= 0) take_message(run, direction, program->own_message, &pending);
  copy_span(run, direction, pending);
}

static void launch_program(const struct xti_gpu_run *run, char *const *bases, char *own_message,
                           enum xti_operation operation) {
  const struct xti_program *program = run->program;
  if (program->num_blocks == 0 || xti_status()) return;
  struct xti_launch launch = program->launch;
  launch.operation = operation;
  launch.buffers[XTI_MESSAGES] = run->on_gpu->data;
  launch.buffers[XTI_OWN_MESSAGE] = own_message;
  uintptr_t addresses = 0;
  for (int a = 0; a < program->num_arrays; a++) addresses |= (uintptr_t)bases[a];
  launch.alignment = xti_widest_word(addresses);
  while (launch.alignment << launch.part_bits < program->widest_copy) launch.part_bits++;
  const int64_t more = num_more_arrays(program);
  memcpy(launch.arrays, bases, (size_t)(program->num_arrays - more) * sizeof *bases);
  if (more > 0)
    launch.more_arrays = memcpy(run->pinned->data + run->pinned_size, bases + XTI_LAUNCH_ARRAYS,
                                (size_t)more * sizeof *bases);
  program->gpu->ops->launch(&program->gpu->queue, program->computes,
                            program->num_blocks << launch.part_bits, &launch);
}

/* Also after a failure, as work that was queued before it still uses the buffers. */
static int finish(const struct xti_gpu *gpu) {
  gpu->ops->finish(&gpu->queue);
  gpu->ops->leave();
  return xti_status();
}

int xti_gpu_pack(const struct xti_gpu_run *run, char *const *bases, char *own_message) {
  const struct xti_program *program = run->program;
  if (xti_gpu_enter(program->gpu)) return xti_status();
  if (!own_message && program->own_message >= 0)
    own_message = run->on_gpu->data + program->messages[program->own_message].start;
  launch_program(run, bases, own_message, XTI_SUM);
  copy_messages(run, XTI_TO_HOST);
  return finish(program->gpu);
}

int xti_gpu_unpack(const struct xti_gpu_run *run, char *const *bases,
                   enum xti_operation operation) {
  if (xti_gpu_enter(run->program->gpu)) return xti_status();
  copy_messages(run, XTI_TO_DEVICE);
  launch_program(run, bases, NULL, operation);
  return finish(run->program->gpu);
}
