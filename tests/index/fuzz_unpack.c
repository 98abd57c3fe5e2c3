/* A libFuzzer target: unpacks two lists from any bytes, and checks that their queries agree with
 * one another. From a configured source folder:
 *
 *   MPICH_CC=clang mpicc -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
 *     -include config.h -Iinclude -Isrc tests/index/fuzz_unpack.c \
 *     $(find src/base src/index -name '*.c') -o fuzz_unpack
 *   ./fuzz_unpack -max_len=400 -use_value_profile=1 -max_total_time=600
 */
#include <crosstide/idxlist.h>
#include <stdlib.h>

#include "base/error.h"

enum { SMALL = 300 };

static void ignore(int status, const char *message, void *data) {
  (void)status;
  (void)message;
  (void)data;
}

static void require(bool right) {
  if (!right) abort();
}

static void check_position(Xt_idxlist list, int position) {
  Xt_int index;
  int found;
  require(xt_idxlist_get_index_at_position(list, position, &index) == 0);
  require(index >= xt_idxlist_get_min_index(list) && index <= xt_idxlist_get_max_index(list));
  require(xt_idxlist_get_position_of_index_off(list, index, &found, position) == 0 &&
          found == position);
}

static void check_intersection(Xt_idxlist src, Xt_idxlist dst) {
  int positions[SMALL], count = xt_idxlist_get_num_indices(dst);
  int missing = xt_idxlist_get_positions_of_indices(src, xt_idxlist_get_indices_const(dst), count,
                                                    positions, 0);
  Xt_idxlist common = xt_idxlist_get_intersection(src, dst);
  require(xt_idxlist_get_num_indices(common) == count - missing);
  xt_idxlist_delete(common);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  xti_running = true; /* lists need nothing else of xt_initialize, nor of MPI */
  xt_set_error_handler(ignore, NULL);
  Xt_idxlist lists[2];
  for (int i = 0, position = 0; i < 2; i++) {
    lists[i] = xt_idxlist_unpack((void *)data, (int)size, &position, MPI_COMM_SELF);
    require((size_t)position <= size);
    int count = xt_idxlist_get_num_indices(lists[i]);
    if (count <= 0) continue;
    check_position(lists[i], count / 3);
    check_position(lists[i], count - 1);
  }
  if (lists[0] && lists[1] && xt_idxlist_get_num_indices(lists[1]) <= SMALL)
    check_intersection(lists[0], lists[1]);
  xt_idxlist_delete(lists[0]);
  xt_idxlist_delete(lists[1]);
  return 0;
}
