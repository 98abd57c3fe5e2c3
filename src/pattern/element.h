/* Elements: what a pattern's bytes mean, for operators and for MPI's type signatures. */
#ifndef XTI_PATTERN_ELEMENT_H
#define XTI_PATTERN_ELEMENT_H

#include <mpi.h>

#include "pattern/pattern.h"

struct xti_element {
  atomic_int references;
  MPI_Datatype datatype; /* the user's type if predefined, otherwise a committed duplicate */
  MPI_Datatype scalar;   /* the one predefined type that it is made of, or MPI_DATATYPE_NULL */
  bool is_duplicate;
  bool is_fragment; /* one number of a user's element, which an array's strides have torn apart */
  bool dense;       /* no holes, bytes in order from offset 0, and `size` equal to `extent` */
  int64_t size, extent;
};

/* As xti_pattern_run, for bytes that hold elements of one kind. It retains the element. */
struct xti_pattern *xti_pattern_element_run(int64_t start, int64_t length,
                                            struct xti_element *element);

/* The largest part of a pattern that holds `position` and only one kind of element. Lowers `*bytes`
 * to what is left of that part. Every run of the pattern must have an element. */
const struct xti_pattern *xti_pattern_uniform_at(const struct xti_pattern *pattern,
                                                 int64_t position, int64_t *bytes);

/* The pattern of one element, with `element` set, and its extent. A dense element is a plain run,
 * which merges with its neighbours; any other is an item (see `is_item`). Refuses a null type. */
struct xti_pattern *xti_pattern_of_element(MPI_Datatype datatype, int64_t *extent);

/* The pattern of a whole message. Its elements are the predefined types at the leaves. */
struct xti_pattern *xti_pattern_of_datatype(MPI_Datatype datatype);

/* A committed type for the pattern, which the caller frees. */
int xti_pattern_to_datatype(const struct xti_pattern *pattern, MPI_Datatype *datatype);

/* The same with every element seen as so many of `word`, whose size must divide
 * xti_pattern_common_divisor. */
int xti_pattern_to_words(const struct xti_pattern *pattern, MPI_Datatype word,
                         MPI_Datatype *datatype);

/* MPI_Type_create_hvector, but safe from Open MPI, which takes a stride of -1 for the extent. */
int xti_type_hvector(int count, int length, MPI_Aint stride, MPI_Datatype body,
                     MPI_Datatype *vector);

static inline bool xti_same_element(const struct xti_element *a, const struct xti_element *b) {
  return a == b || (a && b && a->datatype == b->datatype);
}

struct xti_element *xti_element_retain(struct xti_element *element);
void xti_element_release(struct xti_element *element);

#endif
