/* The exchanges that gfortran.c calls as well as Fortran. */
#ifndef XTF_EXCHANGE_H
#define XTF_EXCHANGE_H

#include "fortran/glue/call.h"

void f_xt_redist_a_exchange(Xt_redist redist, Array src_data, Array dst_data, Xt_request *request);
void f_xt_redist_exchange(Xt_redist redist, Array src_data, Array dst_data, Xt_request *request,
                          const Xt_op *op, const int *num_levels, const int *level_order,
                          Array src_level_stride, Array dst_level_stride);
void f_xt_redist_accumulate(Xt_redist redist, Array src_data, Array dst_data, Xt_op op,
                            Xt_request *request);
void f_xt_redist_put(Xt_redist redist, Array src_data, Xt_request *request);
void f_xt_redist_get(Xt_redist redist, Array dst_data, Xt_request *request);

#endif
