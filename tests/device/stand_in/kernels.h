/* The kernels that the stand-in can run: the same sources that a GPU gets, compiled for the host.
 */
#ifndef TESTS_DEVICE_STAND_IN_KERNELS_H
#define TESTS_DEVICE_STAND_IN_KERNELS_H

#include <stddef.h>

struct thread_place {
  unsigned block_x, block_y, thread, block_size;
};

/* Each takes one struct by value. */
struct CUfunc_st {
  const char *name;
  size_t parameter_size;
  void (*run_thread)(const void *parameter, struct thread_place place);
};

extern const struct CUfunc_st stand_in_kernels[]; /* ended by a name of NULL */

/* These break a GPU's rules on purpose, to show that the stand-in notices. */
struct wrong_access {
  int *place;
  int spacing; /* from each thread's int to the next one's */
};

#endif
