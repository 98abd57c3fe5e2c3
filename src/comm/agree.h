/* What the ranks of a collective call must agree on, in words that an error can show. */
#ifndef XTI_COMM_AGREE_H
#define XTI_COMM_AGREE_H

#include <mpi.h>
#include <stdint.h>

enum { XTI_TERMS_SIZE = 176 }; /* two fit in a cause */

/* Start from zero. The hash also covers what the text leaves out or cuts off. */
struct xti_terms {
  uint64_t hash;
  char text[XTI_TERMS_SIZE];
};

void xti_terms_add(struct xti_terms *terms, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Adds `before`, and the values with `between` between them. */
void xti_terms_add_ints(struct xti_terms *terms, const char *before, const int *values, int count,
                        const char *between);

uint64_t xti_hash_text(uint64_t hash, const char *text);

/* Fails, with both texts, unless this rank's terms are those of another, of `world_rank`. */
int xti_terms_compare(const struct xti_terms *mine, const struct xti_terms *theirs, int world_rank);

/* Collective: gives 0 if no rank has recorded a failure in its current call. Otherwise every rank
 * fails, with its own message or that of the lowest rank that failed. */
int xti_agree(MPI_Comm intracomm);

/* As xti_agree, and fails on all ranks unless all have the same terms. One collective on success.
 */
int xti_agree_on(MPI_Comm intracomm, const struct xti_terms *terms);

#endif
