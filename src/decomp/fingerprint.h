/* Recognising a datatype by its contents: MPI reuses the handles of freed ones, and ranks need not
 * make their equal types in the same way. */
#ifndef XTI_DECOMP_FINGERPRINT_H
#define XTI_DECOMP_FINGERPRINT_H

#include <mpi.h>
#include <stdint.h>

/* Equal for datatypes with the same bytes and scalar type, and quick from the second call on. */
int xti_datatype_fingerprint(MPI_Datatype datatype, uint64_t *fingerprint);

#endif
