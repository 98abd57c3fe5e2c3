/* Allocation that checks its arithmetic and records a failure. Release with free. */
#ifndef XTI_BASE_ALLOC_H
#define XTI_BASE_ALLOC_H

#include <stdint.h>
#include <stdlib.h>

/* NULL always means failure: a count of 0 gives a valid pointer. */
void *xti_alloc(int64_t count, size_t size) __attribute__((malloc));
void *xti_alloc_zeroed(int64_t count, size_t size) __attribute__((malloc));
void *xti_duplicate(const void *items, int64_t count, size_t size) __attribute__((malloc));

/* Makes room for `needed` items in the array at `*items_address`, growing it geometrically. On
 * failure the array stays as it was. */
int xti_reserve(void *items_address, int64_t *capacity, int64_t needed, size_t size);

/* For the few bytes that a rank needs even to tell its peers of a failure. If memory is short, this
 * records that, then draws on a reserve; it ends the job rather than give NULL. `old` may be NULL.
 */
void *xti_resize_vital(void *old, int64_t count, size_t size) __attribute__((returns_nonnull));
void xti_refill_reserve(void);

#endif
