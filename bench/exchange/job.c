/* A job's points, element and arrays. */
#include "job.h"

#include <stdlib.h>
#include <string.h>

#include "../timing.h"

bool job_describe(struct job *job) {
  struct points *points = job->points;
  if (!job->describe(job)) return false;
  if (job->in_place)
    points[SRC].plane = points[DST].plane = points[points[DST].plane > points[SRC].plane].plane;
  return true;
}

void job_forget(struct job *job) {
  for (int side = SRC; side <= DST; side++) {
    free(job->points[side].ids);
    free(job->points[side].offsets);
  }
}

MPI_Datatype job_element(const struct job *job) {
  MPI_Datatype element;
  bool doubles = job->element_size % 8 == 0;
  MPI_Type_contiguous(job->element_size / (doubles ? 8 : 4), doubles ? MPI_DOUBLE : MPI_FLOAT,
                      &element);
  MPI_Type_commit(&element);
  return element;
}

static size_t array_bytes(const struct job *job, int side) {
  int64_t last = 0;
  for (int own = SRC; own <= DST; own++)
    for (int i = 0; (own == side || job->in_place) && i < job->points[own].count; i++)
      if (job_place(job, own, i, job->levels - 1) > last)
        last = job_place(job, own, i, job->levels - 1);
  return (size_t)(last + 1) * (size_t)job->element_size;
}

void job_allocate(const struct job *job, bool as_fields, void *arrays[2][MAX_FIELDS]) {
  for (int f = 0; f < job->fields; f++)
    for (int side = SRC; side <= !job->in_place; side++) {
      size_t bytes = array_bytes(job, side);
      void *array = (as_fields ? xt_field_alloc : malloc)(bytes);
      require(array != NULL, "out of memory");
      arrays[side][f] = arrays[DST][f] = memset(array, 0, bytes);
    }
}

void job_free(const struct job *job, bool as_fields, void *arrays[2][MAX_FIELDS]) {
  for (int f = 0; f < job->fields; f++)
    for (int side = SRC; side <= !job->in_place; side++)
      as_fields ? (void)xt_field_free(arrays[side][f]) : free(arrays[side][f]);
}
