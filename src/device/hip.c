/* AMD's runtime, HIP. The library only recognises its memory and waits for its work. It has no
 * kernels for these GPUs, and leaves their arrays to MPI.
 *
 * Any call of HIP starts it, which fixes the visible GPUs before the model may have chosen them.
 * Without a GPU, each call tries anew. So HIP is left alone until HSA, the layer below it, runs. */
#include <stdatomic.h>

#include "base/error.h"
#include "device/driver.h"

/* hipPointerAttribute_t, and room for members that a later version may add. */
struct attributes {
  int type, device;
  void *device_pointer, *host_pointer;
  int is_managed;
  unsigned flags;
  char spare[64];
};

static struct {
  int (*get_version)(int *version);
  int (*get_attributes)(struct attributes *attributes, const void *address);
  int (*take_last_error)(void);
  int (*get_device)(int *device);
  int (*set_device)(int device);
  int (*wait_for_device)(void);
  int (*wait_for_stream)(void *stream);
  int (*get_hsa_info)(int name, void *value); /* or NULL */
} hip;

static bool load(void *library) {
  if (!xti_find_function(library, "hipRuntimeGetVersion", &hip.get_version) ||
      !xti_find_function(library, "hipPointerGetAttributes", &hip.get_attributes) ||
      !xti_find_function(library, "hipGetLastError", &hip.take_last_error) ||
      !xti_find_function(library, "hipGetDevice", &hip.get_device) ||
      !xti_find_function(library, "hipSetDevice", &hip.set_device) ||
      !xti_find_function(library, "hipDeviceSynchronize", &hip.wait_for_device) ||
      !xti_find_function(library, "hipStreamSynchronize", &hip.wait_for_stream))
    return false;
  xti_find_function(library, "hsa_system_get_info", &hip.get_hsa_info);
  return true;
}

static bool may_have_started(void) {
  enum { HSA_SYSTEM_INFO_VERSION_MAJOR = 0, HSA_STATUS_ERROR_NOT_INITIALIZED = 0x100B };
  uint16_t version;
  return !hip.get_hsa_info || hip.get_hsa_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &version) !=
                                  HSA_STATUS_ERROR_NOT_INITIALIZED;
}

/* The value of hipMemoryTypeDevice. */
static int device_type(void) {
  enum { ROCM_6 = 60000000 }; /* which renumbered the types of memory */
  static atomic_int type;
  if (!type) {
    int version = ROCM_6;
    hip.get_version(&version);
    type = version >= ROCM_6 ? 2 : 1;
  }
  return type;
}

/* Before ROCm 6, the query fails for the host's memory. The model must not find that error. */
static bool locate(const void *address, struct xti_location *location) {
  if (!may_have_started()) return false;
  struct attributes found = {0};
  if (hip.get_attributes(&found, address)) {
    hip.take_last_error();
    return false;
  }
  *location = (struct xti_location){&xti_hip_driver, found.device, found.is_managed, NULL, 0};
  return found.type == device_type() || found.is_managed;
}

/* Managed memory moves to any GPU, so the thread's own is the one at work on it. */
static int wait_for_work(const struct xti_location *location, void *const *stream) {
  int current;
  int result = hip.get_device(&current);
  const bool switches = !result && !location->is_managed && current != location->ordinal;
  if (switches) result = hip.set_device(location->ordinal);
  if (!result) result = stream ? hip.wait_for_stream(*stream) : hip.wait_for_device();
  if (switches) hip.set_device(current);
  if (!result) return 0;
  return xti_fail(XT_ERR_SYSTEM, "got error %d from HIP while it waited for its GPU", result);
}

const struct xti_driver xti_hip_driver = {
    .vendor = "AMD",
    .file_name = "libamdhip64.so",
    .mpi_queries = {"MPIX_Query_hip_support", "MPIX_Query_rocm_support"},
    .load = load,
    .locate = locate,
    .wait = wait_for_work};
