/* An argument from Fortran, of any type and rank. Scalars and strings have rank 0. */
#ifndef XTF_VIEW_H
#define XTF_VIEW_H

#include <crosstide/exchange.h>
#include <stdbool.h>

/* The types that Fortran adds to Xt_value_type. */
enum { XTF_CHARACTER = XT_TYPE_OTHER + 1, XTF_ADDRESS };

struct xtf_array {
  void *address; /* of the first element; NULL if there is none */
  void *pointer; /* room for a scalar c_ptr that came by value */
  int rank, type;
  struct Xt_shape shape; /* a scalar is a vector of one here, and an assumed size is -1 */
};
_Static_assert(sizeof(struct xtf_array) == 37 * sizeof(int64_t), "see xtf_array and xt_field");

typedef const struct xtf_array *Array;

/* `corners` holds the address of the first element, and then that of its neighbour in each
 * dimension. It is not read for an empty array. */
void xtf_describe(struct xtf_array *view, int type, int element_size, int rank,
                  const int64_t *extents, char *const *corners);

/* Describes a scalar or, with a rank of 1, an assumed-size array. */
void xtf_describe_at(struct xtf_array *view, int type, int element_size, int rank, void *address);

/* Fills the rest of a view whose `rank` dimensions are set. A last extent of -1 is assumed. */
static inline void xtf_complete(struct xtf_array *view, int type, int64_t element_size, int rank,
                                void *address) {
  struct Xt_shape *shape = &view->shape;
  if (rank == 0) {
    shape->dims[0].extent = 1;
    shape->dims[0].stride = element_size;
  }
  shape->ndims = rank > 0 ? rank : 1;
  shape->element_size = element_size;
  shape->type = type > XT_TYPE_OTHER ? XT_TYPE_OTHER : type;
  int64_t size = element_size;
  for (int d = 0; d < rank; d++) size *= shape->dims[d].extent;
  shape->size = size < 0 ? -1 : size;
  view->address = size != 0 ? address : NULL;
  view->rank = rank;
  view->type = type;
}

static inline size_t xtf_element_size(Array array) { return (size_t)array->shape.element_size; }

/* The number of elements; 0 for an absent array, and -1 for an assumed-size one. */
static inline int64_t xtf_size(Array array) {
  if (!array || array->shape.size == 0) return 0;
  if (array->rank == 0) return 1;
  return array->shape.size < 0 ? -1 : array->shape.size / array->shape.element_size;
}

/* How many of the array's elements it takes to hold `bytes`. */
static inline int64_t xtf_elements_in(int64_t bytes, Array array) {
  const int64_t size = array && array->shape.element_size > 0 ? array->shape.element_size : 1;
  return (bytes + size - 1) / size;
}

static inline bool xtf_is_contiguous(Array array) {
  int64_t stride = array->shape.element_size;
  for (int d = 0; d < array->rank; d++) {
    if (array->shape.dims[d].stride != stride && array->shape.dims[d].extent != 1) return false;
    stride *= array->shape.dims[d].extent;
  }
  return true;
}

#endif
