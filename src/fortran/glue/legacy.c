/* The C side of api/legacy.api. */
#include "fortran/glue/call.h"

void f_xt_mpi_comm_mark_exclusive(Handle comm) { xt_mpi_comm_mark_exclusive(COMM(comm)); }

void xtf_abort(Handle comm) { MPI_Abort(COMM(comm), 1); }

void xtf_pack(const Xt_idxlist *idxlist, void *buffer, const int *size, int *position,
              Handle comm) {
  xt_idxlist_pack(*idxlist, buffer, *size, position, COMM(comm));
}

void xtf_unpack(Xt_idxlist *idxlist, void *buffer, const int *size, int *position, Handle comm) {
  *idxlist = xt_idxlist_unpack(buffer, *size, position, COMM(comm));
}

Xt_idxlist f_xt_idxlist_sorted_copy(Xt_idxlist idxlist, const Xt_config *config) {
  BINDING;
  return xt_idxlist_sorted_copy_custom(idxlist, CONFIG(config));
}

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

void f_xt_sort_index(Array a, Array n, Array positions, Array reset_positions) {
  BINDING;
  const int count = COUNT(a, n), reset = FLAG(reset_positions);
  int *moved = DATA_OUT(positions, count);
  if (!call->failed) xt_sort_index(INDICES_OUT(a, count), count, moved, reset);
}

void f_xt_sort_permutation(Array a, Array n, Array permutation) {
  BINDING;
  const int count = COUNT(a, n);
  xt_sort_int_permutation(DATA_OUT(a, count), (size_t)count, DATA_OUT(permutation, count));
}

void f_xt_assign_id_map(Array n, Array a, const int *ofs) {
  BINDING;
  const int count = COUNT(a, n);
  int *numbers = DATA_OUT(a, count);
  if (!call->failed) xt_assign_id_map_int((size_t)count, numbers, ofs ? *ofs : 0);
}
