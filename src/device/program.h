/* A program is one side of an exchange, ready for one launch: its tasks and their tables on a GPU,
 * and the place of each message in one buffer. It is made on first need, and kept with its
 * schedule. It serves any addresses, and any built-in operator. */
#ifndef XTI_DEVICE_PROGRAM_H
#define XTI_DEVICE_PROGRAM_H

#include "device/context.h"
#include "device/task.h"
#include "device/work.h"

struct xti_program {
  struct xti_gpu *gpu;
  enum xti_work_kind kind;
  int num_arrays;
  struct xti_launch launch; /* but for what each call adds */
  int64_t num_blocks;
  int widest_copy; /* these two as in xti_task_list */
  bool computes;

  int num_messages, own_message;
  struct xti_span *messages; /* in the buffer, in their order, except that this rank's is last */
  int64_t buffer_size;

  /* The rest is private to program.c. */
  int references;
  struct xti_gpu_buffer *tables;
  char **bases; /* if it serves only arrays that lie as far apart as these */
  struct xti_program *next;
};

/* A new reference, or NULL after a failure. `*cache` starts as NULL, and always goes with the same
 * messages. */
struct xti_program *xti_program_for(struct xti_program **cache, struct xti_gpu *gpu,
                                    const struct xti_gpu_work *work);
void xti_program_release(struct xti_program *program); /* accepts NULL */
void xti_programs_free(struct xti_program *cache);

#endif
