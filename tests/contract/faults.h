/* The parts of test_faults. */
#ifndef TESTS_CONTRACT_FAULTS_H
#define TESTS_CONTRACT_FAULTS_H

#include "ring.h"
#include "support/heap.h"

/* Each makes, uses, checks and frees some objects, and stops at the first failure on any rank. */
struct job {
  const char *name;
  void (*run)(void);
  bool depends_on_transport;
};

extern const struct job jobs[]; /* ended by one without a name */

#endif
