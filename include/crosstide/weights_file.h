/** \file
 * Weights from netCDF files. These functions are in libcrosstide-netcdf.
 */
#ifndef CROSSTIDE_WEIGHTS_FILE_H
#define CROSSTIDE_WEIGHTS_FILE_H

#include "remap.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Reads the weights that ESMF, SCRIP, OASIS or YAC has written, in any netCDF format. Each rank
 * reads and keeps an even share of the links. netCDF is not thread-safe, so no other thread may be
 * in it. *Collective*, over both groups of an intercommunicator.
 * \param first_index the index of the file's point 1, on both grids. It is 0 for layouts of
 *                    structured grids, in Fortran too. */
Xt_weights xt_weights_read(const char *path, Xt_int first_index, MPI_Comm comm);

/** xt_weights_read() from a netCDF-4 group, such as "maps/ocean"; NULL is the root. */
Xt_weights xt_weights_read_group(const char *path, const char *group, Xt_int first_index,
                                 MPI_Comm comm);

#ifdef __cplusplus
}
#endif

#endif
