/** \file
 * The names that only YAXT's clients need. With crosstide.h, this is YAXT 0.11's interface.
 * Everything here is *local*.
 */
#ifndef YAXT_H
#define YAXT_H

#include <crosstide.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

/** YAXT's ways to exchange. Each stands for a value of Xt_transport. */
enum Xt_exchangers {
  xt_exchanger_irecv_send,            /**< XT_TRANSPORT_DATATYPE. */
  xt_exchanger_irecv_isend,           /**< XT_TRANSPORT_DATATYPE. */
  xt_exchanger_irecv_isend_packed,    /**< XT_TRANSPORT_AUTO. */
  xt_exchanger_mix_isend_irecv,       /**< XT_TRANSPORT_AUTO; the default. */
  xt_exchanger_neigh_alltoall,        /**< XT_TRANSPORT_DATATYPE. */
  xt_exchanger_irecv_isend_ddt_packed /**< XT_TRANSPORT_AUTO. */
};

/** The value of Xt_exchangers for a name such as `irecv_isend`, or -1 if there is none. The default
 * is both `mix_irecv_isend` and `mix_isend_irecv`. */
int xt_exchanger_id_by_name(const char *name);

/** Sets a value of Xt_exchangers, and with it the transport, unless `CROSSTIDE_TRANSPORT` or
 * xt_config_set_transport() has chosen that. The default is named by
 * `XT_CONFIG_DEFAULT_EXCHANGE_METHOD`. */
int xt_config_set_exchange_method(Xt_config config, int method);
/** The value of Xt_exchangers that was set. */
int xt_config_get_exchange_method(Xt_config config);

/** Stores a size above 3, and ignores any other. It has no effect, since structure is found in
 * lists of every length. The default comes from `XT_CONFIG_DEFAULT_IDXVEC_AUTOCONVERT_SIZE`. */
int xt_config_set_idxvec_autoconvert_size(Xt_config config, int cnvsize);
/** The size that was stored. */
int xt_config_get_idxvec_autoconvert_size(Xt_config config);

/** YAXT's choices of a sort. */
enum Xt_sort_algorithm {
  XT_QUICKSORT, /**< The default. */
  XT_MERGESORT  /**< The other. */
};

/** Stores a value of Xt_sort_algorithm. It has no effect. */
int xt_config_set_sort_algorithm_by_id(Xt_config config, int algo);
/** The value that was stored. */
int xt_config_get_sort_algorithm_id(Xt_config config);

/** Stores whether to save memory; the default is 0. It has no effect. */
int xt_config_set_mem_saving(Xt_config config, int memconserve);
/** 1 if a value other than 0 was stored, and otherwise 0. */
int xt_config_get_mem_saving(Xt_config config);

/** Stores 0 (never), 1 (always) or 2 (automatic, the default). It has no effect. */
int xt_config_set_xmap_stripe_align(Xt_config config, int use_stripe_align);
/** The value that was stored. */
int xt_config_get_xmap_stripe_align(Xt_config config);

/** A bucket generator tells YAXT's directory how to split the indices among the ranks. That never
 * changes the map, and Crosstide finds its own split, so it never calls a generator's functions. */
typedef struct Xt_xmdd_bucket_gen_ *Xt_xmdd_bucket_gen;

/** The lists that a generator is asked about. */
enum Xt_dist_dir_bucket_gen_types {
  Xt_dist_dir_bucket_gen_type_send = 1,    /**< The sources. */
  Xt_dist_dir_bucket_gen_type_recv = 2,    /**< The destinations. */
  Xt_dist_dir_bucket_gen_type_sendrecv = 3 /**< Both. */
};

/** The communicators and tags that a generator may use. */
struct Xt_xmdd_bucket_gen_comms {
  MPI_Comm intra_comm, inter_comm;
  int tag_offset_intra, tag_offset_inter;
};

/** A generator's function that starts it. */
typedef int (*Xt_xmdd_bucket_gen_init_state)(void *gen_state, Xt_idxlist src_idxlist,
                                             Xt_idxlist dst_idxlist, Xt_config config,
                                             const struct Xt_xmdd_bucket_gen_comms *comms,
                                             void *init_params);
/** A generator's function that ends it. */
typedef void (*Xt_xmdd_bucket_gen_destroy_state)(void *gen_state);
/** A generator's function that bounds the number of buckets. */
typedef int (*Xt_xmdd_bucket_gen_get_intersect_max_num)(void *gen_state, int type);
/** A generator's function that yields one bucket. */
typedef struct Xt_com_list (*Xt_xmdd_bucket_gen_next)(void *gen_state, int type);
/** Frees a copy of a generator's parameters. */
typedef void (*Xt_xmdd_bucket_gen_iparm_destroy)(void *init_params, size_t init_params_size);
/** Copies a generator's parameters. */
typedef void (*Xt_xmdd_bucket_gen_iparm_copy)(void *dest_init_params, const void *src_init_params,
                                              size_t init_params_size);

/** Makes a generator with no functions. */
Xt_xmdd_bucket_gen xt_xmdd_bucket_gen_new(void);
/** Frees a generator, but not its parameters. It ignores NULL and the default generator. */
int xt_xmdd_bucket_gen_delete(Xt_xmdd_bucket_gen gen);
/** Stores `init` and `init_params`, and accepts the rest. */
int xt_xmdd_bucket_gen_define_interface(
    Xt_xmdd_bucket_gen gen, Xt_xmdd_bucket_gen_init_state init,
    Xt_xmdd_bucket_gen_destroy_state destroy,
    Xt_xmdd_bucket_gen_get_intersect_max_num get_intersect_max_num, Xt_xmdd_bucket_gen_next next,
    size_t gen_state_size, void *init_params);
/** Replaces `init`. */
int xt_xmdd_bucket_gen_set_init(Xt_xmdd_bucket_gen gen, Xt_xmdd_bucket_gen_init_state init);
/** The `init` that was stored, or NULL. */
Xt_xmdd_bucket_gen_init_state xt_xmdd_bucket_gen_get_init(Xt_xmdd_bucket_gen gen);
/** Replaces `init_params`. */
int xt_xmdd_bucket_gen_set_init_params(Xt_xmdd_bucket_gen gen, void *init_params);
/** The `init_params` that were stored, or NULL. */
void *xt_xmdd_bucket_gen_get_init_params(Xt_xmdd_bucket_gen gen);
/** Has no effect, since the parameters are never copied. */
int xt_xmdd_bucket_gen_set_extended_init_params(Xt_xmdd_bucket_gen gen, size_t iparm_size,
                                                Xt_xmdd_bucket_gen_iparm_destroy destroy,
                                                Xt_xmdd_bucket_gen_iparm_copy cpy);

/** Stores a generator, which the caller still owns. NULL stands for the default one. */
int xt_config_set_xmdd_bucket_gen(Xt_config config, Xt_xmdd_bucket_gen bucket_gen_iface);
/** The generator that was stored, or the default one. */
Xt_xmdd_bucket_gen xt_config_get_xmdd_bucket_gen(Xt_config config);

/** How a list is ordered: 1 if it never falls, -1 if it never rises, 3 if it does neither, 2 if it
 * is empty, and otherwise 0, as on failure. */
int xt_idxlist_get_sorting(Xt_idxlist idxlist);

/** Makes a list of the same indices, ascending. */
Xt_idxlist xt_idxlist_sorted_copy(Xt_idxlist idxlist);
/** xt_idxlist_sorted_copy() with a config. */
Xt_idxlist xt_idxlist_sorted_copy_custom(Xt_idxlist idxlist, Xt_config config);

/** The number of stripes that xt_idxlist_get_index_stripes() gives. It costs as much. */
int xt_idxlist_get_num_index_stripes(Xt_idxlist idxlist);

/** Whether a list is stored as an array, is longer than the config's autoconvert size, and would
 * take less memory as stripes. */
int xt_idxlist_is_stripe_conversion_profitable(Xt_idxlist idxlist, Xt_config config);

/** Makes an MPI call, and reports its failure through the error handler. */
#define xt_mpi_call(call, comm)                                                                    \
  do {                                                                                             \
    const int xt_mpi_result = (call);                                                              \
    if (xt_mpi_result != MPI_SUCCESS) xt_mpi_error(xt_mpi_result, comm);                           \
  } while (0)

/** Reports the result of an MPI call through the error handler, unless it is MPI_SUCCESS. */
int xt_mpi_error(int error_code, MPI_Comm comm);

/** Has no effect: all objects on a communicator share one private duplicate anyway. */
int xt_mpi_comm_mark_exclusive(MPI_Comm comm);

/** A committed datatype, which the caller frees, of one element at each displacement, counted in
 * elements. It is MPI_DATATYPE_NULL if there are no elements. */
MPI_Datatype xt_mpi_generate_datatype(const int *displacements, int count, MPI_Datatype old_type,
                                      MPI_Comm comm);
/** As xt_mpi_generate_datatype(), with a block of elements at each displacement. */
MPI_Datatype xt_mpi_generate_datatype_block(const int *displacements, const int *blocklengths,
                                            int count, MPI_Datatype old_type, MPI_Comm comm);
/** As xt_mpi_generate_datatype(), with the displacements given as extents. */
MPI_Datatype xt_mpi_generate_datatype_stripe(const struct Xt_offset_ext *v, int count,
                                             MPI_Datatype old_type, MPI_Comm comm);
/** As xt_mpi_generate_datatype_stripe(), with displacements and strides in bytes. */
MPI_Datatype xt_mpi_generate_datatype_astripe(const struct Xt_aoffset_ext *v, int count,
                                              MPI_Datatype old_type, MPI_Comm comm);

/** Makes a request that takes over `n` MPI requests, and is complete when all of them are. */
Xt_request xt_request_msgs_new(int n, const MPI_Request *requests, MPI_Comm comm);
/** xt_request_msgs_new() with a config. */
Xt_request xt_request_msgs_custom_new(int n, const MPI_Request *requests, MPI_Comm comm,
                                      Xt_config config);

/** Starts the MPI requests of xt_request_msgs_ebuf_new(); `ebuf` is the extra buffer. */
typedef void (*Xt_fill_ebuf_requests)(Xt_request request, MPI_Request *requests, void *ebuf,
                                      void *data, MPI_Comm comm);
/** Runs once those are complete, before the extra buffer is freed. */
typedef void (*Xt_request_msgs_ebuf_finalizer)(Xt_request request, void *ebuf);

/** Makes a request with room for MPI requests and an extra buffer, and has `init` fill them.
 * `finalize` may be NULL. */
Xt_request xt_request_msgs_ebuf_new(int n_requests, size_t extra_buf_size,
                                    Xt_fill_ebuf_requests init, void *data,
                                    Xt_request_msgs_ebuf_finalizer finalize, MPI_Comm comm);
/** xt_request_msgs_ebuf_new() with a config. */
Xt_request xt_request_msgs_ebuf_custom_new(int n_requests, size_t extra_buf_size,
                                           Xt_fill_ebuf_requests init, void *data,
                                           Xt_request_msgs_ebuf_finalizer finalize, MPI_Comm comm,
                                           Xt_config config);

/** As xt_request_msgs_new(). On completion it unpacks one `datatypes[i]` from each `packed_data[i]`
 * to `unpacked_data`, and then calls free() on those buffers and on each of `tmp_buffers`. */
Xt_request xt_request_msgs_packed_new(int n_requests, const MPI_Request *requests, MPI_Comm comm,
                                      int n_packed, int n_tmp_buffers,
                                      const MPI_Datatype *datatypes, void **packed_data,
                                      void **tmp_buffers, void *unpacked_data);

/** An index and its position. */
typedef struct idxpos_struct {
  Xt_int idx;
  int pos;
} idxpos_type;

/** Sorts ascending. Like the sorts below, it takes linear time. */
void xt_quicksort_int(int *a, size_t n);
/** xt_quicksort_int() for indices. */
void xt_quicksort_xt_int(Xt_int *a, size_t n);
/** Sorts `a` and moves `permutation` along with it. Equal values are ordered by `permutation`. */
void xt_quicksort_int_permutation(int *a, size_t n, int *permutation);
/** xt_quicksort_int_permutation() for indices. */
void xt_quicksort_xt_int_permutation(Xt_int *a, size_t n, int *permutation);
/** The same, after setting `idx` to 0, 1, 2, ... if `reset_index` is non-zero. It may be NULL. */
void xt_quicksort_index(Xt_int *a, int n, int *idx, int reset_index);
/** Sorts by index, and equal indices by position. */
void xt_quicksort_idxpos(idxpos_type *v, size_t n);
/** The same as xt_quicksort_int(). */
void xt_mergesort_int(int *a, size_t n);
/** The same as xt_quicksort_xt_int(). */
void xt_mergesort_xt_int(Xt_int *a, size_t n);
/** The same as xt_quicksort_int_permutation(). */
void xt_mergesort_int_permutation(int *a, size_t n, int *permutation);
/** The same as xt_quicksort_xt_int_permutation(). */
void xt_mergesort_xt_int_permutation(Xt_int *a, size_t n, int *permutation);
/** As xt_quicksort_index(), but equal indices keep their order. */
void xt_mergesort_index(Xt_int *a, int n, int *idx, int reset_index);
/** As xt_quicksort_idxpos(), but equal indices keep their order. */
void xt_mergesort_idxpos(idxpos_type *v, size_t n);

/** Points to xt_quicksort_int(). */
extern void (*xt_sort_int)(int *a, size_t n);
/** Points to xt_quicksort_int_permutation(). */
extern void (*xt_sort_int_permutation)(int *a, size_t n, int *permutation);
/** Points to xt_quicksort_xt_int(). */
extern void (*xt_sort_xt_int)(Xt_int *a, size_t n);
/** Points to xt_quicksort_xt_int_permutation(). */
extern void (*xt_sort_xt_int_permutation)(Xt_int *a, size_t n, int *permutation);
/** Points to xt_quicksort_index(). */
extern void (*xt_sort_index)(Xt_int *a, int n, int *idx, int reset_index);
/** Points to xt_quicksort_idxpos(). */
extern void (*xt_sort_idxpos)(idxpos_type *v, size_t n);

/** Fills `a` with `ofs`, `ofs + 1`, and so on. */
void xt_assign_id_map_int(size_t n, int *a, int ofs);

#ifdef __cplusplus
}
#endif

/** \cond */
/* See crosstide/argument_checks.h. */
#ifdef XT_CHECKED
#pragma GCC system_header
XT_CHECKED(void, xt_quicksort_xt_int, Xt_indices_out, size_t);
#define xt_quicksort_xt_int xt_quicksort_xt_int_checked
XT_CHECKED(void, xt_mergesort_xt_int, Xt_indices_out, size_t);
#define xt_mergesort_xt_int xt_mergesort_xt_int_checked
XT_CHECKED(void, xt_quicksort_xt_int_permutation, Xt_indices_out, size_t, int *);
#define xt_quicksort_xt_int_permutation xt_quicksort_xt_int_permutation_checked
XT_CHECKED(void, xt_mergesort_xt_int_permutation, Xt_indices_out, size_t, int *);
#define xt_mergesort_xt_int_permutation xt_mergesort_xt_int_permutation_checked
XT_CHECKED(void, xt_quicksort_index, Xt_indices_out, int, int *, int);
#define xt_quicksort_index xt_quicksort_index_checked
XT_CHECKED(void, xt_mergesort_index, Xt_indices_out, int, int *, int);
#define xt_mergesort_index xt_mergesort_index_checked

/* A call through a pointer is checked by a direct call that is never made. */
#define xt_sort_xt_int(...) (0 ? xt_quicksort_xt_int(__VA_ARGS__) : xt_sort_xt_int(__VA_ARGS__))
#define xt_sort_xt_int_permutation(...)                                                            \
  (0 ? xt_quicksort_xt_int_permutation(__VA_ARGS__) : xt_sort_xt_int_permutation(__VA_ARGS__))
#define xt_sort_index(...) (0 ? xt_quicksort_index(__VA_ARGS__) : xt_sort_index(__VA_ARGS__))
#endif
/** \endcond */

#endif
