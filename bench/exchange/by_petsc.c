/* PETSc's star forest, where it is installed: one forest for a field, all fields in flight at once.
 */
#include "job.h"

#ifdef HAVE_PETSC
#include <petscsf.h>

struct state {
  PetscSF forest;
  MPI_Datatype element;
  int fields;
};

static void *create(const struct job *given) {
  struct job job = *given;
  if (job.style == INTERLEAVED) job.element_size *= job.levels, job.levels = 1;
  PetscInitializeNoArguments();
  struct state *state = malloc(sizeof *state);
  *state = (struct state){.element = job_element(&job), .fields = job.fields};
  PetscInt universe = 0, counts[2], *ids[2], *places[2];
  for (int i = 0; i < job.points[SRC].count; i++)
    universe = PetscMax(universe, (PetscInt)job.points[SRC].ids[i] + 1);
  (void)MPI_Allreduce(MPI_IN_PLACE, &universe, 1, MPIU_INT, MPI_MAX, MPI_COMM_WORLD);
  for (int side = SRC; side <= DST; side++) {
    const int count = job.points[side].count;
    counts[side] = count * job.levels;
    ids[side] = calloc(2 * (size_t)counts[side] + 1, sizeof(PetscInt));
    places[side] = ids[side] + counts[side];
    for (int i = 0; i < counts[side]; i++) {
      ids[side][i] = i / count * universe + (PetscInt)job.points[side].ids[i % count];
      places[side][i] = (PetscInt)job_place(&job, side, i % count, i / count);
    }
  }
  PetscLayout directory;
  PetscLayoutCreateFromSizes(MPI_COMM_WORLD, PETSC_DECIDE, universe * job.levels, 1, &directory);
  PetscSFCreateByMatchingIndices(directory, counts[SRC], ids[SRC], places[SRC], 0, counts[DST],
                                 ids[DST], places[DST], 0, NULL, &state->forest);
  PetscLayoutDestroy(&directory), free(ids[SRC]), free(ids[DST]);
  return state;
}

static void move(void *data, void **src, void **dst) {
  const struct state *state = data;
  for (int ending = 0; ending < 2; ending++)
    for (int f = 0; f < state->fields; f++)
      (ending ? PetscSFBcastEnd : PetscSFBcastBegin)(state->forest, state->element, src[f], dst[f],
                                                     MPI_REPLACE);
}

static void add_back(void *data, void **src, void **dst) {
  const struct state *state = data;
  for (int ending = 0; ending < 2; ending++)
    for (int f = 0; f < state->fields; f++)
      (ending ? PetscSFReduceEnd : PetscSFReduceBegin)(state->forest, MPI_DOUBLE, dst[f], src[f],
                                                       MPI_SUM);
}

static void destroy(void *data) {
  struct state *state = data;
  PetscSFDestroy(&state->forest);
  MPI_Type_free(&state->element);
  free(state);
}

void finalize_petsc(void) {
  if (PetscInitializeCalled) PetscFinalize();
}

const struct mover petsc_mover = {"PETSc", true, false, create, move, destroy, add_back};
#else
void finalize_petsc(void) {}

const struct mover petsc_mover = {.name = "PETSc"};
#endif
