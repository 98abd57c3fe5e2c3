/* Reading the files that the command line names. */
#ifndef TOOLS_INPUT_H
#define TOOLS_INPUT_H

#include "job.h"
#include "options.h"

/* Lays the job out for the running ranks, or with --traffic for those of the files. Complains and
 * gives false if it cannot. Free the job in either case. */
bool input_load(const struct options *options, int running_ranks, struct job *job);
void job_free(struct job *job);

#endif
