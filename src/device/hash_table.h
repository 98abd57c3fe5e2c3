/* A small hash table, for what a program's tasks share: from a pair of numbers to a pointer. */
#ifndef XTI_DEVICE_HASH_TABLE_H
#define XTI_DEVICE_HASH_TABLE_H

#include <stdint.h>

/* Start from {0}, and free `entries` at the end. */
struct xti_hash_table {
  struct xti_hash_table_entry *entries;
  int64_t count, capacity;
};

/* NULL if the key has no value. */
const void *xti_hash_table_get(const struct xti_hash_table *table, uint64_t first, uint64_t second);

/* For a new key. Gives `value`, or NULL after a failure or if that is NULL. */
const void *xti_hash_table_set(struct xti_hash_table *table, uint64_t first, uint64_t second,
                               const void *value);

#endif
