/* The arguments that a derived datatype was made with, read in order whatever their C types. */
#ifndef XTI_PATTERN_CONTENTS_H
#define XTI_PATTERN_CONTENTS_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

struct xti_contents {
  int combiner;
  MPI_Datatype *datatypes;
  int *ints;
  MPI_Aint *addresses;
  MPI_Count *large; /* MPI 4's large constructors put counts and addresses here */
  MPI_Count num_datatypes, num_ints, num_addresses, num_large;
  int64_t ints_read, addresses_read, large_read;
};

/* Named types, and those of MPI_Type_create_f90_real and its kin, which may not be freed either. */
bool xti_datatype_is_predefined(MPI_Datatype datatype);

int xti_contents_read(MPI_Datatype datatype, struct xti_contents *contents);
void xti_contents_free(struct xti_contents *contents);

static inline const int *xti_contents_ints(struct xti_contents *contents, int count) {
  contents->ints_read += count;
  return contents->ints + contents->ints_read - count;
}

static inline int64_t xti_contents_count(struct xti_contents *contents) {
  return contents->num_large ? contents->large[contents->large_read++]
                             : *xti_contents_ints(contents, 1);
}

static inline int64_t xti_contents_address(struct xti_contents *contents) {
  return contents->num_large ? contents->large[contents->large_read++]
                             : contents->addresses[contents->addresses_read++];
}

#endif
