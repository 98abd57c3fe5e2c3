/* Refusing an array that contradicts its redist: one that is too small, has another type than the
 * element, or has other extents than the layout. Only arrays with an Xt_shape can be checked. */
#ifndef XTI_REDIST_ARRAY_CHECK_H
#define XTI_REDIST_ARRAY_CHECK_H

#include <crosstide/exchange.h>
#include <stdbool.h>

struct xti_schedule;

enum { XTI_FORM_MAX_DIMS = 7 };

/* What a redist knows of the array on one side. It is plain data that is copied freely, and all
 * zero means that nothing is known. */
struct xti_array_form {
  int ndims;
  bool has_blocks;                    /* any number of blocks with these extents may follow */
  bool has_levels;                    /* and those in any number of dimensions */
  bool flat_may_be_larger;            /* a vector may be a work array with room to spare */
  int64_t point_size;                 /* in bytes */
  int64_t extents[XTI_FORM_MAX_DIMS]; /* fastest first, with borders and padding */

  /* The last type that was found to fit the element, which saves asking MPI in each call. */
  int accepted_type;
  int64_t accepted_size;
};

/* For a new redist whose arrays differ. `forms` is by xti_direction. */
void xti_redist_set_forms(Xt_redist redist, int array, const struct xti_array_form forms[2]);

/* Whether the elements do not simply follow one another. `ndims` must be in range. */
static inline bool xti_shape_is_strided(const struct Xt_shape *shape) {
  uint64_t expected = (uint64_t)shape->element_size;
  for (int d = 0; d < shape->ndims; d++) {
    if ((uint64_t)shape->dims[d].stride != expected && shape->dims[d].extent != 1)
      return shape->size > 0;
    expected *= (uint64_t)shape->dims[d].extent;
  }
  return false;
}

/* The short way for Fortran's commonest call. True if that has one contiguous array on each side,
 * no levels, and passes both checks below; false, with no failure, if they have to be run. */
bool xti_arrays_are_plain(const struct xti_schedule *schedule, const struct Xt_exchange *call);

/* Checks that the shapes are well formed, and their types and extents against the redist's own
 * schedule. `runs` says, by xti_direction, which halves of the exchange the call runs. */
int xti_check_arrays(struct xti_schedule *schedule, const struct Xt_exchange *call,
                     const bool runs[2]);

/* The same for one array outside an exchange, whose shape may be NULL. `scalar` is the predefined
 * type that the element is made of, if any, and `name` follows the word "passed". */
int xti_check_array_form(const struct xti_array_form *form, MPI_Datatype scalar,
                         const struct Xt_shape *shape, const char *name);

/* Checks that the arrays hold all that is read or stored. This schedule includes the call's fields
 * and levels, but not its strides. */
int xti_check_array_sizes(const struct xti_schedule *schedule, const struct Xt_exchange *call,
                          const bool runs[2]);

#endif
