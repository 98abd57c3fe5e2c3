/* A libFuzzer target for the distribution parser. From a build folder:
 *
 *   clang -g -O1 -fsanitize=fuzzer,address,undefined -include config.h -I../include -I../src \
 *     ../tests/decomp/fuzz_distribution.c ../src/decomp/{parse,distribution}.c \
 *     ../src/base/{alloc,error}.c $(pkg-config --cflags --libs mpich) -o fuzz_distribution
 */
#include <crosstide.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void count_error(int status, const char *message, void *count) {
  if (status != XT_ERR_ARGUMENT || !strstr(message, "at offset")) abort();
  ++*(int *)count;
}

/* Any text is refused with one error, or has a canonical form that parses back to itself. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  int errors = 0;
  xti_running = true; /* the parser needs no MPI */
  xt_set_error_handler(count_error, &errors);
  char *text = strndup((const char *)data, size);
  Xt_distribution parsed = xt_distribution_parse(text);
  if (parsed) {
    Xt_distribution again = xt_distribution_parse(xt_distribution_encode(parsed));
    if (!again || strcmp(xt_distribution_encode(again), xt_distribution_encode(parsed)) != 0 ||
        xt_distribution_matches(again, text) != 1)
      abort();
    xt_distribution_delete(again);
  }
  if (errors != !parsed) abort();
  xt_distribution_delete(parsed);
  xt_set_error_handler(NULL, NULL);
  free(text);
  return 0;
}
