/* The run report that CROSSTIDE_REPORT asks for. */
#ifndef XTI_RUNTIME_REPORT_H
#define XTI_RUNTIME_REPORT_H

#include <mpi.h>

/* Collective over the group, whose first rank prints it. */
void xti_print_report(MPI_Group group);

#endif
