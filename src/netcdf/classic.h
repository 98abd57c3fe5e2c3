/* Finds out whether a file in one of the classic netCDF formats has been cut off. The netCDF
 * library does not: it gives zeros for what lies beyond the end. */
#ifndef XTI_NETCDF_CLASSIC_H
#define XTI_NETCDF_CLASSIC_H

#include <stdbool.h>

/* Whether the header describes more than the file holds. False for any other kind of file. */
bool xti_classic_is_cut_off(const char *path);

#endif
