/* YAXT's helpers for MPI. The datatypes are MPI's plainest, which redists decode the fastest. */
#include <yaxt.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "pattern/element.h"

int xt_mpi_error(int error_code, MPI_Comm comm) {
  XTI_API;
  (void)comm;
  return xti_mpi(error_code);
}

int xt_mpi_comm_mark_exclusive(MPI_Comm comm) {
  XTI_API;
  return comm == MPI_COMM_NULL ? xti_fail(XT_ERR_ARGUMENT, "passed MPI_COMM_NULL") : 0;
}

static int check_items(const void *items, int count, const char *name, MPI_Datatype old_type) {
  if (old_type == MPI_DATATYPE_NULL) return xti_fail(XT_ERR_ARGUMENT, "passed MPI_DATATYPE_NULL");
  return xti_check_array(items, count, name);
}

/* Finishes the type that an MPI constructor has just written, with the given result. */
static MPI_Datatype commit(int result, MPI_Datatype *type) {
  if (xti_mpi(result)) return MPI_DATATYPE_NULL;
  if (xti_mpi(MPI_Type_commit(type))) MPI_Type_free(type);
  return *type;
}

MPI_Datatype xt_mpi_generate_datatype(const int *displacements, int count, MPI_Datatype old_type,
                                      MPI_Comm comm) {
  XTI_API;
  (void)comm;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  if (check_items(displacements, count, "displacements", old_type) || count == 0) return type;
  return commit(MPI_Type_create_indexed_block(count, 1, displacements, old_type, &type), &type);
}

MPI_Datatype xt_mpi_generate_datatype_block(const int *displacements, const int *blocklengths,
                                            int count, MPI_Datatype old_type, MPI_Comm comm) {
  XTI_API;
  (void)comm;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  if (check_items(displacements, count, "displacements", old_type) ||
      xti_check_array(blocklengths, count, "blocklengths"))
    return type;
  bool empty = true;
  for (int i = 0; i < count; i++) {
    if (xti_check_count(blocklengths[i], "block length")) return type;
    empty &= blocklengths[i] == 0;
  }
  if (empty) return type;
  return commit(MPI_Type_indexed(count, blocklengths, displacements, old_type, &type), &type);
}

/* The members of a struct type: one for each extent that is not empty. */
struct members {
  int count, *lengths;
  MPI_Aint *starts;
  MPI_Datatype *types;
};

static int add_member(struct members *members, struct Xt_aoffset_ext bytes, MPI_Datatype old_type,
                      MPI_Aint old_extent) {
  if (xti_check_count(bytes.size, "extent size") || bytes.size == 0) return xti_status();
  const int i = members->count;
  const bool is_run = bytes.size == 1 || bytes.stride == old_extent;
  members->starts[i] = bytes.start;
  members->lengths[i] = is_run ? bytes.size : 1;
  members->types[i] = old_type;
  if (!is_run &&
      xti_mpi(xti_type_hvector(bytes.size, 1, bytes.stride, old_type, &members->types[i])))
    return xti_status();
  members->count++;
  return 0;
}

/* Takes the extents from `in_elements`, or from `in_bytes` if that is NULL. */
static MPI_Datatype type_of_extents(const struct Xt_offset_ext *in_elements,
                                    const struct Xt_aoffset_ext *in_bytes, int count,
                                    MPI_Datatype old_type) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Aint lower_bound, extent;
  if (xti_mpi(MPI_Type_get_extent(old_type, &lower_bound, &extent))) return type;
  struct members members = {0, xti_alloc(count, sizeof(int)), xti_alloc(count, sizeof(MPI_Aint)),
                            xti_alloc(count, sizeof(MPI_Datatype))};
  for (int i = 0; i < count && members.lengths && members.starts && members.types; i++) {
    bool overflow = false;
    struct Xt_aoffset_ext bytes =
        in_elements ? (struct Xt_aoffset_ext){xti_mul(in_elements[i].start, extent, &overflow),
                                              in_elements[i].size,
                                              xti_mul(in_elements[i].stride, extent, &overflow)}
                    : in_bytes[i];
    xti_add(bytes.start, xti_mul(bytes.stride, bytes.size, &overflow), &overflow);
    if (overflow) xti_record(XT_ERR_RANGE, "passed extent %d, whose byte offsets overflow", i);
    if (overflow || add_member(&members, bytes, old_type, extent)) break;
  }
  if (!xti_status() && members.count > 0)
    type = commit(MPI_Type_create_struct(members.count, members.lengths, members.starts,
                                         members.types, &type),
                  &type);
  for (int i = 0; members.types && i < members.count; i++)
    if (members.types[i] != old_type) MPI_Type_free(&members.types[i]);
  free(members.lengths);
  free(members.starts);
  free(members.types);
  return type;
}

MPI_Datatype xt_mpi_generate_datatype_stripe(const struct Xt_offset_ext *v, int count,
                                             MPI_Datatype old_type, MPI_Comm comm) {
  XTI_API;
  (void)comm;
  if (check_items(v, count, "v", old_type) || count == 0) return MPI_DATATYPE_NULL;
  return type_of_extents(v, NULL, count, old_type);
}

MPI_Datatype xt_mpi_generate_datatype_astripe(const struct Xt_aoffset_ext *v, int count,
                                              MPI_Datatype old_type, MPI_Comm comm) {
  XTI_API;
  (void)comm;
  if (check_items(v, count, "v", old_type) || count == 0) return MPI_DATATYPE_NULL;
  return type_of_extents(NULL, v, count, old_type);
}
