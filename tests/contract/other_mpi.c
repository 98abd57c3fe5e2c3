/* A program that seems to be linked with the other family of MPI too, for endings.sh. */
#include <crosstide.h>

#ifdef OPEN_MPI
char MPIR_Dup_fn;
#else
char ompi_mpi_comm_world;
#endif

int main(void) { return xt_initialized(); }
