/** \file
 * Distributions: descriptors that are not yet bound to an array or to ranks. All of these functions
 * are *local*.
 *
 * An encoding has one word a dimension, x first, after an optional element size in bytes:
 * `block,block,*` or `8:cyclic(4),sizes(10,20)`.
 */
#ifndef CROSSTIDE_DISTRIBUTION_H
#define CROSSTIDE_DISTRIBUTION_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Xt_distribution_ *Xt_distribution; /**< How each dimension is dealt to ranks. */

enum { XT_MAX_DIMS = 7 /**< The most dimensions that a distribution may have. */ };

/** How one dimension of N points is dealt to P parts, and its word in an encoding. */
enum Xt_dist_kind {
  XT_DIST_WHOLE,       /**< `*`: not distributed. */
  XT_DIST_BLOCK,       /**< `block`: blocks of N / P rounded up, as in HPF. */
  XT_DIST_BALANCED,    /**< `balanced`: the first N mod P blocks have one point more. */
  XT_DIST_SIZES,       /**< `sizes(4,0,7)`: one block of the given size for each part. */
  XT_DIST_CYCLIC,      /**< `cyclic(4)`: chunks dealt in turn; `cyclic` means `cyclic(1)`. */
  XT_DIST_CYCLIC_BOUND /**< `cyclic(?)`: the chunk is given to xt_decomp_bind_new(). */
};

/** Makes a distribution.
 * \param element_size in bytes, which layouts must then have; 0 leaves it open
 * \param kinds a value of Xt_dist_kind for each dimension
 * \param arguments for each dimension, the chunk of XT_DIST_CYCLIC or the number of blocks of
 *                  XT_DIST_SIZES; NULL if neither occurs
 * \param block_sizes those of all XT_DIST_SIZES dimensions, one dimension after another */
Xt_distribution xt_distribution_new(int ndims, int element_size, const int *kinds,
                                    const int *arguments, const int *block_sizes);

/** Makes a distribution from an encoding, in any letter case and spacing. */
Xt_distribution xt_distribution_parse(const char *encoding);

/** Frees a distribution. NULL is ignored. */
int xt_distribution_delete(Xt_distribution distribution);

/** The number of dimensions. */
int xt_distribution_get_ndims(Xt_distribution distribution);
/** The element size in bytes, or 0 if it is open. */
int xt_distribution_get_element_size(Xt_distribution distribution);
/** The value of Xt_dist_kind of a dimension, counted from 0. */
int xt_distribution_get_kind(Xt_distribution distribution, int dim);
/** The chunk of an XT_DIST_CYCLIC dimension; 0 for any other. */
int xt_distribution_get_chunk(Xt_distribution distribution, int dim);
/** The number of blocks of an XT_DIST_SIZES dimension; 0 for any other. */
int xt_distribution_get_num_blocks(Xt_distribution distribution, int dim);
/** The size of one of those blocks, counted from 0. */
int xt_distribution_get_block_size(Xt_distribution distribution, int dim, int block);

/** The canonical encoding, in lower case and without spaces. It lives as long as the
 * distribution. */
const char *xt_distribution_encode(Xt_distribution distribution);

/** 1 if the encoding describes this distribution, otherwise 0. What the encoding leaves open, the
 * element size or the chunk of `cyclic(?)`, matches any value. */
int xt_distribution_matches(Xt_distribution distribution, const char *encoding);

/** Prints the distribution in words, one line a dimension. */
int xt_distribution_print(Xt_distribution distribution, FILE *stream);

#ifdef __cplusplus
}
#endif

#endif
