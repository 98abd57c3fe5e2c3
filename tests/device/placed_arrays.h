/* Lets any test of exchanges run with arrays on a GPU. With TEST_DEVICE=1, each side of each call
 * is put on the host, on the device or in managed memory at random, by each rank for itself.
 * Without that variable the arrays stay where they are. */
#ifndef TESTS_DEVICE_PLACED_ARRAYS_H
#define TESTS_DEVICE_PLACED_ARRAYS_H

#include <crosstide.h>

/* The address to pass for an array, which may be NULL or lie in one that is placed already. Its
 * copy to the device is left running, on a stream that the library has to wait for. */
void *placed_source(const void *array, size_t bytes);
void *placed_target(void *array, size_t bytes);
void *placed_in_place(void *array, size_t bytes); /* as both */

/* After one complete exchange: copies the targets back, and frees all that was placed. With the
 * stand-in driver it asserts that each side on the device took at most one launch. */
void fetch_placed(void);
void fetch_placed_after(int num_exchanges);

/* All of that around xt_redist_s_exchange1. */
int placed_exchange(Xt_redist redist, const void *src, size_t src_bytes, void *dst,
                    size_t dst_bytes);

/* For the harness: after each xt_initialize, and before MPI_Finalize. */
void start_placing(void);
void report_placed(void);

#endif
