/* The exchange benchmark's jobs, and the interface (a mover) of each library that runs them. */
#ifndef BENCH_EXCHANGE_JOB_H
#define BENCH_EXCHANGE_JOB_H

#include <crosstide.h>
#include <stdbool.h>

#include "../../tools/arrays.h"

enum { MAX_FIELDS = 64, MAX_NAME = 160 };

struct points {
  int count, capacity;
  int plane; /* elements from one level of the array to the next */
  Xt_int *ids;
  int *offsets;
};

enum style {
  BLOCKING,
  ASYNCHRONOUS, /* started, then waited for */
  DATATYPES,    /* built from indexed types, as YAC does */
  INTERLEAVED   /* levels fastest, through a repeat with the extent of one element */
};

struct job {
  const char *name;
  bool (*describe)(struct job *job); /* false if its data is absent */
  int shape[4];                      /* for `describe` */
  int element_size;                  /* a multiple of 4 */
  int levels, fields;
  enum style style;

  bool in_place;
  struct points points[2];
};

/* Ended by a NULL name. */
extern struct job jobs[];
extern int job_rank, job_ranks;
extern bool job_uses_requests; /* as if every job were ASYNCHRONOUS */

/* 32 well mixed bits. */
uint64_t job_hash(uint64_t value);

/* The job with that number of that seed, already described. Its grid holds about `bytes[0]` to
 * `bytes[1]` on all ranks together. */
void generate_job(struct job *job, char name[MAX_NAME], int seed, int number,
                  const double bytes[2]);

void points_add(struct points *points, Xt_int id, int offset);
bool describe_dump(struct job *job), describe_graph(struct job *job),
    describe_ocean(struct job *job);

/* In elements. */
static inline int64_t job_place(const struct job *job, int side, int point, int level) {
  const struct points *points = &job->points[side];
  return job->style == INTERLEAVED ? (int64_t)points->offsets[point] * job->levels + level
                                   : (int64_t)level * points->plane + points->offsets[point];
}

bool job_describe(struct job *job);
void job_forget(struct job *job);
void job_allocate(const struct job *job, bool as_fields, void *arrays[2][MAX_FIELDS]);
void job_free(const struct job *job, bool as_fields, void *arrays[2][MAX_FIELDS]);
MPI_Datatype job_element(const struct job *job);
Xt_xmap job_map(const struct job *job);

void finalize_xt_libraries(void);
void finalize_petsc(void);

struct mover {
  const char *name;
  bool is_peer, wants_fields;
  void *(*create)(const struct job *job); /* NULL where it is not installed */
  void (*move)(void *state, void **src, void **dst);
  void (*destroy)(void *state);
  void (*add_back)(void *state, void **src, void **dst); /* the adjoint; may be NULL */
};

extern const struct mover crosstide_mover, field_mover, yaxt_mover, yaxt_packed_mover, hand_mover,
    petsc_mover;

/* A floor to compare with: it only gathers what a rank sends into a buffer, and delivers nothing.
 */
extern const struct mover gather_mover;

#endif
