/* Parses the encoding of a distribution, or compares a distribution with one. The grammar is:
 *
 *   encoding  = [number ":"] dimension {"," dimension}
 *   dimension = "*" | "block" | "balanced" | "sizes(" number {"," number} ")"
 *             | "cyclic" ["(" (number | "?") ")"]
 */
#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/error.h"
#include "decomp/distribution.h"

struct parser {
  const char *text, *at;
  int ndims, element_size, kinds[XT_MAX_DIMS], arguments[XT_MAX_DIMS];
  int *block_sizes;
  int64_t num_blocks, capacity;
};

static int refuse(const struct parser *parser, const char *expected) {
  return xti_fail(XT_ERR_ARGUMENT,
                  "passed the distribution \"%.150s\", which needs %s at offset %td", parser->text,
                  expected, parser->at - parser->text);
}

/* The next character that is no space. The locale has no say here. */
static char peek(struct parser *parser) {
  parser->at += strspn(parser->at, " \t\n\v\f\r");
  return *parser->at;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static int lower_case(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

static bool take(struct parser *parser, const char *word) {
  peek(parser);
  size_t length = 0;
  for (; word[length]; length++)
    if (lower_case(parser->at[length]) != word[length]) return false;
  parser->at += length;
  return true;
}

static int read_number(struct parser *parser, int least, int *number) {
  int64_t value = is_digit(peek(parser)) ? 0 : -1;
  const char *end = parser->at;
  for (; is_digit(*end) && value <= INT_MAX; end++) value = 10 * value + (*end - '0');
  if (value < least || value > INT_MAX)
    return refuse(parser, least ? "a number from 1 to 2^31 - 1" : "a number from 0 to 2^31 - 1");
  parser->at = end;
  *number = (int)value;
  return 0;
}

static int read_sizes(struct parser *parser, int *count) {
  if (!take(parser, "(")) return refuse(parser, "\"(\"");
  do {
    if (*count == INT_MAX) return refuse(parser, "\")\"");
    if (xti_reserve(&parser->block_sizes, &parser->capacity, parser->num_blocks + 1, sizeof(int)) ||
        read_number(parser, 0, &parser->block_sizes[parser->num_blocks++]))
      return xti_status();
    ++*count;
  } while (take(parser, ","));
  return take(parser, ")") ? 0 : refuse(parser, "\",\" or \")\"");
}

static int read_chunk(struct parser *parser, int *kind, int *chunk) {
  *chunk = 1;
  if (!take(parser, "(")) return 0;
  if (take(parser, "?"))
    *kind = XT_DIST_CYCLIC_BOUND;
  else if (read_number(parser, 1, chunk))
    return xti_status();
  return take(parser, ")") ? 0 : refuse(parser, "\")\"");
}

static int read_dimension(struct parser *parser) {
  int *kind = &parser->kinds[parser->ndims], *argument = &parser->arguments[parser->ndims++];
  for (*kind = 0; !take(parser, xti_dist_words[*kind]); ++*kind)
    if (*kind == XT_DIST_CYCLIC) return refuse(parser, "*, block, balanced, sizes or cyclic");
  if (*kind == XT_DIST_SIZES) return read_sizes(parser, argument);
  return *kind == XT_DIST_CYCLIC ? read_chunk(parser, kind, argument) : 0;
}

static int read_encoding(struct parser *parser) {
  if (is_digit(peek(parser))) {
    if (read_number(parser, 0, &parser->element_size)) return xti_status();
    if (!take(parser, ":")) return refuse(parser, "\":\"");
  }
  for (;;) {
    if (read_dimension(parser)) return xti_status();
    if (!peek(parser)) return 0;
    if (parser->ndims == XT_MAX_DIMS) return refuse(parser, "to end, after 7 dimensions,");
    if (!take(parser, ",")) return refuse(parser, "\",\"");
  }
}

Xt_distribution xt_distribution_parse(const char *encoding) {
  XTI_API;
  if (xti_check_pointer(encoding, "the distribution")) return NULL;
  struct parser parser = {.text = encoding, .at = encoding};
  Xt_distribution distribution = NULL;
  if (!read_encoding(&parser))
    distribution = xt_distribution_new(parser.ndims, parser.element_size, parser.kinds,
                                       parser.arguments, parser.block_sizes);
  free(parser.block_sizes);
  return distribution;
}

static bool dimension_matches(const struct xti_dim_distribution *have,
                              const struct xti_dim_distribution *want) {
  if (want->kind == XT_DIST_CYCLIC_BOUND && have->kind == XT_DIST_CYCLIC) return true;
  return have->kind == want->kind && have->chunk == want->chunk &&
         have->num_blocks == want->num_blocks &&
         !memcmp(have->block_sizes, want->block_sizes, (size_t)want->num_blocks * sizeof(int));
}

int xt_distribution_matches(Xt_distribution distribution, const char *encoding) {
  XTI_API;
  if (xti_check_pointer(distribution, "the distribution")) return -1;
  Xt_distribution want = xt_distribution_parse(encoding);
  if (!want) return -1;
  bool matches = want->ndims == distribution->ndims &&
                 (!want->element_size || want->element_size == distribution->element_size);
  for (int d = 0; matches && d < want->ndims; d++)
    matches = dimension_matches(&distribution->dims[d], &want->dims[d]);
  xt_distribution_delete(want);
  return matches;
}
