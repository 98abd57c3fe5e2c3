/* Reads a ParallelIO decomposition dump. Memory is allocated as data is read, so a header that
 * claims a huge size cannot exhaust it. */
#include "dump.h"

#include <ctype.h>
#include <limits.h>

#define MAX_POINTS (INT64_C(1) << 40)
enum {
  KNOWN_VERSION = 2001,
  SMALL_GRID = 1 << 24, /* a larger grid needs a slot for every MAX_SPARSITY points */
  MAX_SPARSITY = 1000
};

static bool read_header(struct scanner *scanner, struct dump *dump, int64_t *num_ranks) {
  int64_t version, num_dims;
  scanner_find_word(scanner, false);
  if (!scanner_keyword(scanner, "version") ||
      !scanner_integer(scanner, "the version", 0, INT_MAX, &version))
    return false;
  if (version != KNOWN_VERSION)
    return scanner_fail(scanner, scanner->line, "is version %" PRId64 ", and only %d is known",
                        version, KNOWN_VERSION);
  if (!scanner_keyword(scanner, "npes") ||
      !scanner_integer(scanner, "npes", 1, MAX_FILE_RANKS, num_ranks) ||
      !scanner_keyword(scanner, "ndims") ||
      !scanner_integer(scanner, "ndims", 1, MAX_DUMP_DIMS, &num_dims))
    return false;
  for (dump->points = 1; dump->num_dims < num_dims; dump->num_dims++) {
    int64_t *size = &dump->sizes[dump->num_dims];
    scanner_find_word(scanner, false);
    if (!scanner_integer(scanner, "a size of the grid", 1, MAX_POINTS, size)) return false;
    if (*size > MAX_POINTS / dump->points)
      return scanner_fail(scanner, scanner->line, "the grid has more than %" PRId64 " points",
                          MAX_POINTS);
    dump->points *= *size;
  }
  dump->sizes_line = scanner->line;
  return scanner_end_line(scanner, "as many sizes as ndims says");
}

static bool read_rank(struct scanner *scanner, struct dump *dump, int64_t rank) {
  int64_t number, count, index;
  if (!scanner_find_word(scanner, false) || isalpha(scanner->next))
    return scanner_fail(scanner, scanner->word_line,
                        "the ranks end before rank %" PRId64 ", which npes promises", rank);
  if (!scanner_integer(scanner, "the rank", 0, INT_MAX, &number)) return false;
  if (number != rank)
    return scanner_fail(scanner, scanner->line, "expected rank %" PRId64 ", but found %" PRId64,
                        rank, number);
  if (!scanner_integer(scanner, "the number of indices", 0, INT_MAX, &count)) return false;
  const int64_t claim_line = scanner->line;
  for (int64_t i = 0; i < count; i++) {
    if (!scanner_find_word(scanner, false))
      return scanner_fail(scanner, scanner->word_line,
                          "the file ends after %" PRId64 " of rank %" PRId64 "'s %" PRId64
                          " indices",
                          i, rank, count);
    if (!scanner_integer(scanner, "an index", 0, dump->points, &index)) return false;
    array_push(&dump->slots.values, index);
  }
  rows_end(&dump->slots);
  return scanner_at_line_end(scanner) ||
         scanner_fail(scanner, claim_line,
                      "rank %" PRId64 " claims %" PRId64
                      " indices, but that many end in the middle of line %" PRId64,
                      rank, count, scanner->line);
}

bool dump_read(struct scanner *scanner, struct dump *dump) {
  int64_t num_ranks;
  if (!read_header(scanner, dump, &num_ranks)) return false;
  for (int64_t rank = 0; rank < num_ranks; rank++)
    if (!read_rank(scanner, dump, rank)) return false;
  /* What follows is a stack trace, which starts with no number. */
  if (scanner_find_word(scanner, false) && isdigit(scanner->next))
    return scanner_fail(scanner, scanner->line,
                        "numbers go on after the %" PRId64 " ranks that npes promises", num_ranks);
  if (dump->points > SMALL_GRID && dump->points / MAX_SPARSITY > dump->slots.values.count)
    return scanner_fail(scanner, dump->sizes_line,
                        "the grid claims %" PRId64
                        " points, but all ranks together list only %" PRId64,
                        dump->points, dump->slots.values.count);
  return !scanner->cause[0];
}
