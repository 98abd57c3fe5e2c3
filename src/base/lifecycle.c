#include "base/lifecycle.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/config.h"
#include "base/error.h"

bool xti_vectors_allowed, xti_report_wanted;

static bool ever_initialized;
static MPI_Group default_group;
static struct xti_finalizer *finalizers;
static pthread_mutex_t finalizers_lock = PTHREAD_MUTEX_INITIALIZER;

void xti_at_finalize(struct xti_finalizer *finalizer) {
  pthread_mutex_lock(&finalizers_lock);
  if (!finalizer->pending) {
    finalizer->pending = true;
    finalizer->next = finalizers;
    finalizers = finalizer;
  }
  pthread_mutex_unlock(&finalizers_lock);
}

MPI_Group xti_default_group(void) { return default_group; }

static bool read_switch(const char *variable, bool otherwise) {
  const char *value = getenv(variable);
  return value && *value ? strcmp(value, "0") != 0 : otherwise;
}

static int check_mpi_running(void) {
  int started, ended;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started && !ended) return 0;
  return xti_fail(XT_ERR_STATE, "called it %s", ended ? "after MPI_Finalize" : "before MPI_Init");
}

int xt_initialize(MPI_Comm default_comm) {
  XTI_API;
  if (check_mpi_running()) return xti_status();
  if (default_comm == MPI_COMM_NULL) return xti_fail(XT_ERR_ARGUMENT, "passed MPI_COMM_NULL");
  if (xti_running) return 0;
  if (xti_config_read_environment() || xti_mpi(MPI_Comm_group(default_comm, &default_group)))
    return xti_status();
  xti_vectors_allowed = read_switch("CROSSTIDE_VECTOR", true);
  xti_report_wanted = read_switch("CROSSTIDE_REPORT", false);
  xti_refill_reserve();
  xti_running = ever_initialized = true;
  return 0;
}

void xti_stop(void) {
  int ended;
  MPI_Finalized(&ended);

  /* After MPI_Finalize, which YAXT tolerates, no MPI object is left to free. */
  while (finalizers && !ended) {
    struct xti_finalizer *finalizer = finalizers;
    finalizers = finalizer->next;
    finalizer->pending = false;
    finalizer->run();
  }
  if (!ended) MPI_Group_free(&default_group);
  xti_running = false;
}

int xt_initialized(void) { return ever_initialized; }

int xt_finalized(void) { return ever_initialized && !xti_running; }

const char *xt_version(void) { return PACKAGE_VERSION; }
