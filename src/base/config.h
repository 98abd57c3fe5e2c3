/* The settings behind Xt_config. */
#ifndef XTI_BASE_CONFIG_H
#define XTI_BASE_CONFIG_H

#include <crosstide/config.h>
#include <stdbool.h>

struct Xt_config_ {
  int transport;
  int mthread_mode;
  bool transport_chosen; /* by its own name, so that no exchanger changes it */
  /* YAXT's settings, kept so that its clients read back what they set. */
  int exchange_method;
  int idxvec_autoconvert_size;
};

/* What constructors without a config use; xt_initialize reads it from the environment. */
extern struct Xt_config_ xti_default_config;
int xti_config_read_environment(void);

static inline Xt_config xti_config_or_default(Xt_config config) {
  return config ? config : &xti_default_config;
}

const char *xti_transport_name(int transport);

/* YAXT's settings. The names are those of enum Xt_exchangers, and end with NULL. */
extern const char *const xti_exchanger_names[];
void xti_config_set_exchanger(Xt_config config, int method);
void xti_config_set_autoconvert_size(Xt_config config, int size);

#endif
