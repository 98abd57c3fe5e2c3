/* The settings behind Xt_config. */
#ifndef XTI_BASE_CONFIG_H
#define XTI_BASE_CONFIG_H

#include <crosstide/config.h>

struct Xt_config_ {
  int transport;
  int mthread_mode;
  /* YAXT's settings, kept so that its clients read back what they set. */
  int exchange_method;
  int idxvec_autoconvert_size;
};

/* What constructors without a config use; xt_initialize reads it from the environment. */
extern struct Xt_config_ xti_default_config;
int xti_config_read_environment(void);

const char *xti_transport_name(int transport);

#endif
