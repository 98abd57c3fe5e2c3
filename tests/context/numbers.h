#ifndef TESTS_CONTEXT_NUMBERS_H
#define TESTS_CONTEXT_NUMBERS_H

#include "support/harness.h"

void try_all_numbers(void);

#endif
