/* Reading control messages, and ending the twins that all ranks have left. Nothing here waits. */
#ifndef XTI_COMM_SERVICE_H
#define XTI_COMM_SERVICE_H

#include "comm/deadlock.h"

/* Reads what has arrived on one twin, to which the caller holds a reference. */
void xti_service(struct xti_comm *comm);

/* The same for all twins. `search` is NULL unless this thread waits. It needs xti_twins_lock. */
void xti_service_all(struct xti_deadlock_search *search);

/* The same for the twins that this rank has left. Returns how many of them remain. */
int xti_service_leavers(void);

#endif
