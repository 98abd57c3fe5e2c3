/* The C side of the registry in api/decomp.api. */
#include "fortran/glue/call.h"

Xt_registry f_xt_registry_new(Handle comm, const Xt_config *config) {
  BINDING;
  return xt_registry_custom_new(COMM(comm), CONFIG(config));
}

void f_xt_registry_delete(Array registry) {
  BINDING;
  DELETE_EACH(Xt_registry, registry, xt_registry_delete);
}

void f_xt_registry_add(Xt_registry registry, Array name, const Xt_decomp *decomp) {
  BINDING;
  xt_registry_add(registry, STRING(name), decomp ? *decomp : NULL);
}

void f_xt_registry_add_layout(Xt_registry registry, Array name, const Xt_layout *layout) {
  BINDING;
  xt_registry_add_layout(registry, STRING(name), layout ? *layout : NULL);
}

Xt_redist f_xt_registry_exchange_new(Xt_registry registry, Array src, Array dst,
                                     Array allow_unowned, Array fill) {
  BINDING;
  const struct Xt_coupling_spec spec = {FLAG(allow_unowned), fill ? DATA(fill, 1) : NULL,
                                        fill ? &fill->shape : NULL};
  return xt_registry_exchange_new(registry, STRING(src), STRING(dst), &spec);
}

Xt_redist f_xt_registry_get_redist(Xt_registry registry, Array src, Array dst, Handle datatype,
                                   const int *num_levels) {
  BINDING;
  return xt_registry_get_redist(registry, STRING(src), STRING(dst), DATATYPE(datatype),
                                num_levels ? *num_levels : 1);
}

void f_xt_registry_drop(Xt_registry registry, Array name) {
  BINDING;
  xt_registry_drop(registry, STRING(name));
}

void f_xt_registry_drop_redist(Xt_registry registry, Array src, Array dst, Handle datatype,
                               const int *num_levels) {
  BINDING;
  xt_registry_drop_redist(registry, STRING(src), STRING(dst), DATATYPE(datatype),
                          num_levels ? *num_levels : 1);
}

void f_xt_registry_print(Xt_registry registry, const int *unit) {
  BINDING;
  xt_registry_print(registry, STREAM(unit));
}
