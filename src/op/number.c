/* A datatype is looked up in a table of the predefined ones; its size then picks the number. */
#include "op/number.h"

#include <limits.h>
#include <stddef.h>

enum family { SIGNED, UNSIGNED, REAL, COMPLEX, LONG_REAL, LONG_COMPLEX };

/* The commonest come first. MPI leaves out an optional type, or defines it as the null handle. */
static const struct {
  MPI_Datatype datatype;
  enum family family;
} predefined[] = {
    {MPI_DOUBLE, REAL},
    {MPI_DOUBLE_PRECISION, REAL},
    {MPI_FLOAT, REAL},
    {MPI_REAL, REAL},
    {MPI_INT, SIGNED},
    {MPI_INTEGER, SIGNED},
    {MPI_INT64_T, SIGNED},
    {MPI_INT32_T, SIGNED},
    {MPI_INT16_T, SIGNED},
    {MPI_INT8_T, SIGNED},
    {MPI_LONG, SIGNED},
    {MPI_LONG_LONG, SIGNED},
    {MPI_SHORT, SIGNED},
    {MPI_SIGNED_CHAR, SIGNED},
    {MPI_CHAR, CHAR_MIN < 0 ? SIGNED : UNSIGNED},
    {MPI_AINT, SIGNED},
    {MPI_OFFSET, SIGNED},
    {MPI_COUNT, SIGNED},
    {MPI_UINT64_T, UNSIGNED},
    {MPI_UINT32_T, UNSIGNED},
    {MPI_UINT16_T, UNSIGNED},
    {MPI_UINT8_T, UNSIGNED},
    {MPI_UNSIGNED, UNSIGNED},
    {MPI_UNSIGNED_LONG, UNSIGNED},
    {MPI_UNSIGNED_LONG_LONG, UNSIGNED},
    {MPI_UNSIGNED_SHORT, UNSIGNED},
    {MPI_UNSIGNED_CHAR, UNSIGNED},
    {MPI_LONG_DOUBLE, LONG_REAL},
    {MPI_C_COMPLEX, COMPLEX},
    {MPI_C_FLOAT_COMPLEX, COMPLEX},
    {MPI_C_DOUBLE_COMPLEX, COMPLEX},
    {MPI_C_LONG_DOUBLE_COMPLEX, LONG_COMPLEX},
    {MPI_CXX_FLOAT_COMPLEX, COMPLEX},
    {MPI_CXX_DOUBLE_COMPLEX, COMPLEX},
    {MPI_CXX_LONG_DOUBLE_COMPLEX, LONG_COMPLEX},
    {MPI_COMPLEX, COMPLEX},
    {MPI_DOUBLE_COMPLEX, COMPLEX},
#ifdef MPI_REAL8
    {MPI_REAL8, REAL},
    {MPI_REAL4, REAL},
#endif
#ifdef MPI_REAL16
    {MPI_REAL16, REAL},
#endif
#ifdef MPI_INTEGER8
    {MPI_INTEGER8, SIGNED},
    {MPI_INTEGER4, SIGNED},
    {MPI_INTEGER2, SIGNED},
    {MPI_INTEGER1, SIGNED},
#endif
#ifdef MPI_INTEGER16
    {MPI_INTEGER16, SIGNED},
#endif
#ifdef MPI_COMPLEX16
    {MPI_COMPLEX16, COMPLEX},
    {MPI_COMPLEX8, COMPLEX},
#endif
#ifdef MPI_COMPLEX32
    {MPI_COMPLEX32, COMPLEX},
#endif
};

static enum xti_number member_of(enum family family, MPI_Datatype datatype) {
  static const struct {
    int first, last, first_size;
  } families[] = {[SIGNED] = {XTI_INT8, XTI_INT128, 1},
                  [UNSIGNED] = {XTI_UINT8, XTI_UINT64, 1},
                  [REAL] = {XTI_FLOAT, XTI_QUAD, 4},
                  [COMPLEX] = {XTI_COMPLEX_FLOAT, XTI_COMPLEX_QUAD, 8}};
  if (family == LONG_REAL) return XTI_LONG_DOUBLE;
  if (family == LONG_COMPLEX) return XTI_COMPLEX_LONG_DOUBLE;
  int size, member_size = families[family].first_size;
  MPI_Type_size(datatype, &size);
  for (int number = families[family].first; number <= families[family].last; number++) {
    if (size == member_size) return (enum xti_number)number;
    member_size *= 2;
  }
  return XTI_NO_NUMBER;
}

/* The types from MPI_Type_create_f90_real and its kin. */
static enum xti_number selected_kind(MPI_Datatype datatype) {
  int num_ints, num_addresses, num_types, combiner, asked[2];
  MPI_Type_get_envelope(datatype, &num_ints, &num_addresses, &num_types, &combiner);
  if (combiner == MPI_COMBINER_F90_INTEGER) return member_of(SIGNED, datatype);
  if (combiner != MPI_COMBINER_F90_REAL && combiner != MPI_COMBINER_F90_COMPLEX)
    return XTI_NO_NUMBER;
  MPI_Aint no_address;
  MPI_Datatype no_type;
  MPI_Type_get_contents(datatype, 2, 0, 0, asked, &no_address, &no_type);
  enum xti_number number = member_of(combiner == MPI_COMBINER_F90_REAL ? REAL : COMPLEX, datatype);
  /* x87's extended type takes as many bytes as a quad, and is chosen if it has enough digits. */
  if (asked[0] > LDBL_DIG) return number;
  if (number == XTI_QUAD) return XTI_LONG_DOUBLE;
  return number == XTI_COMPLEX_QUAD ? XTI_COMPLEX_LONG_DOUBLE : number;
}

enum xti_number xti_number_of(MPI_Datatype datatype) {
  if (datatype == MPI_DATATYPE_NULL) return XTI_NO_NUMBER;
  for (size_t i = 0; i < sizeof predefined / sizeof *predefined; i++)
    if (predefined[i].datatype == datatype) return member_of(predefined[i].family, datatype);
  return selected_kind(datatype);
}
