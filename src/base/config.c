/* The settings of a config, and their defaults from the environment. */
#include "base/config.h"

#include <string.h>
#include <strings.h>
#include <yaxt.h>

#include "base/alloc.h"
#include "base/error.h"

enum { NUM_TRANSPORTS = XT_TRANSPORT_SHARED + 1, NUM_MTHREAD_MODES = XT_MT_OPENMP + 1 };
enum { AUTOCONVERT_SIZE = 128, MIN_AUTOCONVERT_SIZE = 4 }; /* as in YAXT */

/* Each table gives the names of a setting's values, and ends with a NULL name. */
struct choice {
  const char *name;
  int value;
};

static const struct choice transports[] = {{"auto", XT_TRANSPORT_AUTO},
                                           {"datatype", XT_TRANSPORT_DATATYPE},
                                           {"packed", XT_TRANSPORT_PACKED},
                                           {"shared", XT_TRANSPORT_SHARED},
                                           {NULL, 0}};
static const struct choice mthread_modes[] = {
    {"XT_MT_NONE", XT_MT_NONE}, {"XT_MT_OPENMP", XT_MT_OPENMP}, {NULL, 0}};
/* YAXT spells its default exchanger one way in strings and another in its enum. Both are taken. */
static const struct choice exchangers[] = {
    {"irecv_send", xt_exchanger_irecv_send},
    {"irecv_isend", xt_exchanger_irecv_isend},
    {"irecv_isend_packed", xt_exchanger_irecv_isend_packed},
    {"mix_irecv_isend", xt_exchanger_mix_isend_irecv},
    {"mix_isend_irecv", xt_exchanger_mix_isend_irecv},
    {"neigh_alltoall", xt_exchanger_neigh_alltoall},
    {"irecv_isend_ddt_packed", xt_exchanger_irecv_isend_ddt_packed},
    {NULL, 0}};

struct Xt_config_ xti_default_config;

const char *xti_transport_name(int transport) { return transports[transport].name; }

int xti_exchanger_by_name(const char *name) {
  for (const struct choice *choice = exchangers; choice->name; choice++)
    if (strcmp(name, choice->name) == 0) return choice->value;
  return -1;
}

/* Leaves `*value` alone where the variable is unset or empty. */
static int read_choice(const char *variable, const struct choice *choices, int *value) {
  const char *text = getenv(variable);
  if (!text || !*text) return 0;
  char known[200] = "";
  for (int i = 0, length = 0; choices[i].name; i++) {
    if (strcasecmp(text, choices[i].name) == 0) {
      *value = choices[i].value;
      return 0;
    }
    length += snprintf(known + length, sizeof known - (size_t)length, " %s", choices[i].name);
  }
  return xti_fail(XT_ERR_ARGUMENT, "has %s=%.60s, which is none of:%s", variable, text, known);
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

int xti_read_switch(const char *variable, int otherwise) {
  const char *value = getenv(variable);
  return value && *value ? strcmp(value, "0") != 0 : otherwise;
}

int xti_config_read_environment(void) {
  struct Xt_config_ *config = &xti_default_config;
  *config = (struct Xt_config_){.transport = -1,
                                .idxvec_autoconvert_size = AUTOCONVERT_SIZE,
                                .sort_algorithm = XT_QUICKSORT,
                                .stripe_align = XTI_STRIPE_ALIGN_AUTO};
  int method = xt_exchanger_mix_isend_irecv;
  int number;
  if (read_choice("CROSSTIDE_TRANSPORT", transports, &config->transport) ||
      read_choice("XT_CONFIG_DEFAULT_EXCHANGE_METHOD", exchangers, &method))
    return xti_status();
  config->transport_chosen = config->transport >= 0;
  xti_config_set_exchanger(config, method);
  if (read_number("XT_CONFIG_DEFAULT_IDXVEC_AUTOCONVERT_SIZE", &number))
    xti_config_set_autoconvert_size(config, number);

  const char *const mode = "XT_CONFIG_DEFAULT_MULTI_THREAD_MODE";
  if (read_number(mode, &config->mthread_mode) && config->mthread_mode < NUM_MTHREAD_MODES)
    return 0;
  return read_choice(mode, mthread_modes, &config->mthread_mode);
}

int xti_config_resolve(Xt_config *config) {
  if (*config) return 0;
  *config = &xti_default_config;
  return xti_check_running();
}

int xti_config_check_setting(Xt_config config, int value, int end, const char *name) {
  return xti_check_pointer(config, "config") ? xti_status() : xti_check_below(value, end, name);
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
  if (xti_config_check_setting(config, transport, NUM_TRANSPORTS, "transport")) return xti_status();
  config->transport = transport;
  config->transport_chosen = true;
  return 0;
}

int xt_config_get_transport(Xt_config config) {
  XTI_API;
  return xti_config_resolve(&config) ? -1 : config->transport;
}

int xt_config_set_redist_mthread_mode(Xt_config config, int mode) {
  XTI_API;
  if (xti_config_check_setting(config, mode, NUM_MTHREAD_MODES, "mode")) return xti_status();
  config->mthread_mode = mode;
  return 0;
}

int xt_config_get_redist_mthread_mode(Xt_config config) {
  XTI_API;
  return xti_config_resolve(&config) ? -1 : config->mthread_mode;
}
