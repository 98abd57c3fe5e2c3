/* Included before each source of the library when it is compiled for SimGrid, which runs all ranks
 * on one thread, each with its own copy of the program. stand_ins.c has the functions. */
#ifndef BENCH_SIMULATED_STAND_INS_H
#define BENCH_SIMULATED_STAND_INS_H

#include <mpi.h>
#include <sched.h>

int simulated_isend(const void *data, int count, MPI_Datatype datatype, int rank, int tag,
                    MPI_Comm comm, MPI_Request *request);
int simulated_test(MPI_Request *request, int *done, MPI_Status *status);
int simulated_iprobe(int source, int tag, MPI_Comm comm, int *found, MPI_Status *status);
int simulated_iallreduce(const void *from, void *to, int count, MPI_Datatype datatype, MPI_Op op,
                         MPI_Comm comm, MPI_Request *request);
int simulated_set_attr(MPI_Comm comm, int key, void *value);
int simulated_idle(void);

#define MPI_Isend simulated_isend
#define MPI_Test simulated_test
#define MPI_Iprobe simulated_iprobe
#define MPI_Iallreduce simulated_iallreduce
#define MPI_Comm_set_attr simulated_set_attr
#define sched_yield simulated_idle
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define __builtin_ia32_pause simulated_idle
#define _Thread_local
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define tls_model(model) unused

#endif
