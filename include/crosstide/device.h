/** \file
 * Arrays in a GPU's memory.
 *
 * Every exchange takes them as it takes the host's, with nothing set. It first waits for the work
 * that the program has queued on that GPU, and its results are in place for every stream once it is
 * complete. The functions here only let it wait for less.
 */
#ifndef CROSSTIDE_DEVICE_H
#define CROSSTIDE_DEVICE_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Has the exchanges that this thread starts wait only for the work on `stream`. Work on other
 * streams goes on meanwhile, and must not use the places that an exchange reads or writes. The
 * stream must exist whenever such an exchange starts. *Local.*
 * \param stream a `cudaStream_t`, `CUstream` or `hipStream_t`. NULL is the legacy default stream;
 * a program with a default stream for each thread passes `cudaStreamPerThread`. */
int xt_device_set_stream(void *stream);

/** Has this thread's exchanges wait for all streams again. *Local.* */
int xt_device_unset_stream(void);

#ifdef __cplusplus
}
#endif

#endif
