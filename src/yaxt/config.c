/* YAXT's settings. */
#include <string.h>
#include <yaxt.h>

#include "base/config.h"
#include "base/error.h"

int xt_exchanger_id_by_name(const char *name) {
  XTI_API;
  if (xti_check_pointer(name, "name")) return -1;
  for (int method = 0; xti_exchanger_names[method]; method++)
    if (strcmp(name, xti_exchanger_names[method]) == 0) return method;
  return -1;
}

int xt_config_set_exchange_method(Xt_config config, int method) {
  XTI_API;
  if (xti_check_pointer(config, "config") ||
      xti_check_below(method, xt_exchanger_irecv_isend_ddt_packed + 1, "method"))
    return xti_status();
  xti_config_set_exchanger(config, method);
  return 0;
}

int xt_config_get_exchange_method(Xt_config config) {
  XTI_API;
  return !config && xti_check_running() ? -1 : xti_config_or_default(config)->exchange_method;
}

int xt_config_set_idxvec_autoconvert_size(Xt_config config, int cnvsize) {
  XTI_API;
  if (xti_check_pointer(config, "config")) return xti_status();
  xti_config_set_autoconvert_size(config, cnvsize);
  return 0;
}

int xt_config_get_idxvec_autoconvert_size(Xt_config config) {
  XTI_API;
  return !config && xti_check_running() ? -1
                                        : xti_config_or_default(config)->idxvec_autoconvert_size;
}
