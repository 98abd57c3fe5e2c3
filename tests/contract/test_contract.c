/* What redists refuse, and what they promise, under each transport.
 * RANKS: 5 5/2 */
#include "topics.h"

bool clock_hurries;
intptr_t device_shift;
char *device_array;

double MPI_Wtime(void) { return PMPI_Wtime() * (clock_hurries ? 25 : 1); }

int64_t num_mpi_tests;

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status) {
  num_mpi_tests++;
  return PMPI_Test(request, flag, status);
}

static void *on_device(const void *data) {
  return (void *)((intptr_t)data + (data == device_array ? device_shift : 0));
}

int MPI_Isend(const void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
              MPI_Request *request) {
  return PMPI_Isend(on_device(data), count, type, rank, tag, comm, request);
}

int MPI_Irecv(void *data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,
              MPI_Request *request) {
  return PMPI_Irecv(on_device(data), count, type, rank, tag, comm, request);
}

int MPI_Sendrecv(const void *sent, int sent_count, MPI_Datatype sent_type, int to, int sent_tag,
                 void *received, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                 MPI_Status *status) {
  return PMPI_Sendrecv(on_device(sent), sent_count, sent_type, to, sent_tag, on_device(received),
                       count, type, from, tag, comm, status);
}

static const TTest *all_tests[100];

void add_tests(const TTest *const *tests) {
  static int count;
  while (*tests) all_tests[count++] = *tests++;
}

int main(int argc, char **argv) {
  add_constructor_mistakes();
  add_call_mistakes();
  add_waiting();
  add_lifetimes();
  add_arrays();
  add_datatypes();
  return test_main(argc, argv, (struct test_plan){all_tests, .each_transport = true});
}
