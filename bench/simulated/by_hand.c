/* A job as a careful modeller writes it: packing loops around MPI_Isend, or around MPI_Alltoallv.
 * For set-up, each rank computes who holds the points that it wants, and sends them the offsets. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "simulated.h"

enum { LONG_RUN = 16 };

/* All messages of one direction. The arrays of ints but `offsets` are by rank. */
struct messages {
  int *counts, *starts; /* of points in a level */
  int *sizes, *places;  /* of doubles in the buffer; the size is 0 for this rank */
  int *runs;            /* a message's offsets are whole runs of this length */
  int *offsets;
  double *buffer;
};

static struct job job;
static struct messages out, in;
static MPI_Request *requests;
static int *senders; /* of the receives among the requests */

static int *int_for_each_rank(void) { return zeroed_array((size_t)job.ranks, sizeof(int)); }

static void lay_out(struct messages *messages) {
  size_t total = 0;
  messages->starts = int_for_each_rank();
  messages->sizes = int_for_each_rank();
  messages->places = int_for_each_rank();
  for (int rank = 0; rank < job.ranks; rank++) {
    messages->starts[rank] = (int)total;
    messages->places[rank] = (int)total * job.levels;
    messages->sizes[rank] = rank == job.rank ? 0 : messages->counts[rank] * job.levels;
    total += (size_t)messages->counts[rank];
  }
  messages->offsets = zeroed_array(total + 1, sizeof(int));
  messages->buffer = zeroed_array(total * (size_t)job.levels + 1, sizeof(double));
}

static void find_runs(struct messages *messages) {
  messages->runs = int_for_each_rank();
  for (int rank = 0; rank < job.ranks; rank++) {
    const int *offsets = messages->offsets + messages->starts[rank];
    int run = messages->counts[rank];
    for (int i = 1; i < messages->counts[rank] && run >= LONG_RUN; i++)
      for (int other = offsets[i] == offsets[i - 1] + 1 ? 0 : i; other != 0;) {
        const int rest = run % other;
        run = other;
        other = rest;
      }
    messages->runs[rank] = run;
  }
}

static void set_up(const struct job *described) {
  job = *described;
  int offset;
  in.counts = int_for_each_rank();
  out.counts = int_for_each_rank();
  for (int i = 0; i < job.dst.count; i++)
    in.counts[job.locate(&job, job.dst.indices[i], &offset)]++;
  MPI_Alltoall(in.counts, 1, MPI_INT, out.counts, 1, MPI_INT, MPI_COMM_WORLD);
  lay_out(&in);
  lay_out(&out);
  int *wanted = zeroed_array((size_t)job.dst.count + 1, sizeof *wanted);
  int *filled = int_for_each_rank();
  for (int i = 0; i < job.dst.count; i++) {
    const int rank = job.locate(&job, job.dst.indices[i], &offset);
    const int slot = in.starts[rank] + filled[rank]++;
    wanted[slot] = offset;
    in.offsets[slot] = job.dst.offsets[i];
  }
  simulated_alltoallv(wanted, in.counts, in.starts, out.offsets, out.counts, out.starts, MPI_INT);
  free(wanted);
  free(filled);
  find_runs(&in);
  find_runs(&out);
  requests = zeroed_array(2 * (size_t)job.ranks, sizeof(MPI_Request));
  senders = int_for_each_rank();
}

struct copy {
  int rank;
  const double *src;
  double *dst;
};

static void pack_levels(const void *data) {
  const int rank = ((const struct copy *)data)->rank;
  const double *src = ((const struct copy *)data)->src;
  const int *offsets = out.offsets + out.starts[rank];
  const int count = out.counts[rank];
  const int run = out.runs[rank];
  double *restrict to = out.buffer + out.places[rank];
  for (int k = 0; k < job.levels; k++, to += count, src += job.src.level_size)
    if (run >= LONG_RUN)
      for (int i = 0; i < count; i += run)
        memcpy(to + i, src + offsets[i], (size_t)run * sizeof *to);
    else
      for (int i = 0; i < count; i++) to[i] = src[offsets[i]];
}

static void unpack_levels(const void *data) {
  const int rank = ((const struct copy *)data)->rank;
  double *dst = ((const struct copy *)data)->dst;
  const int *offsets = in.offsets + in.starts[rank];
  const int count = in.counts[rank];
  const int run = in.runs[rank];
  const struct messages *holder = rank == job.rank ? &out : &in;
  const double *restrict from = holder->buffer + holder->places[rank];
  for (int k = 0; k < job.levels; k++, from += count, dst += job.dst.level_size)
    if (run >= LONG_RUN)
      for (int i = 0; i < count; i += run)
        memcpy(dst + offsets[i], from + i, (size_t)run * sizeof *from);
    else
      for (int i = 0; i < count; i++) dst[offsets[i]] = from[i];
}

static void pack(int rank, const double *src) {
  if (out.counts[rank] > 0)
    run_copy(pack_levels, &(struct copy){rank, src, NULL}, mix((uint64_t)rank, 0));
}

static void unpack(int rank, double *dst) {
  if (in.counts[rank] > 0)
    run_copy(unpack_levels, &(struct copy){rank, NULL, dst}, mix((uint64_t)rank, 1));
}

/* Each message is sent as soon as it is packed, and unpacked as soon as it arrives. */
static void exchange_by_isend(const double *src, double *dst) {
  int posted = 0;
  for (int rank = 0; rank < job.ranks; rank++)
    if (in.sizes[rank] > 0) {
      senders[posted] = rank;
      MPI_Irecv(in.buffer + in.places[rank], in.sizes[rank], MPI_DOUBLE, rank, 0, MPI_COMM_WORLD,
                &requests[posted++]);
    }
  const int receives = posted;
  for (int distance = 1; distance <= job.ranks; distance++) {
    const int rank = (job.rank + distance) % job.ranks;
    pack(rank, src);
    if (out.sizes[rank] > 0)
      MPI_Isend(out.buffer + out.places[rank], out.sizes[rank], MPI_DOUBLE, rank, 0, MPI_COMM_WORLD,
                &requests[posted++]);
  }
  unpack(job.rank, dst);
  for (int left = receives; left > 0; left--) {
    int index;
    MPI_Waitany(receives, requests, &index, MPI_STATUS_IGNORE);
    unpack(senders[index], dst);
  }
  MPI_Waitall(posted - receives, requests + receives, MPI_STATUSES_IGNORE);
}

static void exchange_by_alltoallv(const double *src, double *dst) {
  for (int rank = 0; rank < job.ranks; rank++) pack(rank, src);
  simulated_alltoallv(out.buffer, out.sizes, out.places, in.buffer, in.sizes, in.places,
                      MPI_DOUBLE);
  for (int rank = 0; rank < job.ranks; rank++) unpack(rank, dst);
}

static void free_messages(const struct messages *messages) {
  free(messages->counts);
  free(messages->starts);
  free(messages->sizes);
  free(messages->places);
  free(messages->runs);
  free(messages->offsets);
  free(messages->buffer);
}

static void tear_down(void) {
  free_messages(&out);
  free_messages(&in);
  free(requests);
  free(senders);
}

const struct method by_isend = {set_up, exchange_by_isend, tear_down};
const struct method by_alltoallv = {set_up, exchange_by_alltoallv, tear_down};
