/* Reads a ParallelIO decomposition dump. Memory is allocated as data is read, so a header that
 * claims a huge size cannot exhaust it. */
#include "dump.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum {
  OLD_VERSION = 1001, /* of ParallelIO 1: no keywords, and no sizes */
  KNOWN_VERSION = 2001,
  SMALL_GRID = 1 << 24, /* a larger grid needs a slot for every MAX_SPARSITY points */
  MAX_SPARSITY = 1000
};

bool is_too_sparse(int64_t points, int64_t listed) {
  return points > SMALL_GRID && points / MAX_SPARSITY > listed;
}

bool dump_check_density(struct scanner *scanner, const struct dump *dump) {
  if (!is_too_sparse(dump->points, dump->slots.values.count)) return true;
  return scanner_fail(scanner, dump->sizes_line,
                      "the grid claims %" PRId64
                      " points, but all ranks together list only %" PRId64,
                      dump->points, dump->slots.values.count);
}

bool dump_add_size(struct scanner *scanner, int64_t line, struct dump *dump, int64_t size) {
  if (dump->num_dims == 0) dump->points = 1;
  if (size > MAX_POINTS / dump->points)
    return scanner_fail(scanner, line, "the grid has more than %" PRId64 " points", MAX_POINTS);
  dump->sizes[dump->num_dims++] = size;
  dump->points *= size;
  return true;
}

int dump_get_sizes(const struct dump *dump, enum size_order order, int64_t sizes[MAX_DUMP_DIMS]) {
  int count = 0;
  for (int d = 0; d < dump->num_dims; d++) {
    const int64_t size = dump->sizes[order == SLOWEST_FIRST ? dump->num_dims - 1 - d : d];
    if (size > 1) sizes[count++] = size;
  }
  return count;
}

/* A graph of 1001 cells starts alike, but no neighbour on its next line is 0. */
bool dump_is_version_1001(const struct scanner *scanner) {
  const char *text = scanner->head + strspn(scanner->head, "\xef\xbb\xbf");
  char version[6];
  char rank[3];
  int header_length = 0;
  return sscanf(text, " %5s %*[0-9]%n %2s", version, &header_length, rank) == 2 &&
         strcmp(version, "1001") == 0 && strcmp(rank, "0") == 0 &&
         strchr("\r\n", text[header_length + (int)strspn(text + header_length, " \t")]);
}

static bool read_old_header(struct scanner *scanner, struct dump *dump, int64_t *num_ranks) {
  int64_t version;
  dump->sizes_line = scanner->line;
  return scanner_integer(scanner, "the version", OLD_VERSION, OLD_VERSION, &version) &&
         scanner_integer(scanner, "the number of ranks", 1, MAX_FILE_RANKS, num_ranks);
}

static bool read_header(struct scanner *scanner, struct dump *dump, int64_t *num_ranks) {
  int64_t version, num_dims;
  scanner_find_word(scanner, false);
  if (dump_is_version_1001(scanner)) return read_old_header(scanner, dump, num_ranks);
  if (strncmp(scanner->head, "netcdf ", strlen("netcdf ")) == 0)
    return scanner_fail(scanner, 1,
                        "is the text that ncdump prints: turn it into netCDF with ncgen");
  if (!scanner_keyword(scanner, "version") ||
      !scanner_integer(scanner, "the version", 0, INT_MAX, &version))
    return false;
  if (version != KNOWN_VERSION)
    return scanner_fail(scanner, scanner->line,
                        "is version %" PRId64 ", and only %d has this header", version,
                        KNOWN_VERSION);
  if (!scanner_keyword(scanner, "npes") ||
      !scanner_integer(scanner, "npes", 1, MAX_FILE_RANKS, num_ranks) ||
      !scanner_keyword(scanner, "ndims") ||
      !scanner_integer(scanner, "ndims", 1, MAX_DUMP_DIMS, &num_dims))
    return false;
  while (dump->num_dims < num_dims) {
    int64_t size;
    scanner_find_word(scanner, false);
    if (!scanner_integer(scanner, "a size of the grid", 1, MAX_POINTS, &size) ||
        !dump_add_size(scanner, scanner->line, dump, size))
      return false;
  }
  dump->sizes_line = scanner->line;
  return scanner_end_line(scanner, "as many sizes as ndims says");
}

/* As in ParallelIO, any index below 1 is a hole. */
static bool read_index(struct scanner *scanner, struct dump *dump) {
  int64_t index;
  const int64_t lowest = scanner->next == '-' ? INT64_MIN : 0;
  if (!scanner_integer(scanner, "an index", lowest, dump->num_dims ? dump->points : MAX_POINTS,
                       &index))
    return false;
  if (index > dump->points) dump->points = index;
  array_push(&dump->slots.values, index > 0 ? index : 0);
  return true;
}

static bool read_rank(struct scanner *scanner, struct dump *dump, int64_t rank) {
  int64_t number, count;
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
    if (!read_index(scanner, dump)) return false;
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
  return dump_check_density(scanner, dump) && !scanner->cause[0];
}
