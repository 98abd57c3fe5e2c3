/* YAXT's settings. Only the exchange method has an effect; the others are stored and read back. */
#include <yaxt.h>

#include "base/config.h"
#include "base/error.h"

int xt_exchanger_id_by_name(const char *name) {
  XTI_API;
  return xti_check_pointer(name, "name") ? -1 : xti_exchanger_by_name(name);
}

int xt_config_set_exchange_method(Xt_config config, int method) {
  XTI_API;
  if (xti_config_check_setting(config, method, xt_exchanger_irecv_isend_ddt_packed + 1, "method"))
    return xti_status();
  xti_config_set_exchanger(config, method);
  return 0;
}

int xt_config_get_exchange_method(Xt_config config) {
  XTI_API;
  return xti_config_resolve(&config) ? -1 : config->exchange_method;
}

int xt_config_set_idxvec_autoconvert_size(Xt_config config, int cnvsize) {
  XTI_API;
  if (xti_check_pointer(config, "config")) return xti_status();
  xti_config_set_autoconvert_size(config, cnvsize);
  return 0;
}

int xt_config_get_idxvec_autoconvert_size(Xt_config config) {
  XTI_API;
  return xti_config_resolve(&config) ? -1 : config->idxvec_autoconvert_size;
}

int xt_config_set_sort_algorithm_by_id(Xt_config config, int algo) {
  XTI_API;
  if (xti_config_check_setting(config, algo, XT_MERGESORT + 1, "algo")) return xti_status();
  config->sort_algorithm = algo;
  return 0;
}

int xt_config_get_sort_algorithm_id(Xt_config config) {
  XTI_API;
  return xti_config_resolve(&config) ? -1 : config->sort_algorithm;
}

int xt_config_set_mem_saving(Xt_config config, int memconserve) {
  XTI_API;
  if (xti_check_pointer(config, "config")) return xti_status();
  config->mem_saving = memconserve != 0;
  return 0;
}

int xt_config_get_mem_saving(Xt_config config) {
  XTI_API;
  return xti_config_resolve(&config) ? -1 : config->mem_saving;
}

int xt_config_set_xmap_stripe_align(Xt_config config, int use_stripe_align) {
  XTI_API;
  if (xti_config_check_setting(config, use_stripe_align, XTI_STRIPE_ALIGN_AUTO + 1,
                               "use_stripe_align"))
    return xti_status();
  config->stripe_align = use_stripe_align;
  return 0;
}

int xt_config_get_xmap_stripe_align(Xt_config config) {
  XTI_API;
  return xti_config_resolve(&config) ? -1 : config->stripe_align;
}
