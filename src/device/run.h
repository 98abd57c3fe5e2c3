/* One run of a program, with its buffers. All messages lie in one buffer on the GPU. Those that the
 * host has to carry also have a place in a pinned buffer, and are copied between the two. */
#ifndef XTI_DEVICE_RUN_H
#define XTI_DEVICE_RUN_H

#include "device/program.h"

struct xti_gpu_run {
  struct xti_program *program;
  struct xti_gpu_buffer *on_gpu, *pinned;
  int64_t pinned_size; /* of the messages there */
  bool by_host[];      /* for each message; the caller sets these before xti_gpu_run_prepare */
};

/* Consumes the program, which is NULL after a failure, as is the result. */
struct xti_gpu_run *xti_gpu_run_new(struct xti_program *program);
void xti_gpu_run_free(struct xti_gpu_run *run); /* accepts NULL */

/* Borrows the buffers. */
int xti_gpu_run_prepare(struct xti_gpu_run *run);

/* Where a transport finds a message, or has to put it. */
char *xti_gpu_run_message(const struct xti_gpu_run *run, int index);

/* These return when the GPU has finished. The message to this rank is packed to `own_message`, on
 * the same GPU, unless that is NULL. `operation` counts only for a program that combines. */
int xti_gpu_pack(const struct xti_gpu_run *run, char *const *bases, char *own_message);
int xti_gpu_unpack(const struct xti_gpu_run *run, char *const *bases, enum xti_operation operation);

#endif
