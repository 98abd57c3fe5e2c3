/** \file
 * Running a redist.
 *
 * Exchanges are called *with peers*, in the same order on any one redist; blocking and
 * asynchronous calls may meet. Once an asynchronous call has returned, its peers can finish without
 * this rank entering the library again. Its arrays stay in use until the request is complete.
 *
 * Bytes outside the map are never written. An array that this rank does not use may be NULL. Source
 * and destination may overlap: the result is as if all reads came before all writes.
 */
#ifndef CROSSTIDE_EXCHANGE_H
#define CROSSTIDE_EXCHANGE_H

#include "core.h"
#include "op.h"

#ifdef __cplusplus
extern "C" {
#endif

#define XT_REQUEST_NULL ((Xt_request)NULL) /**< No request, or one that is complete. */

/** Moves `num_arrays` arrays, which is 1 except for a collection, and waits for the result. */
int xt_redist_s_exchange(Xt_redist redist, int num_arrays, const void **src_data, void **dst_data);
/** xt_redist_s_exchange() for one array. */
int xt_redist_s_exchange1(Xt_redist redist, const void *src_data, void *dst_data);

/** Starts xt_redist_s_exchange() and returns without waiting. A redist may have many live
 * requests, finished in any order. If the call is refused, `*request` is XT_REQUEST_NULL. Any later
 * failure is reported when the request completes. */
int xt_redist_a_exchange(Xt_redist redist, int num_arrays, const void **src_data, void **dst_data,
                         Xt_request *request);
/** xt_redist_a_exchange() for one array. */
int xt_redist_a_exchange1(Xt_redist redist, const void *src_data, void *dst_data,
                          Xt_request *request);

/** Combines the values into the destination with `op`, instead of overwriting it. Contributions to
 * one place are applied by ascending rank of the sender, and in an order fixed by the redist within
 * one sender, so results are bitwise the same in every run and under every transport.
 * \param request receives the request; NULL makes the call blocking */
int xt_redist_accumulate(Xt_redist redist, int num_arrays, const void **src_data, void **dst_data,
                         Xt_op op, Xt_request *request);

/** The sending half of an exchange. Its n-th call meets each destination's n-th receiving call,
 * which is xt_redist_get() or a whole exchange. A rank that sends to itself puts before it waits
 * for the get. Neither a put nor its request ever waits for that call: the data is copied if need
 * be.
 * \param request receives the request; NULL makes the call blocking */
int xt_redist_put(Xt_redist redist, int num_arrays, const void **src_data, Xt_request *request);
/** The receiving half of an exchange; see xt_redist_put(). */
int xt_redist_get(Xt_redist redist, int num_arrays, void **dst_data, Xt_request *request);

/** Where the levels of a point lie. */
enum Xt_level_order {
  XT_LEVELS_SLOWEST, /**< Each level is a whole array of points: `a[level][point]` in C. */
  /** Each element becomes a column of levels: `a[point][level]` in C. In a redist made from message
   * datatypes, an element is one value of a predefined type. */
  XT_LEVELS_FASTEST
};

/** Which halves of an exchange a call runs. */
enum Xt_halves { XT_PUT_AND_GET, XT_PUT_ONLY, XT_GET_ONLY };

enum { XT_SHAPE_MAX_DIMS = 15 /**< As many as a Fortran array may have. */ };

/** The type of an array's elements. */
enum Xt_value_type {
  XT_TYPE_UNKNOWN, /**< Neither the type nor the extents are checked. */
  XT_TYPE_INTEGER, /**< An integer of any size. */
  XT_TYPE_REAL,    /**< A floating-point number. */
  XT_TYPE_COMPLEX, /**< A pair of those. */
  XT_TYPE_LOGICAL, /**< A Fortran logical, or a C bool. */
  XT_TYPE_OTHER    /**< A structure or a string, of which only the size is checked. */
};

/** The size, strides and type of an array, where the caller knows them. The redist sees the array's
 * elements as if they were contiguous, first dimension fastest. */
struct Xt_shape {
  int64_t size;         /**< Bytes in all elements; -1 if contiguous with an unknown last extent. */
  int64_t element_size; /**< Bytes in one element; unused if `ndims` is 0. */
  int ndims;            /**< 0 for a contiguous array, where nothing below is read. */
  struct {
    int64_t extent; /**< Elements along this dimension. */
    int64_t stride; /**< Bytes from one of them to the next. */
  } dims[XT_SHAPE_MAX_DIMS];
  /** A value of Xt_value_type. If it is known, the array is refused where its type contradicts the
   * redist's element, or its extents the layout that the redist was made from. */
  int type;
};

/** Everything that can be chosen for one call. Members left zero give a plain exchange. The two
 * ends agree on the fields, the levels and their order; the rest is each rank's own choice. */
struct Xt_exchange {
  int num_arrays;           /**< The redist's number of arrays, times `num_fields`. */
  const void **src_data;    /**< The first element of each source array. */
  void **dst_data;          /**< The first element of each destination array. */
  int num_fields;           /**< How many sets of arrays follow one another; 0 means 1. */
  int num_levels;           /**< How many levels each array has; 0 means 1. */
  int level_order;          /**< A value of Xt_level_order. */
  int halves;               /**< A value of Xt_halves. */
  int64_t src_level_stride; /**< Bytes from one source level to the next, if they are slowest. */
  int64_t dst_level_stride; /**< The same for the destination. */
  Xt_op op;                 /**< Accumulates, as xt_redist_accumulate(); NULL overwrites. */
  /** One for each source array, or NULL. An array that is too small is refused, unless it is
   * contiguous and the redist was made from byte displacements. */
  const struct Xt_shape *src_shapes;
  const struct Xt_shape *dst_shapes; /**< The same for the destination arrays. */
};

/** The general exchange. What it derives for a choice of fields, levels and shapes is cached in
 * the redist, and needs no communication.
 * \param request receives the request; NULL makes the call blocking */
int xt_redist_exchange(Xt_redist redist, const struct Xt_exchange *exchange, Xt_request *request);

/** Completes a request, frees it and sets it to XT_REQUEST_NULL, which is itself accepted. It waits
 * at most until the peers have started the same exchange. */
int xt_request_wait(Xt_request *request);

/** xt_request_wait() for each of `count` requests. All are completed, even if some fail; the status
 * is that of the first failure. */
int xt_request_wait_all(int count, Xt_request *requests);

/** Does what it can without waiting. If the request is then complete, acts as xt_request_wait()
 * and sets `*flag` to 1; otherwise sets it to 0. *Local.* */
int xt_request_test(Xt_request *request, int *flag);

#ifdef __cplusplus
}
#endif

#endif
