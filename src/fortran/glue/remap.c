/* The C side of api/remap.api. */
#include <string.h>

#include "fortran/glue/call.h"

Xt_weights f_xt_weights_new(Array src_indices, Array dst_indices, Array values, Array is_fixed,
                            Array needs_gradients) {
  BINDING;
  const int count = COUNT(src_indices, NULL);
  const int num_values = COUNT(values, NULL);
  const int width = count > 0 ? num_values / count : 1;
  if (COUNT(dst_indices, NULL) != count || width < 1 || width * count != num_values)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed %d sources, %d destinations and %d values", count,
             COUNT(dst_indices, NULL), num_values);
  struct Xt_links links = {.num_links = count,
                           .src_indices = INDICES(src_indices, count),
                           .dst_indices = INDICES(dst_indices, count),
                           .values = DATA(values, num_values),
                           .num_gradients = width - 1,
                           .needs_gradients = FLAG(needs_gradients)};
  const int *fixed = INTS(is_fixed, count);
  Xt_int *sources = fixed ? xtf_scratch(call, count, sizeof *sources) : NULL;
  if (call->failed) return NULL;
  for (int i = 0; sources && i < count; i++)
    sources[i] = fixed[i] ? XT_FIXED_VALUE : links.src_indices[i];
  if (sources) links.src_indices = sources;
  return xt_weights_custom_new(&links);
}

int64_t f_xt_weights_get_num_links(Xt_weights weights) {
  BINDING;
  struct Xt_links links;
  return xt_weights_get_links(weights, &links) ? -1 : links.num_links;
}

int f_xt_weights_get_num_gradients(Xt_weights weights) {
  BINDING;
  struct Xt_links links;
  return xt_weights_get_links(weights, &links) ? -1 : links.num_gradients;
}

void f_xt_weights_get_grid_sizes(Xt_weights weights, Array src_size, Array dst_size) {
  BINDING;
  struct Xt_links links = {0};
  xt_weights_get_links(weights, &links);
  Xt_int *src = INDICES_OUT(src_size, 1);
  Xt_int *dst = INDICES_OUT(dst_size, 1);
  if (src) *src = links.src_grid_size;
  if (dst) *dst = links.dst_grid_size;
}

void f_xt_weights_get_links(Xt_weights weights, Array src_indices, Array dst_indices,
                            Array values) {
  BINDING;
  struct Xt_links links;
  if (xt_weights_get_links(weights, &links) || links.num_links == 0) return;
  const int64_t num_values = links.num_links * (1 + links.num_gradients);
  Xt_int *sources = INDICES_OUT(src_indices, links.num_links);
  Xt_int *destinations = INDICES_OUT(dst_indices, links.num_links);
  double *copies = DATA_OUT(values, num_values);
  if (call->failed) return;
  memcpy(sources, links.src_indices, (size_t)links.num_links * sizeof *sources);
  memcpy(destinations, links.dst_indices, (size_t)links.num_links * sizeof *destinations);
  memcpy(copies, links.values, (size_t)num_values * sizeof *copies);
}

void f_xt_weights_delete(Array weights) {
  BINDING;
  DELETE_EACH(Xt_weights, weights, xt_weights_delete);
}

static struct Xt_vector_frame frame_of(struct call *call, Array longitudes, Array latitudes,
                                       Array angles) {
  const int count = longitudes ? COUNT(longitudes, NULL) : 0;
  return (struct Xt_vector_frame){count, DATA(longitudes, count), DATA(latitudes, count),
                                  DATA(angles, count)};
}

/* Each side has its longitudes, latitudes and angles. */
static void set_frames(struct call *call, struct Xt_remap_spec *spec, const Array src[3],
                       const Array dst[3]) {
  spec->is_vector = src[0] || dst[0];
  spec->src_frame = frame_of(call, src[0], src[1], src[2]);
  spec->dst_frame = frame_of(call, dst[0], dst[1], dst[2]);
}

static struct Xt_remap_spec spec_of(struct call *call, Array has_masked_sources,
                                    const int *num_gradients, const double *fallback,
                                    const int *missing, const double *missing_value) {
  if (missing && *missing != XT_MISSING_NONE && !missing_value)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed missing, but no missing_value");
  if (missing_value && !missing)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed missing_value, but not missing, which says what to do");
  return (struct Xt_remap_spec){.has_masked_sources = FLAG(has_masked_sources),
                                .num_gradients = num_gradients ? *num_gradients : 0,
                                .has_fraction = fallback != NULL,
                                .fallback = fallback ? *fallback : 0,
                                .missing = missing ? *missing : XT_MISSING_NONE,
                                .missing_value = missing_value ? *missing_value : 0};
}

Xt_redist f_xt_remap_new(Xt_weights weights, Xt_idxlist src_idxlist, Xt_idxlist dst_idxlist,
                         Handle datatype, Handle comm, Handle dst_datatype,
                         Array has_masked_sources, const int *num_gradients, const double *fallback,
                         const int *missing, const double *missing_value, Array src_longitudes,
                         Array src_latitudes, Array src_angles, Array dst_longitudes,
                         Array dst_latitudes, Array dst_angles, Array src_offsets,
                         Array dst_offsets, const Xt_config *config) {
  BINDING;
  const int num_src = src_idxlist ? xt_idxlist_get_num_indices(src_idxlist) : 0;
  const int num_dst = dst_idxlist ? xt_idxlist_get_num_indices(dst_idxlist) : 0;
  struct Xt_remap_spec spec =
      spec_of(call, has_masked_sources, num_gradients, fallback, missing, missing_value);
  set_frames(call, &spec, (Array[]){src_longitudes, src_latitudes, src_angles},
             (Array[]){dst_longitudes, dst_latitudes, dst_angles});
  spec.src_offsets = INTS(src_offsets, num_src);
  spec.dst_offsets = INTS(dst_offsets, num_dst);
  return xt_remap_custom_new(weights, src_idxlist, dst_idxlist, DATATYPE(datatype),
                             DATATYPE(dst_datatype ? dst_datatype : datatype), &spec, COMM(comm),
                             CONFIG(config));
}

Xt_redist f_xt_remap_layouts_new(Xt_weights weights, Xt_layout src, Xt_layout dst, Handle comm,
                                 Array has_masked_sources, const int *num_gradients,
                                 const double *fallback, const int *missing,
                                 const double *missing_value, Array src_longitudes,
                                 Array src_latitudes, Array src_angles, Array dst_longitudes,
                                 Array dst_latitudes, Array dst_angles) {
  BINDING;
  struct Xt_remap_spec spec =
      spec_of(call, has_masked_sources, num_gradients, fallback, missing, missing_value);
  set_frames(call, &spec, (Array[]){src_longitudes, src_latitudes, src_angles},
             (Array[]){dst_longitudes, dst_latitudes, dst_angles});
  return xt_remap_layouts_new(weights, src, dst, &spec, COMM(comm));
}

Xt_redist f_xt_registry_remap_new(Xt_registry registry, Xt_weights weights, Array src, Array dst,
                                  Array has_masked_sources, const int *num_gradients,
                                  const double *fallback, const int *missing,
                                  const double *missing_value, Array src_longitudes,
                                  Array src_latitudes, Array src_angles, Array dst_longitudes,
                                  Array dst_latitudes, Array dst_angles) {
  BINDING;
  struct Xt_remap_spec spec =
      spec_of(call, has_masked_sources, num_gradients, fallback, missing, missing_value);
  set_frames(call, &spec, (Array[]){src_longitudes, src_latitudes, src_angles},
             (Array[]){dst_longitudes, dst_latitudes, dst_angles});
  return xt_registry_remap_new(registry, weights, STRING(src), STRING(dst), &spec);
}

static void check_field(struct call *call, Array data, int count, MPI_Datatype datatype,
                        const char *name) {
  int size;
  MPI_Type_size(datatype, &size);
  if (COUNT(data, NULL) != count)
    xtf_fail(call, XT_ERR_ARGUMENT, "passed %d areas for the %d elements of %s", count,
             COUNT(data, NULL), name);
  if (count > 0 && (data->type != XT_TYPE_REAL || data->shape.element_size != size))
    xtf_fail(call, XT_ERR_ARGUMENT, "passed %s, whose type is not the remap's %d-byte real", name,
             size);
}

void f_xt_remap_conserve(Xt_redist remap, int method, Array src_data, Array src_areas,
                         Array dst_data, Array dst_areas, Array integrals) {
  BINDING;
  const int num_src = COUNT(src_areas, NULL);
  const int num_dst = COUNT(dst_areas, NULL);
  MPI_Datatype src_datatype = MPI_DATATYPE_NULL;
  MPI_Datatype dst_datatype = MPI_DATATYPE_NULL;
  xt_remap_get_datatypes(remap, &src_datatype, &dst_datatype);
  if (src_datatype == MPI_DATATYPE_NULL) return;
  check_field(call, src_data, num_src, src_datatype, "src_data");
  check_field(call, dst_data, num_dst, dst_datatype, "dst_data");
  xt_remap_conserve(remap, method, num_src, DATA(src_data, num_src), DATA(src_areas, num_src),
                    num_dst, DATA_OUT(dst_data, num_dst), DATA(dst_areas, num_dst),
                    DATA_OUT(integrals, 2));
}
