/* Element types for the tests, described without the library's help, and an operator on them. */
#ifndef TESTS_CONTEXT_KINDS_H
#define TESTS_CONTEXT_KINDS_H

#include "support/harness.h"

enum { HOLE = 0xA5, MARGIN = 64 };

struct kind {
  MPI_Datatype datatype;
  int extent;
  uint64_t used; /* bit i is set if byte `first + i` of an element holds data */
  int first;     /* 0 or negative */
  char family;   /* of its numbers: 'i', 'u', 'f', or 0 if they are mixed */
  int width;     /* of each number */
  bool derived;
};

/* Makes the list, which ends with an extent of 0, and frees it. */
const struct kind *kinds_new(void);
void kinds_delete(void);

static inline bool holds_data(const struct kind *kind, int byte) { return kind->used >> byte & 1; }

static inline unsigned char *element(const struct kind *kind, void *array, int64_t index) {
  return (unsigned char *)array + index * kind->extent;
}

/* An array that holds HOLE throughout, as do margins on both sides. */
unsigned char *array_new(const struct kind *kind, int count);
void array_delete(unsigned char *array);

/* Writes elements whose bytes follow from `seed` and their index. */
void fill_bytes(const struct kind *kind, void *array, int count, int seed);
void copy_elements(const struct kind *kind, void *to, const void *from, int count);

/* Compares two arrays from array_new, holes and margins included. */
void assert_same(const struct kind *kind, const unsigned char *got, const unsigned char *wanted,
                 int count);

/* The built-in operators, and then three of the user's. ORDERED and ORDERED_RAW take each byte as
 * a map x -> a x + b modulo 16 and compose them, which does not commute; ADD_BYTES commutes. */
enum { ORDERED = XT_OP_MAX + 1, ORDERED_RAW, ADD_BYTES, NUM_OPERATORS };
Xt_op operator_new(int which, const struct kind *kind);
void apply_serially(int which, const struct kind *kind, const void *in, void *inout, int count);

static inline bool operator_suits(int which, const struct kind *kind) {
  return which == ORDERED_RAW ? kind->first == 0 : which > XT_OP_MAX || kind->family;
}

/* fill_bytes, or for a built-in operator numbers so small that its results are exact. */
void fill_for(int which, const struct kind *kind, void *array, int count, int seed);

/* Fails with 42 where `user_data` is not NULL. */
int failing_function(const void *in, void *inout, int count, MPI_Datatype datatype,
                     void *user_data);

#endif
