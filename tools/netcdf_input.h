/* The netCDF files that the tool takes: ParallelIO's decompositions, and remapping weights. */
#ifndef TOOLS_NETCDF_INPUT_H
#define TOOLS_NETCDF_INPUT_H

#include "dump.h"
#include "weights.h"

/* Fills `dump`, or `weights` if the file holds those and that is not NULL. Both start zeroed, and
 * the caller frees them even after a failure. A build without netCDF refuses, and says why. */
bool netcdf_input_read(struct scanner *scanner, struct dump *dump, struct weights *weights);

#endif
