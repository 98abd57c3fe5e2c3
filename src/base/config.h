/* The settings behind Xt_config. */
#ifndef XTI_BASE_CONFIG_H
#define XTI_BASE_CONFIG_H

#include <crosstide/config.h>
#include <stdbool.h>

struct Xt_config_ {
  int transport;
  int mthread_mode;
  bool transport_chosen; /* set explicitly, so an exchange method does not change it */
  /* YAXT's settings, kept so that its clients read back what they set. */
  int exchange_method;
  int idxvec_autoconvert_size;
  int sort_algorithm;
  int stripe_align;
  bool mem_saving;
  void *bucket_generator; /* the client's; it may have been freed, so it is never dereferenced */
};

enum { XTI_STRIPE_ALIGN_AUTO = 2 };

/* What constructors without a config use; xt_initialize reads it from the environment. */
extern struct Xt_config_ xti_default_config;
int xti_config_read_environment(void);

/* 0 for a variable that is "0", 1 for any other text, and `otherwise` if it is unset or empty. */
int xti_read_switch(const char *variable, int otherwise);

static inline Xt_config xti_config_or_default(Xt_config config) {
  return config ? config : &xti_default_config;
}

/* For a getter: replaces NULL by the defaults, and fails if xt_initialize has not read them. */
int xti_config_resolve(Xt_config *config);
/* For a setter whose value runs from 0 to `end` - 1. */
int xti_config_check_setting(Xt_config config, int value, int end, const char *name);

const char *xti_transport_name(int transport);

/* YAXT's settings. An unknown name gives -1. */
int xti_exchanger_by_name(const char *name);
void xti_config_set_exchanger(Xt_config config, int method);
void xti_config_set_autoconvert_size(Xt_config config, int size);

#endif
