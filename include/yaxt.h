/** \file
 * The names that only YAXT's clients need. With crosstide.h, this is all that YAXT 0.10.2 declares.
 * Everything here is *local*.
 */
#ifndef YAXT_H
#define YAXT_H

#include <crosstide.h>
#include <limits.h>
#include <stdlib.h>

#endif
