/** \file
 * The names that only YAXT's clients need. With crosstide.h, this is all that YAXT 0.10.2 declares.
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

/** The value of Xt_exchangers for a name such as `irecv_isend`, or -1 if there is none. */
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
/** Sorts `a` and moves `permutation` along with it. Equal values are ordered by `permutation`. */
void xt_quicksort_int_permutation(int *a, size_t n, int *permutation);
/** xt_quicksort_int_permutation() for indices. */
void xt_quicksort_xt_int_permutation(Xt_int *a, size_t n, int *permutation);
/** The same, after setting `idx` to 0, 1, 2, ... if `reset_index` is non-zero. It may be NULL. */
void xt_quicksort_index(Xt_int *a, int n, int *idx, int reset_index);
/** Sorts by index, and equal indices by position. */
void xt_quicksort_idxpos(idxpos_type *v, size_t n);
/** As xt_quicksort_index(), but equal indices keep their order. */
void xt_mergesort_index(Xt_int *a, int n, int *idx, int reset_index);
/** As xt_quicksort_idxpos(), but equal indices keep their order. */
void xt_mergesort_idxpos(idxpos_type *v, size_t n);

/** Points to xt_quicksort_int(). */
extern void (*xt_sort_int)(int *a, size_t n);
/** Points to xt_quicksort_int_permutation(). */
extern void (*xt_sort_int_permutation)(int *a, size_t n, int *permutation);
/** Points to xt_quicksort_index(). */
extern void (*xt_sort_index)(Xt_int *a, int n, int *idx, int reset_index);
/** Points to xt_quicksort_idxpos(). */
extern void (*xt_sort_idxpos)(idxpos_type *v, size_t n);

/** Fills `a` with `ofs`, `ofs + 1`, and so on. */
void xt_assign_id_map_int(size_t n, int *a, int ofs);

#ifdef __cplusplus
}
#endif

#endif
