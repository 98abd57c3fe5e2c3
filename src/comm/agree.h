/* The check that all ranks of a collective call passed the same arguments, and that none failed. */
#ifndef XTI_COMM_AGREE_H
#define XTI_COMM_AGREE_H

#include <mpi.h>
#include <stdint.h>

enum { XTI_ARGUMENTS_TEXT = 176 }; /* two such texts fit in one error message */

/* A call's arguments, as a hash to compare and a text to show. Start from zero. The hash also
 * covers what the text leaves out or cuts off. Plain data, so that it can be sent. */
struct xti_arguments {
  uint64_t hash;
  char text[XTI_ARGUMENTS_TEXT];
};

void xti_arguments_add(struct xti_arguments *arguments, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Adds `before`, and the values with `between` between them. */
void xti_arguments_add_ints(struct xti_arguments *arguments, const char *before, const int *values,
                            int count, const char *between);

uint64_t xti_hash_text(uint64_t hash, const char *text);

/* Local: fails, with both texts, unless this rank's arguments equal those of `world_rank`. */
int xti_arguments_compare(const struct xti_arguments *mine, const struct xti_arguments *theirs,
                          int world_rank);

/* An argument that is just a number, and so needs no text to be formatted. The error reads "the
 * ranks differ in their NAME, from LEAST to GREATEST". */
struct xti_named_value {
  const char *name;
  int64_t value;
};
enum { XTI_MAX_NAMED_VALUES = 3 };

/* Collective: gives 0 if no rank has recorded a failure in its current call. Otherwise every rank
 * fails, with its own message or that of the lowest rank that failed. One small reduction. */
int xti_agree(MPI_Comm wire);

/* These two are xti_agree at the same cost, and also fail on all ranks if any two differ. */
int xti_agree_on(MPI_Comm wire, const struct xti_arguments *arguments);
int xti_agree_on_values(MPI_Comm wire, int count, const struct xti_named_value *values);

#endif
