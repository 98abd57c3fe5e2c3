/* The results, for people, for scripts and as a picture. */
#ifndef TOOLS_REPORT_H
#define TOOLS_REPORT_H

#include "measure.h"

struct report {
  const struct options *options;
  const struct input *input;
  const struct results *results;
};

void report_text(const struct report *report, FILE *stream);
void report_json(const struct report *report, FILE *stream);
void report_svg(const struct report *report, FILE *stream);

static inline const char *plural(double count) { return count == 1 ? "" : "s"; }

/* Such as "866 points, 72 levels, 1 field of double, on 4 ranks". */
void describe_job(const struct report *report, FILE *stream);
/* What the two files are to the job, such as "Source". */
const char *file_role(const struct input *input, int file);

#endif
