#include "base/config.h"

#include <strings.h>

#include "base/alloc.h"
#include "base/error.h"

enum { NUM_TRANSPORTS = XT_TRANSPORT_SHARED + 1, NUM_MTHREAD_MODES = XT_MT_OPENMP + 1 };

static const char *const transport_names[] = {"auto", "datatype", "packed", "shared", NULL};
static const char *const mthread_names[] = {"XT_MT_NONE", "XT_MT_OPENMP", NULL};

struct Xt_config_ xti_default_config;

const char *xti_transport_name(int transport) { return transport_names[transport]; }

/* Leaves `*choice` alone where the variable is unset or empty. */
static int read_choice(const char *variable, const char *const *names, int *choice) {
  const char *value = getenv(variable);
  if (!value || !*value) return 0;
  char known[200] = "";
  for (int i = 0, length = 0; names[i]; i++) {
    if (strcasecmp(value, names[i]) == 0) {
      *choice = i;
      return 0;
    }
    length += snprintf(known + length, sizeof known - (size_t)length, " %s", names[i]);
  }
  return xti_fail(XT_ERR_ARGUMENT, "has %s=%.60s, which is none of:%s", variable, value, known);
}

int xti_config_read_environment(void) {
  struct Xt_config_ *config = &xti_default_config;
  *config = (struct Xt_config_){0};
  if (read_choice("CROSSTIDE_TRANSPORT", transport_names, &config->transport)) return xti_status();
  return read_choice("XT_CONFIG_DEFAULT_MULTI_THREAD_MODE", mthread_names, &config->mthread_mode);
}

Xt_config xt_config_new(void) {
  XTI_API;
  if (xti_check_running()) return NULL;
  return xti_duplicate(&xti_default_config, 1, sizeof xti_default_config);
}

int xt_config_delete(Xt_config config) {
  free(config);
  return 0;
}

int xt_config_set_transport(Xt_config config, int transport) {
  XTI_API;
  if (xti_check_pointer(config, "config") ||
      xti_check_below(transport, NUM_TRANSPORTS, "transport"))
    return xti_status();
  config->transport = transport;
  return 0;
}

int xt_config_get_transport(Xt_config config) {
  XTI_API;
  return xti_check_pointer(config, "config") ? -1 : config->transport;
}

int xt_config_set_redist_mthread_mode(Xt_config config, int mode) {
  XTI_API;
  if (xti_check_pointer(config, "config") || xti_check_below(mode, NUM_MTHREAD_MODES, "mode"))
    return xti_status();
  config->mthread_mode = mode;
  return 0;
}

int xt_config_get_redist_mthread_mode(Xt_config config) {
  XTI_API;
  return xti_check_pointer(config, "config") ? -1 : config->mthread_mode;
}
