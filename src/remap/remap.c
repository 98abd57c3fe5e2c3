/* Makes a remap. Each rank computes the destinations that it holds, so that no sum is split:
 *
 *   1. The links go to the ranks of their destinations (deliver.c).
 *   2. Those look up who holds their sources (sources.c).
 *   3. They turn the links into rows (rows.c), and the whole into a redist (lower.c). */
#include "remap/remap.h"

#include <string.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/sort.h"
#include "comm/agree.h"
#include "index/list.h"
#include "op/number.h"
#include "remap/deliver.h"
#include "remap/reverse.h"
#include "remap/sources.h"
#include "remap/vector.h"
#include "xmap/build.h"

struct construction {
  Xt_weights weights;
  Xt_idxlist lists[2];
  const struct Xt_remap_spec *spec;
  struct xti_remap *remap;
  struct xti_setup_start start;

  /* The destinations in ascending order, and their positions. */
  int num_dst;
  Xt_int *dst_indices;
  int *dst_positions;

  struct xti_links links; /* of those destinations */
  int *points;            /* of each link */
  struct xti_xmap_messages map;
  struct xti_row *rows;
  int num_rows;
};

/* Arguments. */

static int element_size(MPI_Datatype datatype) {
  const enum xti_number number = xti_number_of(datatype);
  if (number == XTI_FLOAT) return sizeof(float);
  if (number != XTI_DOUBLE)
    xti_record(XT_ERR_ARGUMENT, "passed a datatype that is neither a float nor a double");
  return sizeof(double);
}

static int check_gradients(const struct Xt_links *given, const struct Xt_remap_spec *spec) {
  if (xti_check_below(spec->num_gradients, XT_MAX_GRADIENTS + 1, "num_gradients"))
    return xti_status();
  if (spec->is_vector && spec->num_gradients > 0)
    return xti_fail(XT_ERR_ARGUMENT, "asks for gradients of a vector");
  if (spec->num_gradients == 0 && given->needs_gradients)
    return xti_fail(XT_ERR_ARGUMENT,
                    "gives no gradients, but the map in %s is bicubic or the like, and needs %d",
                    given->name, given->num_gradients);
  if (spec->num_gradients == 0 || spec->num_gradients == given->num_gradients ||
      given->num_links == 0)
    return 0;
  return xti_fail(XT_ERR_ARGUMENT, "gives %d gradients, but a link in %s has weights for %d",
                  spec->num_gradients, given->name, given->num_gradients);
}

static int check_arguments(const struct construction *work) {
  const struct Xt_remap_spec *spec = work->spec;
  if (xti_check_pointer(work->weights, "weights") ||
      xti_check_pointer(work->lists[XTI_OUT], "src_idxlist") ||
      xti_check_pointer(work->lists[XTI_IN], "dst_idxlist") ||
      xti_check_below(spec->missing, XT_MISSING_PASS_ON + 1, "missing") ||
      xti_check_on_host(spec->src_offsets, "src_offsets") ||
      xti_check_on_host(spec->dst_offsets, "dst_offsets") ||
      check_gradients(&work->weights->shown, spec) || !spec->is_vector)
    return xti_status();
  xti_check_frame(&spec->src_frame, work->lists[XTI_OUT]->list->count, "source");
  xti_check_frame(&spec->dst_frame, work->lists[XTI_IN]->list->count, "destination");
  return xti_status();
}

static struct xti_matrix describe(const struct Xt_remap_spec *spec, const MPI_Datatype types[2]) {
  struct xti_matrix matrix = {.num_inputs = spec->is_vector ? 2 : 1 + spec->num_gradients,
                              .num_outputs = spec->is_vector ? 2 : 1,
                              .src_size = element_size(types[XTI_OUT]),
                              .dst_size = element_size(types[XTI_IN]),
                              .has_fraction = spec->has_fraction,
                              .has_missing = spec->missing != XT_MISSING_NONE,
                              .passes_missing = spec->missing == XT_MISSING_PASS_ON,
                              .renormalizes = spec->missing == XT_MISSING_RENORMALIZE,
                              .fallback = spec->has_fraction ? spec->fallback : 0};
  if (!matrix.has_missing) return matrix;
  matrix.missing_value = spec->missing_value;
  memcpy(&matrix.missing_bits, &spec->missing_value, sizeof matrix.missing_bits);
  matrix.missing_is_nan = matrix.missing_bits << 1 > UINT64_C(0x7ff) << 53;
  if (matrix.src_size == sizeof(float) && !matrix.missing_is_nan) {
    const float rounded = (float)spec->missing_value;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    matrix.missing_bits = bits;
  }
  return matrix;
}

static int agree(const struct construction *work, const struct xti_matrix *matrix) {
  const struct Xt_remap_spec *spec = work->spec;
  struct xti_arguments arguments = {0};
  xti_arguments_add(&arguments,
                    "%d to %d bytes, masked %d, gradients %d, vector %d, fraction %d (%.17g), "
                    "missing %d (%.17g)",
                    matrix->src_size, matrix->dst_size, spec->has_masked_sources != 0,
                    spec->num_gradients, spec->is_vector != 0, matrix->has_fraction,
                    matrix->fallback, spec->missing, matrix->missing_value);
  return xti_agree_on(work->map.comm->wire, &arguments);
}

/* Links. */

static void fetch_links(struct construction *work) {
  const struct xti_list *list = work->lists[XTI_IN]->list;
  work->dst_indices = xti_alloc(list->count, sizeof *work->dst_indices);
  work->dst_positions = xti_alloc(list->count, sizeof *work->dst_positions);
  if (!xti_status() && list->count > 0) {
    work->num_dst = list->count;
    xti_list_expand(list, work->dst_indices);
    for (int i = 0; i < list->count; i++) work->dst_positions[i] = i;
    xti_sort_int64(work->dst_indices, work->dst_positions, list->count);
  }
  const struct xti_links *given = &work->weights->links;
  const int width = 1 + work->spec->num_gradients;
  struct xti_links narrowed = {0};
  if (given->width != width) {
    if (!xti_links_init(&narrowed, given->count, width))
      xti_links_append(&narrowed, given, 0, given->count);
    given = &narrowed;
  }
  xti_links_deliver(work->map.comm, given, work->dst_indices, work->num_dst, &work->links);
  xti_links_clear(&narrowed);
}

/* Drops the links whose source nobody holds, or refuses them. */
static int drop_masked(struct construction *work) {
  struct xti_links *links = &work->links;
  int64_t kept = 0;
  for (int64_t i = 0; i < links->count; i++) {
    if (work->points[i] < 0 && links->src[i] != XT_FIXED_VALUE) {
      if (work->spec->has_masked_sources) continue;
      return xti_fail(
          XT_ERR_NOT_FOUND,
          "has a link in %s from index %" XT_INT_FMT " to %" XT_INT_FMT
          ", but no rank holds that source. Check that the weights are for these grids, in this "
          "direction and numbering; if so, has_masked_sources leaves such links out",
          work->weights->shown.name, links->src[i], links->dst[i]);
    }
    if (kept < i) {
      links->dst[kept] = links->dst[i];
      links->src[kept] = links->src[i];
      work->points[kept] = work->points[i];
      memcpy(links->values + kept * links->width, links->values + i * links->width,
             (size_t)links->width * sizeof *links->values);
    }
    kept++;
  }
  links->count = kept;
  return 0;
}

/* A row's target is its position, for now. */
static int find_rows(struct construction *work) {
  const struct xti_links *links = &work->links;
  if (!(work->rows = xti_alloc(work->num_dst, sizeof *work->rows))) return xti_status();
  for (int i = 0, first = 0; i < work->num_dst; i++) {
    const Xt_int index = work->dst_indices[i];
    while (first < links->count && links->dst[first] < index) first++;
    int end = first;
    bool is_fixed = false;
    for (; end < links->count && links->dst[end] == index; end++)
      is_fixed |= links->src[end] == XT_FIXED_VALUE;
    if (is_fixed && end - first > 1)
      return xti_fail(XT_ERR_COLLISION,
                      "has a fixed value in %s for index %" XT_INT_FMT ", and another link to it",
                      work->weights->shown.name, index);
    if (end > first)
      work->rows[work->num_rows++] =
          (struct xti_row){first, is_fixed ? 0 : end - first, work->dst_positions[i]};
  }
  return 0;
}

/* Messages. */

static struct xti_pattern *source_elements(const struct xti_pattern *positions,
                                           const int *offsets) {
  if (!offsets) return xti_pattern_retain(positions);
  struct xti_place_table *elements = xti_place_table_new(positions->size);
  if (!elements) return NULL;
  xti_pattern_to_ints(positions, elements->values);
  for (int64_t i = 0; i < positions->size; i++) elements->values[i] = offsets[elements->values[i]];
  return xti_pattern_from_table(positions->size, elements);
}

static void keep_messages(const struct construction *work) {
  int64_t first = 0;
  for (enum xti_direction direction = XTI_OUT; direction <= XTI_IN; direction++) {
    const int count = work->map.count[direction];
    work->remap->messages[direction] = xti_alloc(count, sizeof(struct xti_xmap_message));
    for (int i = 0; i < count && !xti_status(); i++) {
      const struct xti_xmap_message *message = &work->map.list[direction][i];
      xti_remap_add_message(work->remap, direction, message->rank,
                            direction == XTI_OUT
                                ? source_elements(message->positions, work->spec->src_offsets)
                                : xti_pattern_run(first, message->positions->size));
      if (direction == XTI_IN) first += message->positions->size;
    }
  }
}

/* Gives the same status on all ranks. */
static int make_rows(struct construction *work) {
  const struct Xt_remap_spec *spec = work->spec;
  struct xti_comm *comm = work->map.comm;
  fetch_links(work);
  work->points = xti_find_link_sources(&work->map, work->lists[XTI_OUT], &work->links, work->remap);
  /* If another rank has failed, all sources seem to be missing here. */
  if (xti_agree(comm->wire)) return xti_status();
  if (!drop_masked(work)) find_rows(work);
  if (spec->is_vector) {
    if (xti_agree(comm->wire)) return xti_status();
    struct xti_axes *axes =
        xti_fetch_axes(&work->map, &spec->src_frame, work->lists[XTI_OUT]->list->count,
                       work->remap->matrix.tables.num_points);
    if (!xti_status())
      xti_rotate_links(&work->links, &work->points, work->rows, work->num_rows, axes,
                       &spec->dst_frame);
    free(axes);
  }
  for (int r = 0; spec->dst_offsets && r < work->num_rows; r++)
    work->rows[r].target = spec->dst_offsets[work->rows[r].target];
  if (!xti_status())
    xti_remap_set_rows(work->remap, &work->links, work->points, work->rows, work->num_rows);
  if (!xti_status()) keep_messages(work);
  return xti_agree(comm->wire);
}

static Xt_redist build(const struct construction *work, const struct xti_remap_request *request) {
  const struct xti_matrix *matrix = &work->remap->matrix.tables;
  struct xti_builder builder = {.comm = work->map.comm,
                                .num_arrays = matrix->num_inputs + matrix->has_fraction,
                                .map_id = work->map.id,
                                .distinct = !work->spec->dst_offsets,
                                .forms = {request->forms[XTI_OUT], request->forms[XTI_IN]},
                                .kind = "remap",
                                .start = work->start};
  struct xti_pattern *origin = xti_pattern_run(0, 1);
  const struct xti_placement plain = {.depth = 1, .origins = {origin, origin}};
  xti_remap_lower(&builder, work->remap, request->placement.depth ? &request->placement : &plain);
  xti_pattern_release(origin);
  Xt_redist redist = xti_redist_build(&builder, request->config);
  if (!xti_agree(work->map.comm->wire)) return redist;
  xt_redist_delete(redist);
  return NULL;
}

Xt_redist xti_remap_make(const struct xti_remap_request *request, struct xti_comm *comm) {
  struct construction work = {.weights = request->weights,
                              .lists = {request->lists[XTI_OUT], request->lists[XTI_IN]},
                              .spec = &request->spec,
                              .start = xti_usage_setup_start(),
                              .map.comm = xti_comm_retain(comm)};
  check_arguments(&work);
  const struct xti_matrix matrix = describe(work.spec, request->datatypes);
  work.remap = xti_remap_alloc(xti_remap_reverse);
  Xt_redist redist = NULL;
  if (!agree(&work, &matrix) && work.remap) {
    work.remap->matrix.tables = matrix;
    work.remap->datatypes[XTI_OUT] = request->datatypes[XTI_OUT];
    work.remap->datatypes[XTI_IN] = request->datatypes[XTI_IN];
    work.remap->id = work.map.id = xti_comm_next_id(work.map.comm);
    if (!make_rows(&work)) redist = build(&work, request);
  }
  if (work.remap) xti_matrix_release(&work.remap->matrix);
  free(work.rows);
  free(work.points);
  free(work.dst_positions);
  free(work.dst_indices);
  xti_links_clear(&work.links);
  xti_xmap_messages_clear(&work.map);
  return redist;
}

Xt_redist xt_remap_custom_new(Xt_weights weights, Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist,
                              MPI_Datatype src_datatype, MPI_Datatype dst_datatype,
                              const struct Xt_remap_spec *spec, MPI_Comm comm, Xt_config config) {
  XTI_API;
  struct xti_comm *twin = xti_comm_acquire(comm);
  if (!twin) return NULL;
  struct xti_remap_request request = {
      weights, {src_idxlist, dst_idxlist}, {src_datatype, dst_datatype}, .config = config};
  if (spec) request.spec = *spec;
  Xt_redist redist = xti_remap_make(&request, twin);
  xti_comm_release(twin);
  return redist;
}

Xt_redist xt_remap_new(Xt_weights weights, Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist,
                       MPI_Datatype datatype, MPI_Comm comm) {
  XTI_API;
  return xt_remap_custom_new(weights, src_idxlist, dst_idxlist, datatype, datatype, NULL, comm,
                             NULL);
}
