/* Lists the values that go to each place, for an operator whose values may meet. */
#ifndef XTI_DEVICE_COLLISIONS_H
#define XTI_DEVICE_COLLISIONS_H

#include "device/tasks.h"

/* Sets `num_places`, `starts` and `values` of the launch, for arrays at `bases`. */
int xti_group_by_place(const struct xti_task_list *list, char *const *bases,
                       struct xti_tables *tables, struct xti_launch *launch);

#endif
