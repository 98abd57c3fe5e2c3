/* Builds the MPI datatype for a pattern, with one constructor call or two for each node. The
 * datatype transport needs it, and so do the queries that hand the user a message's type. */
#include <limits.h>

#include "base/alloc.h"
#include "base/error.h"
#include "pattern/element.h"

/* Every function here gives an uncommitted type that the caller frees, or MPI_DATATYPE_NULL. */
static MPI_Datatype encode(const struct xti_pattern *pattern);

static MPI_Datatype checked(int result, const MPI_Datatype *made) {
  return xti_mpi(result) ? MPI_DATATYPE_NULL : *made;
}

static void drop(MPI_Datatype datatype) {
  if (datatype != MPI_DATATYPE_NULL) MPI_Type_free(&datatype);
}

int xti_type_hvector(int count, int length, MPI_Aint stride, MPI_Datatype body,
                     MPI_Datatype *vector) {
  if (stride != -1 || count < 2)
    return MPI_Type_create_hvector(count, length, stride, body, vector);
  *vector = MPI_DATATYPE_NULL;
  /* Steps back in pairs, and adds any odd block at the end. */
  MPI_Datatype pair = MPI_DATATYPE_NULL, members[] = {MPI_DATATYPE_NULL, body};
  int result = MPI_Type_create_hindexed_block(2, length, (MPI_Aint[]){0, -1}, body, &pair);
  if (result == MPI_SUCCESS) result = MPI_Type_create_hvector(count / 2, 1, -2, pair, &members[0]);
  if (result == MPI_SUCCESS)
    result = MPI_Type_create_struct(1 + count % 2, (int[]){1, length}, (MPI_Aint[]){0, 1 - count},
                                    members, vector);
  drop(pair);
  drop(members[0]);
  return result;
}

/* Consumes the members. */
static MPI_Datatype join(int count, const MPI_Aint *displacements, MPI_Datatype *members) {
  MPI_Datatype joined = MPI_DATATYPE_NULL;
  int *ones = xti_alloc(count, sizeof *ones);
  bool complete = ones != NULL;
  for (int i = 0; complete && i < count; i++) {
    ones[i] = 1;
    complete = members[i] != MPI_DATATYPE_NULL;
  }
  if (complete)
    joined = checked(MPI_Type_create_struct(count, ones, displacements, members, &joined), &joined);
  for (int i = 0; i < count; i++) drop(members[i]);
  free(ones);
  return joined;
}

/* MPI 3 counts in ints, so a longer loop becomes two nested ones and a rest. */
static MPI_Datatype repeat(int64_t count, int64_t stride, MPI_Datatype body) {
  enum { STEP = 1 << 30 };
  MPI_Datatype loop;
  MPI_Count lower, extent;
  if (body == MPI_DATATYPE_NULL) return body;
  MPI_Type_get_extent_x(body, &lower, &extent);
  if (count <= INT_MAX)
    return checked(stride == extent ? MPI_Type_contiguous((int)count, body, &loop)
                                    : xti_type_hvector((int)count, 1, stride, body, &loop),
                   &loop);
  MPI_Datatype step = repeat(STEP, stride, body);
  MPI_Datatype parts[] = {repeat(count / STEP, STEP * stride, step),
                          repeat(count % STEP, stride, body)};
  drop(step);
  return join(2, (MPI_Aint[]){0, count / STEP * STEP * stride}, parts);
}

static MPI_Datatype encode_run(int64_t bytes, const struct xti_element *element) {
  if (element && element->dense && bytes % element->size == 0)
    return repeat(bytes / element->size, element->size, element->datatype);
  return repeat(bytes, 1, MPI_BYTE);
}

static MPI_Datatype encode_table(const struct xti_pattern *pattern, MPI_Datatype body) {
  MPI_Datatype table = MPI_DATATYPE_NULL;
  bool uneven = pattern->kind == XTI_RUNS;
  int count = (int)pattern->count;
  MPI_Aint *starts = xti_alloc(count, sizeof *starts);
  int *lengths = xti_alloc(uneven ? count : 0, sizeof *lengths);
  if (starts && lengths && body != MPI_DATATYPE_NULL) {
    for (int i = 0; i < count; i++) starts[i] = pattern->table->values[i] * pattern->stride;
    for (int i = 0; uneven && i < count; i++)
      lengths[i] = xti_runs_totals(pattern)[i + 1] - xti_runs_totals(pattern)[i];
    table = checked(uneven ? MPI_Type_create_hindexed(count, lengths, starts, body, &table)
                           : MPI_Type_create_hindexed_block(count, 1, starts, body, &table),
                    &table);
  }
  free(starts);
  free(lengths);
  return table;
}

static MPI_Datatype encode_parts(const struct xti_pattern *sequence) {
  MPI_Datatype joined = MPI_DATATYPE_NULL;
  MPI_Aint *zeros = xti_alloc_zeroed(sequence->count, sizeof *zeros);
  MPI_Datatype *members = xti_alloc(sequence->count, sizeof *members);
  if (zeros && members) {
    for (int64_t i = 0; i < sequence->count; i++) members[i] = encode(sequence->parts[i].pattern);
    joined = join((int)sequence->count, zeros, members);
  }
  free(zeros);
  free(members);
  return joined;
}

/* MPIs run a vector of blocks much faster than the same loop around a contiguous type. */
static bool is_vector(const struct xti_pattern *pattern) {
  const struct xti_element *element = pattern->element;
  return pattern->kind == XTI_LOOP && pattern->child->kind == XTI_RUN && element &&
         element->dense && pattern->child->offset == 0 &&
         pattern->child->size % element->size == 0 && pattern->count <= INT_MAX &&
         pattern->child->size <= INT_MAX;
}

static MPI_Datatype encode_unshifted(const struct xti_pattern *pattern) {
  MPI_Datatype vector;
  if (is_vector(pattern))
    return checked(xti_type_hvector((int)pattern->count,
                                    (int)(pattern->child->size / pattern->element->size),
                                    pattern->stride, pattern->element->datatype, &vector),
                   &vector);
  if (pattern->is_item) return repeat(1, pattern->element->extent, pattern->element->datatype);
  if (pattern->kind == XTI_RUN) return encode_run(pattern->size, pattern->element);
  if (pattern->kind == XTI_SEQUENCE) return encode_parts(pattern);
  MPI_Datatype body =
      pattern->child ? encode(pattern->child) : encode_run(pattern->stride, pattern->element);
  MPI_Datatype whole = pattern->kind == XTI_LOOP ? repeat(pattern->count, pattern->stride, body)
                                                 : encode_table(pattern, body);
  drop(body);
  return whole;
}

static MPI_Datatype encode(const struct xti_pattern *pattern) {
  MPI_Datatype unshifted = encode_unshifted(pattern), shifted;
  if (unshifted == MPI_DATATYPE_NULL || pattern->offset == 0) return unshifted;
  MPI_Aint offset = pattern->offset;
  shifted = checked(MPI_Type_create_hindexed_block(1, 1, &offset, unshifted, &shifted), &shifted);
  drop(unshifted);
  return shifted;
}

int xti_pattern_to_datatype(const struct xti_pattern *pattern, MPI_Datatype *datatype) {
  *datatype = encode(pattern);
  if (*datatype != MPI_DATATYPE_NULL && !xti_mpi(MPI_Type_commit(datatype))) return 0;
  drop(*datatype);
  *datatype = MPI_DATATYPE_NULL;
  return xti_status();
}

int xti_pattern_to_words(const struct xti_pattern *pattern, MPI_Datatype word,
                         MPI_Datatype *datatype) {
  struct xti_pattern *one = xti_pattern_of_datatype(word), *words = NULL;
  if (one)
    words = xti_pattern_expand(xti_pattern_retain(pattern), 1,
                               xti_pattern_element_run(0, 1, one->element));
  int status = words ? xti_pattern_to_datatype(words, datatype) : XT_ERR_MEMORY;
  xti_pattern_release(one);
  xti_pattern_release(words);
  return status;
}
