/* The C side of legacy.f90. */
#include "fortran/glue/call.h"

void f_xt_mpi_comm_mark_exclusive(Handle comm) { xt_mpi_comm_mark_exclusive(COMM(comm)); }

void f_xt_slice_c_loc(Array slice, void **address) { *address = slice->base_addr; }

int f_xt_exchanger_id_by_name(Array name) {
  BINDING;
  return xt_exchanger_id_by_name(STRING(name));
}

void f_xt_sort_int(Array a, Array n) {
  BINDING;
  const int count = COUNT(a, n);
  xt_sort_int(DATA_OUT(a, count), (size_t)count);
}

void f_xt_sort_idxpos(Array a, Array n) {
  BINDING;
  const int count = COUNT(a, n);
  xt_sort_idxpos(DATA_OUT(a, count), (size_t)count);
}

void f_xt_sort_index_n(Array a, Array n, Array positions, Array reset_positions) {
  BINDING_FOR("xt_sort_index");
  const int count = COUNT(a, n), reset = FLAG(reset_positions);
  int *moved = DATA_OUT(positions, count);
  if (!call->failed) xt_sort_index(INDICES_OUT(a, count), count, moved, reset);
}

void f_xt_sort_index(Array a, Array positions, Array reset_positions) {
  f_xt_sort_index_n(a, NULL, positions, reset_positions);
}

void f_xt_sort_permutation_n(Array a, Array n, Array permutation) {
  BINDING_FOR("xt_sort_permutation");
  const int count = COUNT(a, n);
  xt_sort_int_permutation(DATA_OUT(a, count), (size_t)count, DATA_OUT(permutation, count));
}

void f_xt_sort_permutation(Array a, Array permutation) {
  f_xt_sort_permutation_n(a, NULL, permutation);
}
