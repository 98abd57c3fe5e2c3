/* Decodes an MPI datatype into a pattern, by following MPI_Type_get_contents down to the predefined
 * types. Its time is linear in the arguments that the type was made with, not in its size. */
#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "pattern/contents.h"
#include "pattern/element.h"
#include "pattern/node.h"

static struct xti_pattern *decode(MPI_Datatype datatype);

static int64_t extent_of(MPI_Datatype datatype) {
  MPI_Count lower, extent;
  MPI_Type_get_extent_x(datatype, &lower, &extent);
  return extent;
}

/* Makes the `bytes` of a type one element. */
static struct xti_pattern *as_element(struct xti_pattern *bytes, MPI_Datatype datatype,
                                      MPI_Datatype scalar, bool predefined) {
  struct xti_element *element = bytes ? xti_alloc(1, sizeof *element) : NULL;
  if (!element) {
    xti_pattern_release(bytes);
    return NULL;
  }
  *element = (struct xti_element){
      .datatype = datatype, .scalar = scalar, .size = bytes->size, .extent = extent_of(datatype)};
  atomic_init(&element->references, 1);
  element->dense = bytes->kind == XTI_RUN && bytes->offset == 0 && bytes->size == element->extent;
  struct xti_pattern *pattern = NULL;
  element->is_duplicate = !predefined && !xti_mpi(MPI_Type_dup(datatype, &element->datatype));
  if (predefined || (element->is_duplicate && !xti_mpi(MPI_Type_commit(&element->datatype))))
    pattern = element->dense ? xti_pattern_element_run(0, bytes->size, element)
                             : xti_node_item(xti_pattern_retain(bytes), element);
  xti_pattern_release(bytes);
  xti_element_release(element);
  return pattern;
}

/* A predefined type is one run, except for pairs such as MPI_SHORT_INT, which may have padding
 * between the value and the int. */
static struct xti_pattern *decode_predefined(MPI_Datatype datatype) {
  MPI_Count size, start, span;
  MPI_Type_size_x(datatype, &size);
  MPI_Type_get_true_extent_x(datatype, &start, &span);
  if (size == span || size == 0)
    return as_element(xti_pattern_run(start, size), datatype,
                      size == extent_of(datatype) ? datatype : MPI_DATATYPE_NULL, true);
  const int64_t index = sizeof(int);
  struct xti_span halves[] = {{start, size - index}, {start + span - index, index}};
  return as_element(xti_pattern_from_spans(2, halves), datatype, MPI_DATATYPE_NULL, true);
}

/* Blocks of `old` at displacements in bytes, or in extents of it. */
static struct xti_pattern *decode_indexed(struct xti_contents *contents, bool one_length,
                                          bool in_bytes) {
  int64_t count = xti_contents_count(contents), extent = extent_of(contents->datatypes[0]);
  struct xti_span *blocks = xti_alloc(count, sizeof *blocks);
  if (!blocks) return NULL;
  int64_t length = one_length ? xti_contents_count(contents) : 0;
  for (int64_t i = 0; i < count; i++)
    blocks[i].length = one_length ? length : xti_contents_count(contents);
  for (int64_t i = 0; i < count; i++)
    blocks[i].start = in_bytes ? xti_contents_address(contents) : xti_contents_count(contents);
  struct xti_pattern *old = decode(contents->datatypes[0]);
  struct xti_pattern *pattern =
      in_bytes ? xti_pattern_from_blocks(count, blocks, extent, old)
               : xti_pattern_expand(xti_pattern_from_spans(count, blocks), extent, old);
  free(blocks);
  return pattern;
}

static struct xti_pattern *decode_struct(struct xti_contents *contents) {
  int64_t count = xti_contents_count(contents);
  struct xti_pattern **members = xti_alloc(count, sizeof *members);
  if (!members) return NULL;
  for (int64_t i = 0; i < count; i++) {
    MPI_Datatype member = contents->datatypes[i];
    members[i] = xti_pattern_loop(xti_contents_count(contents), extent_of(member), decode(member));
  }
  for (int64_t i = 0; i < count; i++)
    members[i] = xti_pattern_shift(members[i], xti_contents_address(contents));
  struct xti_pattern *pattern = xti_pattern_concat(count, members);
  free(members);
  return pattern;
}

/* What a subarray or a distributed array selects along one dimension: `chunk` elements in every
 * `period`, from `start` up to `size`. */
struct axis {
  int64_t size, start, chunk, period;
};

static struct xti_pattern *axis_places(struct axis axis) {
  int64_t span = xti_max(axis.size - axis.start, 0), rounds = span / axis.period;
  struct xti_pattern *parts[] = {
      xti_pattern_loop(rounds, axis.period, xti_pattern_run(axis.start, axis.chunk)),
      xti_pattern_run(axis.start + rounds * axis.period, xti_min(span % axis.period, axis.chunk))};
  return xti_pattern_concat(2, parts);
}

static void read_subarray(struct xti_contents *contents, struct axis *axes, int ndims) {
  for (int d = 0; d < ndims; d++) axes[d].size = xti_contents_count(contents);
  for (int d = 0; d < ndims; d++) axes[d].chunk = xti_contents_count(contents);
  for (int d = 0; d < ndims; d++) axes[d].start = xti_contents_count(contents);
  for (int d = 0; d < ndims; d++) axes[d].period = axes[d].size + 1;
}

static void read_darray(struct xti_contents *contents, struct axis *axes, int ndims, int rank) {
  for (int d = 0; d < ndims; d++) axes[d].size = xti_contents_count(contents);
  const int *kinds = xti_contents_ints(contents, ndims);
  const int *chunks = xti_contents_ints(contents, ndims);
  const int *grid = xti_contents_ints(contents, ndims);
  for (int d = ndims - 1; d >= 0; rank /= grid[d--]) {
    struct axis *axis = &axes[d];
    if (kinds[d] != MPI_DISTRIBUTE_NONE && chunks[d] != MPI_DISTRIBUTE_DFLT_DARG)
      axis->chunk = chunks[d];
    else
      axis->chunk = kinds[d] == MPI_DISTRIBUTE_CYCLIC ? 1 : xti_ceil_div(axis->size, grid[d]);
    axis->start = rank % grid[d] * axis->chunk;
    axis->period = xti_max(grid[d] * axis->chunk, 1);
  }
}

static struct xti_pattern *decode_array(struct xti_contents *contents) {
  bool distributed = contents->combiner == MPI_COMBINER_DARRAY;
  int rank = distributed ? xti_contents_ints(contents, 2)[1] : 0;
  int ndims = *xti_contents_ints(contents, 1);
  struct axis *axes = xti_alloc(ndims, sizeof *axes);
  if (!axes) return NULL;
  if (distributed)
    read_darray(contents, axes, ndims, rank);
  else
    read_subarray(contents, axes, ndims);
  bool last_is_fastest = *xti_contents_ints(contents, 1) == MPI_ORDER_C;
  struct xti_pattern *pattern = decode(contents->datatypes[0]);
  int64_t stride = extent_of(contents->datatypes[0]);
  for (int i = 0; i < ndims; i++) {
    struct axis axis = axes[last_is_fastest ? ndims - 1 - i : i];
    pattern = xti_pattern_expand(axis_places(axis), stride, pattern);
    stride *= axis.size;
  }
  free(axes);
  return pattern;
}

static struct xti_pattern *decode_vector(struct xti_contents *contents) {
  MPI_Datatype old = contents->datatypes[0];
  int64_t count = xti_contents_count(contents), extent = extent_of(old);
  if (contents->combiner == MPI_COMBINER_CONTIGUOUS)
    return xti_pattern_loop(count, extent, decode(old));
  int64_t length = xti_contents_count(contents);
  int64_t stride = contents->combiner == MPI_COMBINER_VECTOR ? xti_contents_count(contents) * extent
                                                             : xti_contents_address(contents);
  return xti_pattern_loop(count, stride, xti_pattern_loop(length, extent, decode(old)));
}

static struct xti_pattern *decode_derived(struct xti_contents *contents) {
  switch (contents->combiner) {
  case MPI_COMBINER_DUP:
  case MPI_COMBINER_RESIZED: return decode(contents->datatypes[0]);
  case MPI_COMBINER_CONTIGUOUS:
  case MPI_COMBINER_VECTOR:
  case MPI_COMBINER_HVECTOR: return decode_vector(contents);
  case MPI_COMBINER_INDEXED: return decode_indexed(contents, false, false);
  case MPI_COMBINER_HINDEXED: return decode_indexed(contents, false, true);
  case MPI_COMBINER_INDEXED_BLOCK: return decode_indexed(contents, true, false);
  case MPI_COMBINER_HINDEXED_BLOCK: return decode_indexed(contents, true, true);
  case MPI_COMBINER_STRUCT: return decode_struct(contents);
  case MPI_COMBINER_SUBARRAY:
  case MPI_COMBINER_DARRAY: return decode_array(contents);
  default:
    xti_record(XT_ERR_ARGUMENT, "passed a datatype from a constructor (%d) that MPI 3 removed",
               contents->combiner);
    return NULL;
  }
}

static struct xti_pattern *decode(MPI_Datatype datatype) {
  if (xti_datatype_is_predefined(datatype)) return decode_predefined(datatype);
  struct xti_contents contents;
  if (xti_contents_read(datatype, &contents)) return NULL;
  struct xti_pattern *pattern = decode_derived(&contents);
  xti_contents_free(&contents);
  return pattern;
}

struct xti_pattern *xti_pattern_of_datatype(MPI_Datatype datatype) {
  if (datatype != MPI_DATATYPE_NULL && datatype != (MPI_Datatype)0) return decode(datatype);
  xti_record(XT_ERR_ARGUMENT, "passed MPI_DATATYPE_NULL");
  return NULL;
}

struct xti_pattern *xti_pattern_of_element(MPI_Datatype datatype, int64_t *extent) {
  struct xti_pattern *leaves = xti_pattern_of_datatype(datatype);
  *extent = leaves ? extent_of(datatype) : 0;
  if (!leaves || xti_datatype_is_predefined(datatype)) return leaves;
  MPI_Datatype scalar = leaves->element ? leaves->element->scalar : MPI_DATATYPE_NULL;
  /* Without their types, neighbouring members merge into one run. */
  return as_element(xti_pattern_expand(leaves, 1, xti_pattern_run(0, 1)), datatype, scalar, false);
}
