/* Preloaded into a test, this makes MPI GPU-aware for the stand-in drivers: it says so when asked,
 * and passes MPI the place where a device address's bytes really lie. Like a real one, it waits for
 * no stream. It ends the process if a datatype spans host and device, and with TEST_CONTIGUOUS=1
 * if one on the device has gaps. */
#include <dlfcn.h>
#include <mpi.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each MPI names its parameters otherwise, and only some declare the two queries. */
/* NOLINTBEGIN(readability-*) */

_Atomic long stand_in_device_messages; /* for the tests to read */

int MPIX_Query_cuda_support(void);
int MPIX_Query_cuda_support(void) { return 1; }

int MPIX_Query_hip_support(void);
int MPIX_Query_hip_support(void) { return 1; }

static void refuse(const char *what) {
  fprintf(stderr, "stand-in MPI: %s\n", what);
  abort();
}

static void *translated(const void *buffer, int count, MPI_Datatype datatype) {
  char *(*host_address)(const void *);
  void *symbol = dlsym(RTLD_DEFAULT, "stand_in_host_address");
  memcpy(&host_address, &symbol, sizeof symbol);
  MPI_Count size, lower, extent, true_extent;
  PMPI_Type_size_x(datatype, &size);
  if (!symbol || count == 0 || size == 0) return (void *)buffer;
  PMPI_Type_get_extent_x(datatype, &lower, &extent);
  PMPI_Type_get_true_extent_x(datatype, &lower, &true_extent);
  const char *first = (const char *)buffer + lower;
  const char *last = first + (count - 1) * extent + true_extent - 1;
  const ptrdiff_t shift = host_address(first) - first;
  if (host_address(last) - last != shift) refuse("a datatype spans host and device");
  if (shift == 0) return (void *)buffer;
  if (getenv("TEST_CONTIGUOUS") && last + 1 - first != count * size)
    refuse("a buffer on the device has gaps");
  stand_in_device_messages++;
  return (char *)buffer + shift;
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype datatype, int rank, int tag,
              MPI_Comm comm, MPI_Request *request) {
  return PMPI_Isend(translated(buffer, count, datatype), count, datatype, rank, tag, comm, request);
}

int MPI_Irecv(void *buffer, int count, MPI_Datatype datatype, int rank, int tag, MPI_Comm comm,
              MPI_Request *request) {
  return PMPI_Irecv(translated(buffer, count, datatype), count, datatype, rank, tag, comm, request);
}

int MPI_Sendrecv(const void *sent, int send_count, MPI_Datatype send_type, int to, int send_tag,
                 void *received, int receive_count, MPI_Datatype receive_type, int from,
                 int receive_tag, MPI_Comm comm, MPI_Status *status) {
  return PMPI_Sendrecv(translated(sent, send_count, send_type), send_count, send_type, to, send_tag,
                       translated(received, receive_count, receive_type), receive_count,
                       receive_type, from, receive_tag, comm, status);
}

/* NOLINTEND(readability-*) */
