/* What Linux says of this process's memory. */
#ifndef TESTS_SHM_USAGE_H
#define TESTS_SHM_USAGE_H

#include <stdbool.h>
#include <stdint.h>

enum { MIB = 1 << 20, SKIPPED = 77 };

/* False without /proc, and under a sanitizer, whose own memory would be counted. */
bool usage_is_measurable(void);

/* Includes the pages of neighbours' arenas that this process has mapped. */
int64_t resident_bytes(void);

/* Readable address space in all arenas, the neighbours' too. */
int64_t readable_arena_bytes(void);

/* The pages of this process's arena, whoever has mapped them. */
int64_t arena_file_bytes(void);

/* Has the library and malloc give back what earlier tests left. Collective over test_comm. */
void start_afresh(void);

#endif
