/* The C loop that from_fortran.f90 compares its Fortran calls with. */
#include <crosstide.h>

struct job {
  Xt_redist redist;
  void *src, *dst;
};

void exchange_from_c(void *data);

void exchange_from_c(void *data) {
  const struct job *job = data;
  xt_redist_s_exchange1(job->redist, job->src, job->dst);
}
