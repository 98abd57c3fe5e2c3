/** \file
 * Settings for the `_custom_new` constructors. Wherever a config is read, NULL stands for the
 * defaults. All of these functions are *local*.
 */
#ifndef CROSSTIDE_CONFIG_H
#define CROSSTIDE_CONFIG_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/** How a message travels. */
enum Xt_transport {
  XT_TRANSPORT_AUTO,     /**< The fastest for each message. */
  XT_TRANSPORT_DATATYPE, /**< MPI derived types: only MPI touches the arrays. */
  XT_TRANSPORT_PACKED,   /**< Crosstide's kernels around plain MPI messages. */
  XT_TRANSPORT_SHARED    /**< Shared memory between ranks of a node; packed elsewhere. */
};

/** Whether an exchange may use more than the calling thread. */
enum Xt_mthread_mode {
  XT_MT_NONE,  /**< It does not. */
  XT_MT_OPENMP /**< Large copies open an OpenMP parallel region. */
};

/** Makes a config with the defaults, which follow the environment as xt_initialize() found it. */
Xt_config xt_config_new(void);

/** Frees a config. NULL is ignored. */
int xt_config_delete(Xt_config config);

/** Forces a value of Xt_transport. The default comes from `CROSSTIDE_TRANSPORT`: `auto`,
 * `datatype`, `packed` or `shared`. The two ends of a message need not agree. */
int xt_config_set_transport(Xt_config config, int transport);

/** The value of Xt_transport that a config asks for. */
int xt_config_get_transport(Xt_config config);

/** Sets a value of Xt_mthread_mode. The default comes from
 * `XT_CONFIG_DEFAULT_MULTI_THREAD_MODE`: `XT_MT_NONE` or `XT_MT_OPENMP`. */
int xt_config_set_redist_mthread_mode(Xt_config config, int mode);

/** The value of Xt_mthread_mode that a config asks for. */
int xt_config_get_redist_mthread_mode(Xt_config config);

#ifdef __cplusplus
}
#endif

#endif
