/* libFuzzer targets for the readers of dumps and, with -DMETIS, of graphs and partitions. From a
 * configured source folder:
 *
 *   MPICH_CC=clang mpicc -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
 *     -include config.h -Iinclude tests/tools/fuzz_readers.c \
 *     tools/{arrays,dump,format,metis,progress,scanner}.c -o fuzz_readers
 *   ./fuzz_readers -max_len=500 -use_value_profile=1 -max_total_time=600
 */
#include <stdlib.h>
#include <string.h>

#include "../../tools/dump.h"
#include "../../tools/metis.h"

static bool open_bytes(struct scanner *scanner, const void *data, size_t size) {
  if (size == 0) return false;
  if (scanner_open(scanner, "fuzz", fmemopen((void *)data, size, "r")) && !scanner->format)
    return true;
  scanner_close(scanner);
  return false;
}

/* A file is either accepted with its values in range, or refused with a line and a cause. */
static bool finish(struct scanner *scanner, bool read, struct array values, Xt_int low,
                   Xt_int high) {
  if (read == (scanner->cause[0] != '\0') || (!read && scanner->fault_line < 1)) abort();
  for (int64_t i = 0; read && i < values.count; i++)
    if (values.items[i] < low || values.items[i] > high) abort();
  scanner_close(scanner);
  return read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct scanner scanner;
#ifdef METIS
  const uint8_t *cut = memchr(data, '|', size); /* the partition follows this */
  struct rows graph = {0};
  struct array parts = {0};
  if (!open_bytes(&scanner, data, cut ? (size_t)(cut - data) : size)) return 0;
  bool read = graph_read(&scanner, &graph);
  if (finish(&scanner, read, graph.values, 1, graph.ends.count) && cut &&
      open_bytes(&scanner, cut + 1, size - (size_t)(cut + 1 - data))) {
    int64_t num_parts;
    read = partition_read(&scanner, graph.ends.count, &parts, &num_parts);
    if (finish(&scanner, read, parts, 0, num_parts - 1) && parts.count != graph.ends.count) abort();
  }
  rows_free(&graph);
  free(parts.items);
#else
  struct dump dump = {0};
  if (!open_bytes(&scanner, data, size)) return 0;
  const bool read = dump_read(&scanner, &dump);
  finish(&scanner, read, dump.slots.values, 0, dump.points);
  rows_free(&dump.slots);
#endif
  return 0;
}
