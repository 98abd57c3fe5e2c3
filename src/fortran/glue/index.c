/* The C side of api/index.api. */
#include "fortran/glue/call.h"

Xt_idxlist f_xt_idxvec_new(Array idxvec, Array num_indices) {
  BINDING;
  const int count = COUNT(idxvec, num_indices);
  const Xt_int *indices = INDICES(idxvec, count);
  return call->failed ? NULL : xt_idxvec_new(indices, count);
}

Xt_idxlist f_xt_idxstripes_new(Array stripes, Array num_stripes) {
  BINDING;
  const int count = COUNT(stripes, num_stripes);
  return xt_idxstripes_new(DATA(stripes, count), count);
}

Xt_idxlist f_xt_idxvec_from_stripes_new(Array stripes, Array num_stripes) {
  BINDING;
  return f_xt_idxstripes_new(stripes, num_stripes);
}

Xt_idxlist f_xt_idxsection_new(Array start, Array num_dimensions, Array global_size,
                               Array local_size, Array local_start) {
  BINDING;
  const int ndims = COUNT(global_size, num_dimensions);
  const Xt_int first = xtf_integer(start);
  if (call->failed) return NULL;
  return xt_idxsection_new(first, ndims, INDICES(global_size, ndims), INTS(local_size, ndims),
                           INDICES(local_start, ndims));
}

Xt_idxlist f_xt_idxfsection_new(Array start, Array global_size, Array local_size,
                                Array local_start) {
  BINDING;
  const int ndims = COUNT(global_size, NULL);
  const Xt_int first = xtf_integer(start);
  const Xt_int *global = INDICES(global_size, ndims), *starts = INDICES(local_start, ndims);
  const int *local = INTS(local_size, ndims);
  Xt_int *c_global = xtf_scratch(call, ndims, sizeof(Xt_int));
  Xt_int *c_starts = xtf_scratch(call, ndims, sizeof(Xt_int));
  int *c_local = xtf_scratch(call, ndims, sizeof(int));
  if (call->failed) return NULL;
  for (int d = 0, c = ndims - 1; d < ndims; d++, c--) {
    c_global[c] = global[d];
    c_local[c] = local[d];
    c_starts[c] = starts[d] > INT64_MIN ? starts[d] - 1 : starts[d];
  }
  return xt_idxsection_new(first, ndims, c_global, c_local, c_starts);
}

Xt_idxlist f_xt_idxlist_collection_new(Array idxlists) {
  BINDING;
  const int count = COUNT(idxlists, NULL);
  return xt_idxlist_collection_new(DATA(idxlists, count), count);
}

Xt_idxlist f_xt_idxmod_new(Xt_idxlist patch, Array modifier, Array num_modifier, Array mstate) {
  BINDING;
  const int count = COUNT(modifier, num_modifier);
  struct Xt_modifier *steps = DATA(modifier, count);
  int *states = INTS_OUT(mstate, xt_idxlist_get_num_indices(patch));
  return call->failed ? NULL : xt_idxmod_new(patch, steps, count, states);
}

Xt_idxlist f_xt_idxlist_get_intersection(Xt_idxlist idxlist_src, Xt_idxlist idxlist_dst,
                                         const Xt_config *config) {
  BINDING;
  return xt_idxlist_get_intersection_custom(idxlist_src, idxlist_dst, CONFIG(config));
}

void f_xt_idxlist_delete(Array idxlist) {
  BINDING;
  DELETE_EACH(Xt_idxlist, idxlist, xt_idxlist_delete);
}

void f_xt_idxlist_get_indices(Xt_idxlist idxlist, Array indices) {
  BINDING;
  xt_idxlist_get_indices(idxlist, INDICES_OUT(indices, xt_idxlist_get_num_indices(idxlist)));
}

void f_xt_idxlist_get_index_stripes(Xt_idxlist idxlist, struct xtf_result *stripes) {
  BINDING;
  struct Xt_stripe *items;
  int count;
  if (!xt_idxlist_get_index_stripes(idxlist, &items, &count)) xtf_give(stripes, items, count);
}

int f_xt_idxlist_get_index_at_position(Xt_idxlist idxlist, int position, Array idx) {
  BINDING;
  return xt_idxlist_get_index_at_position(idxlist, position, INDICES_OUT(idx, 1));
}

int f_xt_idxlist_get_indices_at_positions(Xt_idxlist idxlist, Array positions, Array num_pos,
                                          Array indices, Array undef_idx) {
  BINDING;
  const int count = COUNT(positions, num_pos);
  return xt_idxlist_get_indices_at_positions(idxlist, INTS(positions, count), count,
                                             INDICES_OUT(indices, count), xtf_integer(undef_idx));
}

int f_xt_idxlist_get_position_of_index(Xt_idxlist idxlist, Array idx, int *position) {
  return xt_idxlist_get_position_of_index(idxlist, xtf_integer(idx), position);
}

int f_xt_idxlist_get_position_of_index_off(Xt_idxlist idxlist, Array idx, int *position,
                                           int offset) {
  return xt_idxlist_get_position_of_index_off(idxlist, xtf_integer(idx), position, offset);
}

int f_xt_idxlist_get_positions_of_indices(Xt_idxlist idxlist, Array indices, Array positions,
                                          Array single_match_only) {
  BINDING;
  const int count = COUNT(indices, NULL);
  return xt_idxlist_get_positions_of_indices(idxlist, INDICES(indices, count), count,
                                             INTS_OUT(positions, count), FLAG(single_match_only));
}

int f_xt_idxlist_get_positions_of_indices_off(Xt_idxlist idxlist, Array indices, Array positions,
                                              Array offsets) {
  BINDING;
  const int count = COUNT(indices, NULL);
  int *starts = INTS(offsets, count);
  if (call->failed) return -1;
  return xt_idxlist_get_positions_of_indices_off(idxlist, INDICES(indices, count), count,
                                                 INTS_OUT(positions, count), starts);
}

int f_xt_idxlist_get_pos_exts_of_index_stripes(Xt_idxlist idxlist, Array num_stripes, Array stripes,
                                               int *num_ext, struct xtf_result *pos_ext,
                                               Array single_match_only) {
  BINDING;
  struct Xt_pos_ext *items;
  int found = 0;
  const int count = COUNT(stripes, num_stripes);
  const int unmatched = xt_idxlist_get_pos_exts_of_index_stripes(
      idxlist, count, DATA(stripes, count), &found, &items, FLAG(single_match_only));
  if (unmatched >= 0) xtf_give(pos_ext, items, found);
  if (num_ext) *num_ext = found;
  return unmatched;
}

void f_xt_idxlist_get_bounding_box(Xt_idxlist idxlist, Array global_size, Array global_start_index,
                                   struct Xt_bounds *bounds) {
  BINDING;
  const int ndims = COUNT(global_size, NULL);
  const Xt_int *sizes = INDICES(global_size, ndims), first = xtf_integer(global_start_index);
  if (!call->failed) xt_idxlist_get_bounding_box(idxlist, (unsigned)ndims, sizes, first, bounds);
}

int f_xt_idxlist_get_pack_size(Xt_idxlist idxlist, Handle comm) {
  BINDING;
  const size_t size = xt_idxlist_get_pack_size(idxlist, COMM(comm));
  if (size <= INT_MAX) return (int)size;
  xtf_fail(call, XT_ERR_RANGE, "has a list of %zu bytes, which overflows a default integer", size);
  return -1;
}

void f_xt_idxlist_pack(Xt_idxlist idxlist, Array buffer, int buffer_size, int *position,
                       Handle comm) {
  BINDING;
  xt_idxlist_pack(idxlist, SEQUENCE_OUT(buffer, xtf_elements_in(buffer_size, buffer)), buffer_size,
                  position, COMM(comm));
}

void f_xt_idxlist_unpack(Xt_idxlist *idxlist, Array buffer, int buffer_size, int *position,
                         Handle comm) {
  BINDING;
  *idxlist = xt_idxlist_unpack(SEQUENCE(buffer, xtf_elements_in(buffer_size, buffer)), buffer_size,
                               position, COMM(comm));
}

void f_xt_idxlist_print(Xt_idxlist idxlist, const int *unit) {
  BINDING;
  xt_idxlist_print(idxlist, STREAM(unit));
}
