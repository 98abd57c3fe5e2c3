/* What the library and its rivals need of MPI and SimGrid lacks, or simulates too slowly.
 *
 * The library waits by polling, and SimGrid would take an event for every poll. So a rank that
 * finds nothing to do blocks in MPI_Waitany, on the requests that it has just tested. It wakes when
 * polling would have succeeded. A rank that has tested none sleeps instead.
 *
 * SimGrid 3.32 never drops a message that MPI_Test has completed from a list that it searches at
 * every event. So a test fails without asking, unless the rank has just copied a chunk of a
 * pipelined message. */
#include "stand_ins.h"

#include "simulated.h"

#undef MPI_Isend
#undef MPI_Test
#undef MPI_Iprobe
#undef MPI_Comm_set_attr

enum { MAX_POLLED = 8192 };

/* What the library takes for a message over hand-written code, as measured on real cores. */
static const double BOOKKEEPING = 1.5e-7;

static const double SHORTEST_SLEEP = 1e-6;
static const double SLEEP_SHARE = 0.125; /* of the time waited so far, by which it may oversleep */

static MPI_Request *polled[MAX_POLLED]; /* found incomplete since the rank was last idle */
static int num_polled;
static int asks_simgrid;
static double slept;

/* The request that MPI_Waitany has completed, until the library tests it. */
static const MPI_Request *woken;
static MPI_Status woken_status;

static void note_polled(MPI_Request *request, int done) {
  int i = 0;
  while (i < num_polled && polled[i] != request) i++;
  require(i < MAX_POLLED, "too many requests to poll");
  if (!done && i == num_polled) polled[num_polled++] = request;
  if (done && i < num_polled) polled[i] = polled[--num_polled];
  if (done) slept = 0;
}

void note_chunk_copied(void) { asks_simgrid = 1; }

int simulated_isend(const void *data, int count, MPI_Datatype datatype, int rank, int tag,
                    MPI_Comm comm, MPI_Request *request) {
  spend(BOOKKEEPING);
  return MPI_Isend(data, count, datatype, rank, tag, comm, request);
}

int simulated_test(MPI_Request *request, int *done, MPI_Status *status) {
  int result = MPI_SUCCESS;
  *done = 1;
  if (*request != MPI_REQUEST_NULL && !asks_simgrid) {
    *done = 0;
  } else if (*request != MPI_REQUEST_NULL) {
    result = MPI_Test(request, done, status);
  } else if (request == woken) {
    if (status != MPI_STATUS_IGNORE) *status = woken_status;
    woken = NULL;
  }
  note_polled(request, *done);
  return result;
}

int simulated_iprobe(int source, int tag, MPI_Comm comm, int *found, MPI_Status *status) {
  const int result = MPI_Iprobe(source, tag, comm, found, status);
  if (*found) slept = 0;
  return result;
}

/* SimGrid's own has every rank send to every other. The jobs wait for each of theirs at once. */
int simulated_iallreduce(const void *from, void *to, int count, MPI_Datatype datatype, MPI_Op op,
                         MPI_Comm comm, MPI_Request *request) {
  *request = MPI_REQUEST_NULL;
  return MPI_Allreduce(from, to, count, datatype, op, comm);
}

static void wait_for_polled(void) {
  static MPI_Request requests[MAX_POLLED];
  int index;
  for (int i = 0; i < num_polled; i++) requests[i] = *polled[i];
  MPI_Waitany(num_polled, requests, &index, &woken_status);
  if (index == MPI_UNDEFINED) return;
  *polled[index] = MPI_REQUEST_NULL;
  woken = polled[index];
}

int simulated_idle(void) {
  if (num_polled == 0) {
    const double seconds = SHORTEST_SLEEP + SLEEP_SHARE * slept;
    sleep_for(seconds);
    slept += seconds;
  } else {
    wait_for_polled();
  }
  asks_simgrid = 0;
  num_polled = 0;
  return 0;
}

/* SimGrid deletes the attributes of MPI_COMM_SELF when the rank can no longer communicate. */

static int finalize_key = MPI_KEYVAL_INVALID;

int simulated_set_attr(MPI_Comm comm, int key, void *value) {
  if (comm == MPI_COMM_SELF) finalize_key = key;
  return MPI_Comm_set_attr(comm, key, value);
}

void simulated_finalize(void) {
  MPI_Comm_delete_attr(MPI_COMM_SELF, finalize_key);
  MPI_Finalize();
}

/* SimGrid's own also sends the empty messages, which MPICH's leaves out. */
void simulated_alltoallv(const void *from, const int *from_counts, const int *from_starts, void *to,
                         const int *to_counts, const int *to_starts, MPI_Datatype datatype) {
  static MPI_Request requests[MAX_POLLED];
  int rank;
  int ranks;
  int size;
  int posted = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Type_size(datatype, &size);
  for (int peer = 0; peer < ranks; peer++)
    if (to_counts[peer] > 0)
      MPI_Irecv((char *)to + (size_t)to_starts[peer] * (size_t)size, to_counts[peer], datatype,
                peer, 0, MPI_COMM_WORLD, &requests[posted++]);
  for (int distance = 0; distance < ranks; distance++) {
    const int peer = (rank + distance) % ranks;
    if (from_counts[peer] > 0)
      MPI_Isend((const char *)from + (size_t)from_starts[peer] * (size_t)size, from_counts[peer],
                datatype, peer, 0, MPI_COMM_WORLD, &requests[posted++]);
  }
  MPI_Waitall(posted, requests, MPI_STATUSES_IGNORE);
}
