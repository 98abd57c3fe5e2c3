/* Prints the name of the GPU that the tests would use, and fails unless that is a real one. */
#include <stdio.h>

#include "cuda_client.h"

int main(void) {
  const char *failure = gpu_start_real();
  if (failure) {
    fprintf(stderr, "Nothing was tested: %s.\n", failure);
    return 1;
  }
  puts(gpu_description());
  return 0;
}
