/* A remap's links, sorted to the ranks and slots of their destinations. Both functions need the
 * job's weights and slots. */
#ifndef TOOLS_LINKS_H
#define TOOLS_LINKS_H

#include "job.h"

/* The first link whose destination some rank holds but whose source none does, or -1. */
int64_t find_link_without_source(const struct job *job);

/* Fills the job's degrees, neighbours and factors. */
void deal_out_links(struct job *job);

#endif
