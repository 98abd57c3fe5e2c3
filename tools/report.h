/* The results, for people, for scripts and as a picture. */
#ifndef TOOLS_REPORT_H
#define TOOLS_REPORT_H

#include "measure.h"
#include "traffic.h"

struct report {
  const struct options *options;
  const struct job *job;
  const struct traffic *traffic;
  const struct results *results; /* NULL if nothing was exchanged */
};

void report_text(const struct report *report, FILE *stream);
void report_json(const struct report *report, FILE *stream);
void report_svg(const struct report *report, FILE *stream);

static inline const char *plural(double count) { return count == 1 ? "" : "s"; }

static inline double imbalance(struct spread spread) {
  return spread.mean > 0 ? spread.max / spread.mean : 1;
}

/* Such as "866 points, 72 levels, 1 field of double, on 4 ranks". */
void describe_job(const struct report *report, FILE *stream);
/* Its path, or what stands in for it. */
const char *name_of_file(const struct report *report, int file);

#endif
