#include "base/config.h"

#include <strings.h>
#include <yaxt.h>

#include "base/alloc.h"
#include "base/error.h"

enum { NUM_TRANSPORTS = XT_TRANSPORT_SHARED + 1, NUM_MTHREAD_MODES = XT_MT_OPENMP + 1 };
enum { AUTOCONVERT_SIZE = 128, MIN_AUTOCONVERT_SIZE = 4 }; /* as in YAXT */

static const char *const transport_names[] = {"auto", "datatype", "packed", "shared", NULL};
static const char *const mthread_names[] = {"XT_MT_NONE", "XT_MT_OPENMP", NULL};
const char *const xti_exchanger_names[] = {"irecv_send",
                                           "irecv_isend",
                                           "irecv_isend_packed",
                                           "mix_isend_irecv",
                                           "neigh_alltoall",
                                           "irecv_isend_ddt_packed",
                                           NULL};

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

/* Whether the variable holds a number from 0 to INT_MAX, and nothing else. */
static bool read_number(const char *variable, int *number) {
  const char *value = getenv(variable);
  if (!value || !*value) return false;
  char *end;
  const long long parsed = strtoll(value, &end, 0);
  if (*end || parsed < 0 || parsed > INT_MAX) return false;
  *number = (int)parsed;
  return true;
}

void xti_config_set_exchanger(Xt_config config, int method) {
  config->exchange_method = method;
  /* A client that picks one of these may count on only MPI touching its arrays. */
  const bool only_mpi = method == xt_exchanger_irecv_send || method == xt_exchanger_irecv_isend ||
                        method == xt_exchanger_neigh_alltoall;
  if (!config->transport_chosen)
    config->transport = only_mpi ? XT_TRANSPORT_DATATYPE : XT_TRANSPORT_AUTO;
}

void xti_config_set_autoconvert_size(Xt_config config, int size) {
  if (size >= MIN_AUTOCONVERT_SIZE) config->idxvec_autoconvert_size = size;
}

int xti_config_read_environment(void) {
  struct Xt_config_ *config = &xti_default_config;
  *config = (struct Xt_config_){.transport = -1, .idxvec_autoconvert_size = AUTOCONVERT_SIZE};
  int method = xt_exchanger_mix_isend_irecv, number;
  if (read_choice("CROSSTIDE_TRANSPORT", transport_names, &config->transport) ||
      read_choice("XT_CONFIG_DEFAULT_EXCHANGE_METHOD", xti_exchanger_names, &method))
    return xti_status();
  config->transport_chosen = config->transport >= 0;
  xti_config_set_exchanger(config, method);
  if (read_number("XT_CONFIG_DEFAULT_IDXVEC_AUTOCONVERT_SIZE", &number))
    xti_config_set_autoconvert_size(config, number);

  const char *const mode = "XT_CONFIG_DEFAULT_MULTI_THREAD_MODE";
  if (read_number(mode, &config->mthread_mode) && config->mthread_mode < NUM_MTHREAD_MODES)
    return 0;
  return read_choice(mode, mthread_names, &config->mthread_mode);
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
  config->transport_chosen = true;
  return 0;
}

int xt_config_get_transport(Xt_config config) {
  XTI_API;
  return !config && xti_check_running() ? -1 : xti_config_or_default(config)->transport;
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
  return !config && xti_check_running() ? -1 : xti_config_or_default(config)->mthread_mode;
}
