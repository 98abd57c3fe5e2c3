/* The C side of api/mosaic.api. */
#include "fortran/glue/array.h"

Xt_mosaic f_xt_mosaic_new(Array sizes, Array contacts) {
  BINDING;
  const int count = COUNT(sizes, NULL);
  if (count % 2 || (sizes->rank > 1 && sizes->shape.dims[0].extent != 2))
    xtf_fail(call, XT_ERR_ARGUMENT, "passed sizes that are not (2, tiles)");
  const int num_contacts = contacts ? COUNT(contacts, NULL) : 0;
  return xt_mosaic_new(count / 2, INTS(sizes, count), num_contacts, DATA(contacts, num_contacts));
}

void f_xt_mosaic_delete(Array mosaic) {
  BINDING;
  DELETE_EACH(Xt_mosaic, mosaic, xt_mosaic_delete);
}

Xt_decomp f_xt_mosaic_decomp_new(Xt_mosaic mosaic, Handle comm) {
  return xt_mosaic_decomp_new(mosaic, COMM(comm));
}

Xt_redist f_xt_mosaic_halo_new(Xt_mosaic mosaic, Array layouts, Array stagger, Array is_vector,
                               const int *depth, const int *corners, Array keep_signs, Array masks,
                               const int *mask_ndims, Array fills) {
  BINDING;
  struct Xt_halo_field spare;
  const struct Xt_halo_field *fields =
      xtf_halo_fields(call, layouts, stagger, is_vector, masks, mask_ndims, fills, &spare);
  const struct Xt_mosaic_halo_spec spec = {.depth = depth ? *depth : 0,
                                           .corners = corners ? *corners : XT_CORNERS_UNIQUE,
                                           .keep_signs = FLAG(keep_signs)};
  return xt_mosaic_halo_new(mosaic, fields == &spare ? 1 : COUNT(layouts, NULL), fields, &spec);
}

Xt_redist f_xt_redist_signed_new(Xt_xmap xmap, Array components, Handle datatype,
                                 const Xt_config *config) {
  BINDING;
  const int count = components->rank > 1 ? (int)components->shape.dims[0].extent : 1;
  return xt_redist_signed_new(xmap, count, INTS(components, count * xtf_num_dst_positions(xmap)),
                              DATATYPE(datatype), CONFIG(config));
}
