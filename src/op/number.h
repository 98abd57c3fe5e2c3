/* The machine's number behind each of MPI's predefined datatypes. */
#ifndef XTI_OP_NUMBER_H
#define XTI_OP_NUMBER_H

#include <float.h>
#include <mpi.h>

/* Quads are the compiler's __float128, rather than its long double. */
#if LDBL_MANT_DIG != 113 && defined __SIZEOF_FLOAT128__ && defined __x86_64__
#define XTI_SEPARATE_QUAD
#endif

/* Each family is in order of size. A quad is IEEE's binary128. */
enum xti_number {
  XTI_NO_NUMBER,
  XTI_INT8,
  XTI_INT16,
  XTI_INT32,
  XTI_INT64,
  XTI_INT128,
  XTI_UINT8,
  XTI_UINT16,
  XTI_UINT32,
  XTI_UINT64,
  XTI_FLOAT,
  XTI_DOUBLE,
  XTI_QUAD,
  XTI_LONG_DOUBLE,
  XTI_COMPLEX_FLOAT,
  XTI_COMPLEX_DOUBLE,
  XTI_COMPLEX_QUAD,
  XTI_COMPLEX_LONG_DOUBLE,
  XTI_NUM_NUMBERS
};

/* XTI_NO_NUMBER for derived types, MPI_DATATYPE_NULL, bytes, logicals and pairs. */
enum xti_number xti_number_of(MPI_Datatype datatype);

#endif
