/** \file
 * Makes the compiler check two kinds of pointer argument more exactly than a prototype can.
 *
 * - An array of indices has 64-bit elements: `int *` for `Xt_int *` is an error, not a warning.
 * - An array of pointers needs no cast: `double *fields[]` may stand for `void **` and for
 *   `const void **`. In C the pointers are to `void`, to an arithmetic type or to rows of one. An
 *   array that holds no pointers is an error.
 *
 * In C, each such function is declared again with a transparent union of the accepted types in
 * place of the pointer. Both declarations name one symbol, so a call costs nothing extra. C++ gets
 * overloads. crosstide.h and yaxt.h include this file; define `XT_NO_ARGUMENT_CHECKS` before them
 * to get the plain prototypes alone.
 */
#ifndef CROSSTIDE_ARGUMENT_CHECKS_H
#define CROSSTIDE_ARGUMENT_CHECKS_H

#include "decomp.h"
#include "exchange.h"
#include "idxlist.h"
#include "mesh.h"
#include "remap.h"
#include "sum.h"
#include "xmap.h"

/** \cond */
#if defined(XT_NO_ARGUMENT_CHECKS)
#elif defined(__cplusplus)
extern "C++" {

/* Any array of pointers that convert to `Void *`. */
template <class Void> struct Xt_pointer_array {
  Void **pointers;
  Xt_pointer_array(Void *const *array) : pointers(const_cast<Void **>(array)) {}
  template <class T>
  Xt_pointer_array(T *const *array)
      : pointers(static_cast<Void **>(const_cast<void *>(static_cast<const void *>(array)))) {
    (void)sizeof(static_cast<Void *>(*array));
  }
};
typedef Xt_pointer_array<const void> Xt_arrays_in;
typedef Xt_pointer_array<void> Xt_arrays_out;

inline int xt_redist_s_exchange(Xt_redist redist, int num_arrays, Xt_arrays_in src,
                                Xt_arrays_out dst) {
  return xt_redist_s_exchange(redist, num_arrays, src.pointers, dst.pointers);
}
inline int xt_redist_a_exchange(Xt_redist redist, int num_arrays, Xt_arrays_in src,
                                Xt_arrays_out dst, Xt_request *request) {
  return xt_redist_a_exchange(redist, num_arrays, src.pointers, dst.pointers, request);
}
inline int xt_redist_accumulate(Xt_redist redist, int num_arrays, Xt_arrays_in src,
                                Xt_arrays_out dst, Xt_op op, Xt_request *request) {
  return xt_redist_accumulate(redist, num_arrays, src.pointers, dst.pointers, op, request);
}
inline int xt_redist_put(Xt_redist redist, int num_arrays, Xt_arrays_in src, Xt_request *request) {
  return xt_redist_put(redist, num_arrays, src.pointers, request);
}
inline int xt_redist_get(Xt_redist redist, int num_arrays, Xt_arrays_out dst, Xt_request *request) {
  return xt_redist_get(redist, num_arrays, dst.pointers, request);
}
}
#elif defined(__GNUC__) && defined(__ELF__)
/* Without this, -pedantic would warn of the union at every call. */
#pragma GCC system_header

/* clang-format off */
#define XT_CHECKED(result, name, ...) result name##_checked(__VA_ARGS__) __asm__(#name)
#ifdef __clang_analyzer__
/* The static analyser does not see that a call writes through a union. */
typedef const Xt_int *Xt_indices_in;
typedef Xt_int *Xt_indices_out;
typedef const void *Xt_arrays_in, *Xt_arrays_out, *Xt_doubles_in;
#else
#define XT_ONE_OF(...) union __attribute__((__transparent_union__)) { __VA_ARGS__ }

/* The first member of each union is the type in the plain prototype. */
#define XT_INDEX_MEMBERS(qualifier)                                                                \
  qualifier Xt_int *xt_plain;                                                                      \
  qualifier Xt_uint *xt_unsigned;                                                                  \
  qualifier long long *xt_long_long;                                                               \
  Xt_int (*xt_rows)[];
typedef XT_ONE_OF(XT_INDEX_MEMBERS(const) const Xt_int (*xt_const_rows)[];) Xt_indices_in;
typedef XT_ONE_OF(XT_INDEX_MEMBERS()) Xt_indices_out;

#define XT_EACH_ARITHMETIC_TYPE(X)                                                                 \
  X(_Bool, b) X(char, c) X(signed char, sc) X(unsigned char, uc) X(short, s)                       \
  X(unsigned short, us) X(int, i) X(unsigned, ui) X(long, l) X(unsigned long, ul)                  \
  X(long long, ll) X(unsigned long long, ull) X(float, f) X(double, d) X(long double, ld)          \
  X(float _Complex, fc) X(double _Complex, dc) X(long double _Complex, ldc)
#define XT_POINTERS_TO(type, name)                                                                 \
  type *const *xt_##name;                                                                          \
  type (*const *xt_rows_##name)[];
#define XT_POINTERS_TO_CONST(type, name) XT_POINTERS_TO(const type, const_##name)
#define XT_ARRAYS_OUT_MEMBERS void *const *xt_void; XT_EACH_ARITHMETIC_TYPE(XT_POINTERS_TO)
typedef XT_ONE_OF(void **xt_plain; XT_ARRAYS_OUT_MEMBERS) Xt_arrays_out;
typedef XT_ONE_OF(const void **xt_plain; const void *const *xt_const_void; XT_ARRAYS_OUT_MEMBERS
                  XT_EACH_ARITHMETIC_TYPE(XT_POINTERS_TO_CONST)) Xt_arrays_in;
typedef XT_ONE_OF(const double *const *xt_plain; double *const *xt_writable;) Xt_doubles_in;
#endif
/* clang-format on */

XT_CHECKED(Xt_idxlist, xt_idxvec_new, Xt_indices_in, int);
#define xt_idxvec_new xt_idxvec_new_checked
XT_CHECKED(Xt_idxlist, xt_idxsection_new, Xt_int, int, Xt_indices_in, const int *, Xt_indices_in);
#define xt_idxsection_new xt_idxsection_new_checked
XT_CHECKED(int, xt_idxlist_get_indices, Xt_idxlist, Xt_indices_out);
#define xt_idxlist_get_indices xt_idxlist_get_indices_checked
XT_CHECKED(int, xt_convert_indices_to_stripes, Xt_indices_in, int, struct Xt_stripe **, int *);
#define xt_convert_indices_to_stripes xt_convert_indices_to_stripes_checked
XT_CHECKED(int, xt_idxlist_get_index_at_position, Xt_idxlist, int, Xt_indices_out);
#define xt_idxlist_get_index_at_position xt_idxlist_get_index_at_position_checked
XT_CHECKED(int, xt_idxlist_get_indices_at_positions, Xt_idxlist, const int *, int, Xt_indices_out,
           Xt_int);
#define xt_idxlist_get_indices_at_positions xt_idxlist_get_indices_at_positions_checked
XT_CHECKED(int, xt_idxlist_get_positions_of_indices, Xt_idxlist, Xt_indices_in, int, int *, int);
#define xt_idxlist_get_positions_of_indices xt_idxlist_get_positions_of_indices_checked
XT_CHECKED(int, xt_idxlist_get_positions_of_indices_off, Xt_idxlist, Xt_indices_in, int, int *,
           int *);
#define xt_idxlist_get_positions_of_indices_off xt_idxlist_get_positions_of_indices_off_checked
XT_CHECKED(int, xt_idxlist_get_bounding_box, Xt_idxlist, unsigned, Xt_indices_in, Xt_int,
           struct Xt_bounds *);
#define xt_idxlist_get_bounding_box xt_idxlist_get_bounding_box_checked

XT_CHECKED(int, xt_xmap_find_owners, Xt_idxlist, int, Xt_indices_in, int *, int *, MPI_Comm);
#define xt_xmap_find_owners xt_xmap_find_owners_checked

XT_CHECKED(Xt_weights, xt_weights_new, int64_t, Xt_indices_in, Xt_indices_in, const double *);
#define xt_weights_new xt_weights_new_checked

XT_CHECKED(Xt_decomp, xt_decomp_new, int, Xt_indices_in, const char *, const int *, MPI_Comm);
#define xt_decomp_new xt_decomp_new_checked
XT_CHECKED(Xt_decomp, xt_decomp_bind_new, Xt_distribution, Xt_indices_in, const int *, const int *,
           MPI_Comm);
#define xt_decomp_bind_new xt_decomp_bind_new_checked
XT_CHECKED(Xt_decomp, xt_decomp_blocks_new, int, Xt_indices_in, const int *, const int *, MPI_Comm);
#define xt_decomp_blocks_new xt_decomp_blocks_new_checked
XT_CHECKED(Xt_decomp, xt_decomp_boxes_new, int, Xt_indices_in, int, Xt_indices_in, const int *,
           MPI_Comm);
#define xt_decomp_boxes_new xt_decomp_boxes_new_checked
XT_CHECKED(int, xt_decomp_deal_blocks, int, Xt_indices_in, const int *, const int *, int, int *);
#define xt_decomp_deal_blocks xt_decomp_deal_blocks_checked
XT_CHECKED(int, xt_decomp_get_sizes, Xt_decomp, Xt_indices_out);
#define xt_decomp_get_sizes xt_decomp_get_sizes_checked
XT_CHECKED(int, xt_decomp_get_local_extents, Xt_decomp, int, Xt_indices_out, int *);
#define xt_decomp_get_local_extents xt_decomp_get_local_extents_checked
XT_CHECKED(int, xt_decomp_get_owner, Xt_decomp, Xt_indices_in);
#define xt_decomp_get_owner xt_decomp_get_owner_checked
XT_CHECKED(int, xt_decomp_global_to_local, Xt_decomp, Xt_indices_in, int *, int *);
#define xt_decomp_global_to_local xt_decomp_global_to_local_checked
XT_CHECKED(int, xt_decomp_local_to_global, Xt_decomp, int, const int *, Xt_indices_out);
#define xt_decomp_local_to_global xt_decomp_local_to_global_checked

XT_CHECKED(Xt_mesh, xt_mesh_new, int, Xt_indices_in, const int *, Xt_indices_in, int, MPI_Datatype,
           MPI_Comm);
#define xt_mesh_new xt_mesh_new_checked
XT_CHECKED(Xt_mesh, xt_mesh_padded_new, int, Xt_indices_in, const int *, Xt_indices_in, Xt_int, int,
           MPI_Datatype, MPI_Comm);
#define xt_mesh_padded_new xt_mesh_padded_new_checked
XT_CHECKED(Xt_mesh, xt_mesh_layers_new, int, Xt_indices_in, const int *, MPI_Datatype, MPI_Comm);
#define xt_mesh_layers_new xt_mesh_layers_new_checked
XT_CHECKED(int, xt_mesh_get_halo_cells, Xt_mesh, int, Xt_indices_out);
#define xt_mesh_get_halo_cells xt_mesh_get_halo_cells_checked
XT_CHECKED(int, xt_mesh_get_positions, Xt_mesh, int, Xt_indices_in, int *);
#define xt_mesh_get_positions xt_mesh_get_positions_checked

XT_CHECKED(int, xt_redist_s_exchange, Xt_redist, int, Xt_arrays_in, Xt_arrays_out);
#define xt_redist_s_exchange xt_redist_s_exchange_checked
XT_CHECKED(int, xt_redist_a_exchange, Xt_redist, int, Xt_arrays_in, Xt_arrays_out, Xt_request *);
#define xt_redist_a_exchange xt_redist_a_exchange_checked
XT_CHECKED(int, xt_redist_accumulate, Xt_redist, int, Xt_arrays_in, Xt_arrays_out, Xt_op,
           Xt_request *);
#define xt_redist_accumulate xt_redist_accumulate_checked
XT_CHECKED(int, xt_redist_put, Xt_redist, int, Xt_arrays_in, Xt_request *);
#define xt_redist_put xt_redist_put_checked
XT_CHECKED(int, xt_redist_get, Xt_redist, int, Xt_arrays_out, Xt_request *);
#define xt_redist_get xt_redist_get_checked

XT_CHECKED(int, xt_sum_exact_fields, int, Xt_doubles_in, const size_t *, double *, MPI_Comm);
#define xt_sum_exact_fields xt_sum_exact_fields_checked

#endif
/** \endcond */

#endif
