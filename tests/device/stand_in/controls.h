/* What a test can learn from the stand-in driver, and make it do. The stand-in exports one of these
 * as `stand_in_controls`, and a real driver has none. */
#ifndef TESTS_DEVICE_STAND_IN_CONTROLS_H
#define TESTS_DEVICE_STAND_IN_CONTROLS_H

#include <stdbool.h>
#include <stddef.h>

/* Device 1 is newer than any NVRTC, so it can only be given PTX. */
enum { STAND_IN_DEVICES = 2 };

struct driver_counts {
  long calls; /* of any function */
  long launches;
  long uploads, uploaded_bytes;
  long downloads, downloaded_bytes;
  long pageable_copies; /* those of the above whose host memory is not pinned */
  long allocations;
  long context_waits;
  long compilations;
};

/* Ways in which a compiler or a GPU might get a kernel wrong. */
enum kernel_fault { NO_KERNEL_FAULT, LOSES_A_THREAD, ROUNDS_UPWARD, FLUSHES_SUBNORMALS };

struct stand_in_controls {
  struct driver_counts counts;
  long live_objects; /* allocations, streams, modules and NVRTC programs */
  long pending_work; /* copies and launches that have not run yet */

  /* If positive, the call with that number from now fails. Calls that release something are not
   * counted, and never fail. */
  long fail_countdown;
  const char *failed_function;
  bool is_full;      /* every allocation fails */
  bool is_shut_down; /* as at the exit of a process: every call gives CUDA_ERROR_DEINITIALIZED */

  enum kernel_fault kernel_fault;
  const char *faulty_kernel; /* its name */

  const char *text; /* the PTX or source that was loaded last, while that module lives */
};

#endif
