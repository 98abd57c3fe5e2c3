/* A side in a GPU's own memory is served by the kernels, else by MPI, or refused. Managed memory is
 * the host's too, so the host serves it beside its own arrays, and wherever the kernels cannot. */
#include "redist/placement.h"

#include "device/memory.h"
#include "device/stream.h"
#include "device/tasks.h"
#include "op/op.h"

enum { NONE = -1 };

struct side {
  struct xti_location location; /* of an array in a GPU's own memory, or else of a managed one */
  int host_array;               /* one that is in neither */
};

static bool needs_gpu(const struct xti_location *location) {
  return location->driver && !location->is_managed;
}

static int add_address(struct side *side, int direction, int array, const void *address) {
  struct xti_location found;
  if (!xti_locate(address, &found))
    side->host_array = array;
  else if (!side->location.driver || (needs_gpu(&found) && !needs_gpu(&side->location)))
    side->location = found;
  if (!needs_gpu(&side->location)) return 0;
  if (side->host_array != NONE)
    return xti_fail(XT_ERR_ARGUMENT,
                    "passed %s array %d in host memory, and more of that side in GPU memory; each "
                    "side of an exchange lies wholly on the host or on one GPU",
                    xti_side_name(direction), side->host_array + 1);
  if (found.driver == side->location.driver &&
      (found.is_managed || found.ordinal == side->location.ordinal))
    return 0;
  return xti_fail(XT_ERR_ARGUMENT, "passed %s array %d on GPU %d, and more of that side on GPU %d",
                  xti_side_name(direction), array + 1, found.ordinal, side->location.ordinal);
}

/* An array that is given by byte displacements may span allocations, so both its ends count. */
static int locate_side(const struct xti_exchange *exchange, int direction, struct side *side) {
  const struct xti_schedule *schedule = exchange->schedule;
  *side = (struct side){.host_array = NONE};
  for (int a = 0; exchange->runs[direction] && a < schedule->num_arrays; a++) {
    const struct xti_pattern *used = schedule->arrays[a].footprint[direction];
    const char *base = xti_bases_of(exchange, direction)[a];
    if (used->size == 0) continue;
    if (add_address(side, direction, a, xti_place(base, used->low)) ||
        (schedule->arrays[a].from_bytes &&
         add_address(side, direction, a, xti_place(base, used->high - 1))))
      return xti_status();
  }
  return xti_choose_context(&side->location);
}

/* What a GPU cannot do. Each of these gives the words for that, or NULL. */

static const char *beyond_kernels(const struct xti_exchange *exchange) {
  const struct xti_schedule *schedule = exchange->schedule;
  if (exchange->op && exchange->op->function) return "an operator of its own";
  for (int i = 0; i < schedule->count[XTI_IN]; i++) {
    const struct xti_message *message = &schedule->routes[XTI_IN][i].message;
    for (int s = 0; (exchange->op || message->has_weights) && s < message->num_segments; s++)
      if ((exchange->op || xti_is_weighted(message->segments[s].weight)) &&
          !xti_kernels_know_numbers(message->segments[s].pattern))
        return "arithmetic on numbers of over 64 bits";
  }
  return NULL;
}

static const char *beyond_mpi(const struct xti_exchange *exchange, int direction) {
  const struct xti_schedule *schedule = exchange->schedule;
  if (direction == XTI_IN && exchange->op) return "an operator";
  if (direction == XTI_IN && schedule->num_products > 0) return "a remap";
  if (direction == XTI_IN && schedule->fills.count > 0) return "a fill value";
  for (int i = 0; i < schedule->count[direction]; i++) {
    const struct xti_message *message = &schedule->routes[direction][i].message;
    if (message->converts) return "a conversion";
    if (direction == XTI_IN && message->has_weights) return "a sign or a mean";
  }
  return NULL;
}

/* A user who asks for the datatype transport vouches for MPI. */
static bool mpi_takes(const struct xti_exchange *exchange, const struct xti_driver *driver) {
  return exchange->redist->config.transport == XT_TRANSPORT_DATATYPE ||
         xti_mpi_takes_gpu_memory(driver);
}

/* Gives whether the kernels serve. Where neither their compiler nor MPI will do, they are chosen
 * all the same, and the attempt to compile them says what is missing. */
static bool place_own_memory(const struct xti_exchange *exchange, int direction,
                             const struct xti_location *location) {
  const struct xti_driver *driver = location->driver;
  const bool uses_kernels =
      driver->kernels && (driver->kernels->has_compiler(location->context) ||
                          beyond_mpi(exchange, direction) || !mpi_takes(exchange, driver));
  const char *lacking = !uses_kernels         ? beyond_mpi(exchange, direction)
                        : direction == XTI_IN ? beyond_kernels(exchange)
                                              : NULL;
  if (lacking)
    xti_record(XT_ERR_ARGUMENT, "needs %s for a %s in GPU memory, which cannot run on an %s GPU",
               lacking, xti_side_name(direction), driver->vendor);
  else if (!uses_kernels && !mpi_takes(exchange, driver))
    xti_record(XT_ERR_ARGUMENT,
               "passed memory of an %s GPU, which needs an MPI that takes it; if this one does "
               "without saying so, set CROSSTIDE_GPU_AWARE_MPI=1",
               driver->vendor);
  return uses_kernels;
}

static bool kernels_serve_managed(const struct xti_exchange *exchange, int direction,
                                  const struct side *side) {
  const struct xti_kernel_driver *kernels = side->location.driver->kernels;
  return kernels && side->host_array == NONE &&
         !(direction == XTI_IN && beyond_kernels(exchange)) &&
         kernels->has_compiler(side->location.context);
}

int xti_place_sides(const struct xti_exchange *exchange, struct xti_side_placement placements[2]) {
  struct side sides[2];
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    struct side *side = &sides[direction];
    if (locate_side(exchange, direction, side)) return xti_status();
    struct xti_side_placement *placement = &placements[direction];
    *placement = (struct xti_side_placement){side->location, false};
    if (needs_gpu(&side->location))
      placement->uses_kernels = place_own_memory(exchange, direction, &side->location);
    else if (side->location.driver && kernels_serve_managed(exchange, direction, side))
      placement->uses_kernels = true;
    else
      placement->location.driver = NULL;
  }
  if (!xti_status()) xti_wait_for_earlier_work(&sides[XTI_OUT].location);
  if (!xti_status() && !xti_is_same_context(&sides[XTI_OUT].location, &sides[XTI_IN].location))
    xti_wait_for_earlier_work(&sides[XTI_IN].location);
  return xti_status();
}
