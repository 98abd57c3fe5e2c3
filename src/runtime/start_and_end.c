/* xt_initialize and xt_finalize, and what MPI_Finalize does for a program that leaves out the
 * second.
 */
#include "base/alloc.h"
#include "base/config.h"
#include "base/error.h"
#include "base/lifecycle.h"
#include "comm/comm.h"
#include "device/memory.h"
#include "runtime/report.h"
#include "transport/pool.h"

static bool ever_initialized;
static MPI_Group default_group; /* its communicator may have been freed since */

/* A program that is linked with both MPICH and Open MPI crashes in one of its first MPI calls,
 * often before xt_initialize. So this looks for a symbol of the other MPI when the library is
 * loaded. It only warns, since a layer that translates between the two may be at work. */
#if defined(__ELF__) && (defined(OPEN_MPI) || defined(MPICH))
#ifdef OPEN_MPI
#define OWN_MPI "Open MPI"
#define OTHER_MPI "MPICH"
#define OTHER_MPI_SYMBOL MPIR_Dup_fn
#else
#define OWN_MPI "MPICH"
#define OTHER_MPI "Open MPI"
#define OTHER_MPI_SYMBOL ompi_mpi_comm_world
#endif
extern char OTHER_MPI_SYMBOL __attribute__((weak));

__attribute__((constructor)) static void warn_of_other_mpi(void) {
  if (&OTHER_MPI_SYMBOL)
    fputs("crosstide: the library was built for " OWN_MPI
          ", but this program is linked with " OTHER_MPI
          ". Build both with the compiler wrappers of one MPI.\n",
          stderr);
}
#endif

static int check_mpi_running(void) {
  int started;
  int ended;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started && !ended) return 0;
  return xti_fail(XT_ERR_STATE, "called it %s", ended ? "after MPI_Finalize" : "before MPI_Init");
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while MPI can still be used. */
static int on_mpi_finalize(MPI_Comm self, int key, void *value, void *state) {
  (void)self;
  (void)key;
  (void)value;
  (void)state;
  const int token = xt_call_begin("MPI_Finalize");
  xt_finalize();
  xti_comms_end();
  xti_pool_clear();
  xt_call_end(token);
  return MPI_SUCCESS;
}

static void watch_mpi(void) {
  int key;
  int level;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_mpi_finalize, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  MPI_Comm_free_keyval(&key);
  MPI_Query_thread(&level);
  xti_thread_multiple = level == MPI_THREAD_MULTIPLE;
}

int xt_initialize(MPI_Comm default_comm) {
  XTI_API;
  if (check_mpi_running()) return xti_status();
  if (default_comm == MPI_COMM_NULL) return xti_fail(XT_ERR_ARGUMENT, "passed MPI_COMM_NULL");
  if (xti_running) return 0;
  if (xti_config_read_environment() || xti_mpi(MPI_Comm_group(default_comm, &default_group)))
    return xti_status();
  xti_vectors_allowed = xti_read_switch("CROSSTIDE_VECTOR", true);
  xti_report_wanted = xti_read_switch("CROSSTIDE_REPORT", false);
  xti_watch_for_drivers();
  xti_refill_reserve();
  if (!ever_initialized) watch_mpi();
  xti_running = ever_initialized = true;
  return 0;
}

int xt_finalize(void) {
  XTI_API;
  if (!xti_running) return 0;
  if (xti_report_wanted) xti_print_report(default_group);
  xti_run_finalizers();
  xti_running = false;
  xti_comms_finalize();
  xti_pool_clear();
  MPI_Group_free(&default_group);
  return xti_status();
}

int xt_initialized(void) { return ever_initialized; }

int xt_finalized(void) { return ever_initialized && !xti_running; }

const char *xt_version(void) { return PACKAGE_VERSION; }
