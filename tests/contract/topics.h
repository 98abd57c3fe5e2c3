/* The parts of test_contract. Each hands its tests to add_tests. */
#ifndef TESTS_CONTRACT_TOPICS_H
#define TESTS_CONTRACT_TOPICS_H

#include <stdlib.h>
#include <string.h>

#include "ring.h"

void add_tests(const TTest *const *tests);

void add_constructor_mistakes(void);
void add_call_mistakes(void);
void add_waiting(void);
void add_lifetimes(void);
void add_arrays(void);
void add_datatypes(void);

/* Makes MPI_Wtime run fast, for constructors that give a silent peer some seconds. */
extern bool clock_hurries;

extern int64_t num_mpi_tests; /* calls of MPI_Test so far */

/* While this is not 0, MPI's sends and receives find the array at `device_array`, which the host
 * cannot touch, that many bytes further on. */
extern intptr_t device_shift;
extern char *device_array;

/* Runs its body with `wrong` true on all ranks, and then on rank 1 alone. */
#define FOR_CULPRITS for (int alone = 0, wrong = 1; alone < 2; alone++, wrong = test_rank == 1)

#endif
