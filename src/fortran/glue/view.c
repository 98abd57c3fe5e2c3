/* Describing an argument from what standard Fortran can tell of it; see support.f90. */
#include "fortran/glue/call.h"

void xtf_describe(struct xtf_array *view, int type, int element_size, int rank,
                  const int64_t *extents, char *const *corners) {
  bool is_empty = false;
  for (int d = 0; d < rank; d++) is_empty |= extents[d] == 0;
  int64_t packed = element_size;
  for (int d = 0; d < rank; d++) {
    view->shape.dims[d].extent = extents[d];
    view->shape.dims[d].stride = is_empty || extents[d] == 1 ? packed : corners[d + 1] - corners[0];
    packed *= extents[d];
  }
  xtf_complete(view, type, element_size, rank, is_empty ? NULL : corners[0]);
}

void xtf_describe_at(struct xtf_array *view, int type, int element_size, int rank, void *address) {
  view->shape.dims[0].extent = -1;
  view->shape.dims[0].stride = element_size;
  xtf_complete(view, type, element_size, rank, address);
}

void xtf_describe_string(struct xtf_array *view, char *string, int length) {
  xtf_complete(view, XTF_CHARACTER, length, 0, string);
  view->address = string;
}

/* c_loc for a polymorphic argument. */
void *xtf_address_of(void *element) { return element; }
