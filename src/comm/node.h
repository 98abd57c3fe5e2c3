/* Which ranks of a twin share this rank's node. Asking MPI takes MPI_Comm_split_type, which is half
 * the cost of a new twin. So the process remembers the answers, and a communicator whose ranks have
 * all been seen before needs no communication. */
#ifndef XTI_COMM_NODE_H
#define XTI_COMM_NODE_H

#include "comm/twin.h"

/* Whether this process knows, of each rank of an intracommunicator, if it is on its node. */
bool xti_nodes_are_known(MPI_Comm intracomm);

/* Sets `node` and `node_last`. It is collective unless `known` is true, which it is on all ranks or
 * on none. It gives only its own failure. */
int xti_find_node(struct xti_comm *comm, bool known);

void xti_forget_nodes(void);

#endif
