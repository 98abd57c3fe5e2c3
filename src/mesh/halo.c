/* xt_mesh_halo_new: one redist for fields on several meshes, each with its levels and blocks. The
 * meshes already know their messages, so this only turns positions into bytes, in linear time. */
#include <crosstide/redist.h>
#include <crosstide/xmap.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"
#include "comm/agree.h"
#include "mesh/mesh.h"
#include "pattern/element.h"
#include "redist/builder.h"
#include "xmap/build.h"

/* Every field is an array (block_length, num_levels, blocks), fastest first. */
struct field_array {
  int64_t block_length, num_levels;
  bool has_columns; /* each point travels with all its levels */
  struct xti_pattern *item;
  int64_t extent;
};

static int check_field(const struct Xt_mesh_field *field, const struct xti_comm *comm) {
  if (xti_check_pointer(field->mesh, "a field's mesh") ||
      xti_check_count(field->num_levels, "number of levels") ||
      xti_check_count(field->block_length, "block length") ||
      xti_check_below(field->level_order, XT_LEVELS_FASTEST + 1, "level_order"))
    return xti_status();
  if (field->level_order == XT_LEVELS_FASTEST && field->block_length > 0)
    return xti_fail(XT_ERR_ARGUMENT, "passed a block length (%d) with XT_LEVELS_FASTEST",
                    field->block_length);
  int relation = MPI_IDENT;
  if (field->mesh->comm != comm) MPI_Comm_compare(field->mesh->comm->wire, comm->wire, &relation);
  if (relation == MPI_IDENT || relation == MPI_CONGRUENT) return 0;
  return xti_fail(XT_ERR_MISMATCH, "passed meshes on different communicators");
}

static struct field_array array_of(const struct Xt_mesh_field *field) {
  struct field_array array = {.block_length = field->block_length,
                              .num_levels = xti_max(field->num_levels, 1),
                              .has_columns = field->level_order == XT_LEVELS_FASTEST};
  if (array.block_length == 0)
    array.block_length = array.has_columns ? 1 : xti_max(field->mesh->field_size, 1);
  array.item = xti_pattern_of_element(field->datatype, &array.extent);
  bool overflow = false;
  const int64_t points = (int64_t)field->mesh->field_size + array.block_length;
  xti_mul(points * array.num_levels, array.extent, &overflow);
  if (overflow) xti_record(XT_ERR_RANGE, "passed a field whose size overflows a byte offset");
  return array;
}

/* In elements, on the first level. */
static struct xti_pattern *offsets_in_blocks(const struct field_array *array,
                                             const struct xti_pattern *positions) {
  const int64_t length = array->block_length;
  if (array->num_levels == 1 || positions->high <= length) return xti_pattern_retain(positions);
  int *places = xti_positions_array(positions);
  struct xti_span *spans = places ? xti_alloc(positions->size, sizeof *spans) : NULL;
  for (int64_t i = 0; spans && i < positions->size; i++)
    spans[i] =
        (struct xti_span){places[i] / length * length * array->num_levels + places[i] % length, 1};
  struct xti_pattern *offsets = spans ? xti_pattern_from_spans(positions->size, spans) : NULL;
  free(places);
  free(spans);
  return offsets;
}

static struct xti_pattern *bytes_of(const struct field_array *array,
                                    const struct xti_pattern *positions) {
  struct xti_pattern *item = xti_pattern_retain(array->item);
  if (array->has_columns)
    return xti_pattern_expand(xti_pattern_retain(positions), array->num_levels * array->extent,
                              xti_pattern_loop(array->num_levels, array->extent, item));
  return xti_pattern_loop(
      array->num_levels, array->block_length * array->extent,
      xti_pattern_expand(offsets_in_blocks(array, positions), array->extent, item));
}

/* With one level, any array that is long enough will do. */
static struct xti_array_form form_of(const struct field_array *array) {
  if (array->num_levels == 1) return (struct xti_array_form){0};
  return (struct xti_array_form){.ndims = 2,
                                 .has_blocks = true,
                                 .point_size = array->extent,
                                 .extents = {array->block_length, array->num_levels}};
}

static void add_field(struct xti_builder *builder, int number, const struct Xt_mesh_field *field,
                      struct xti_arguments *arguments, struct xti_array_form *form) {
  if (check_field(field, builder->comm)) return;
  const int num_rings = field->num_rings ? field->num_rings : field->mesh->depth;
  const struct field_array array = array_of(field);
  Xt_xmap xmap = xti_status() ? NULL : xt_mesh_xmap_new(field->mesh, num_rings);
  struct xti_xmap_messages map = {0};
  if (xmap && !xti_xmap_read(xmap, &map)) {
    for (enum xti_direction side = XTI_OUT; side <= XTI_IN; side++)
      for (int m = 0; m < map.count[side]; m++) {
        const struct xti_xmap_message *message = &map.list[side][m];
        xti_builder_add(builder, side, message->rank, bytes_of(&array, message->positions))->array =
            number;
      }
    *form = form_of(&array);
    arguments->hash = xti_hash(arguments->hash, field->mesh->id);
    xti_arguments_add(arguments, "%s%d rings of %" PRId64 " levels%s of %" PRId64 " bytes",
                      number > 0 ? ", " : "", num_rings, array.num_levels,
                      array.has_columns ? " (fastest)" : "", array.item->size);
  }
  xti_xmap_messages_clear(&map);
  xt_xmap_delete(xmap);
  xti_pattern_release(array.item);
}

/* Any one mesh lets a rank tell the others of its mistakes. */
static struct xti_comm *find_comm(int num_fields, const struct Xt_mesh_field *fields) {
  if (xti_check_array(fields, num_fields, "fields")) return NULL;
  for (int f = 0; f < num_fields; f++)
    if (fields[f].mesh) return fields[f].mesh->comm;
  xti_record(XT_ERR_ARGUMENT, "passed no field with a mesh");
  return NULL;
}

Xt_redist xt_mesh_halo_new(int num_fields, const struct Xt_mesh_field *fields, Xt_config config) {
  XTI_API;
  if (xti_check_running()) return NULL;
  struct xti_builder builder = {.comm = find_comm(num_fields, fields),
                                .num_arrays = num_fields,
                                .kind = "mesh halo",
                                .start = xti_usage_setup_start()};
  if (!builder.comm) return NULL;
  MPI_Comm wire = builder.comm->wire;
  struct xti_arguments arguments = {0};
  struct xti_array_form *forms = xti_alloc_zeroed(num_fields, sizeof *forms);
  for (int f = 0; forms && f < num_fields && !xti_status(); f++)
    add_field(&builder, f, &fields[f], &arguments, &forms[f]);
  Xt_redist redist = NULL;
  if (xti_agree_on(wire, &arguments))
    xti_builder_clear(&builder);
  else
    redist = xti_redist_build(&builder, config);
  for (int f = 0; redist && forms && f < num_fields; f++)
    xti_redist_set_forms(redist, f, (struct xti_array_form[]){forms[f], forms[f]});
  free(forms);
  if (!xti_agree(wire)) return redist;
  xt_redist_delete(redist);
  return NULL;
}
