/* The C side of netcdf.f90.in. */
#include "fortran/glue/call.h"

Xt_weights f_xt_weights_read(Array path, Array first_index, Handle comm, Array group) {
  BINDING;
  if (!group) return xt_weights_read(STRING(path), xtf_integer(first_index), COMM(comm));
  return xt_weights_read_group(STRING(path), STRING(group), xtf_integer(first_index), COMM(comm));
}
