/* Writes a pattern as 64-bit words, and reads it back, in time linear in its nodes and tables. Each
 * node is a header, then its table if it has one, then its child or its parts. The format is for
 * processes of one machine that run the same library, and is never stored. */
#include <string.h>

#include "base/alloc.h"
#include "pattern/node.h"

/* The words of a header. For a run, COUNT is its length. */
enum { KIND, OFFSET, COUNT, STRIDE, TABLE_LOW, TABLE_HIGH, HEADER_WORDS };

static int64_t table_length(int64_t kind, int64_t count) {
  if (kind == XTI_RUNS) return 2 * count + 1;
  return kind == XTI_LIST ? count : 0;
}

static int64_t words_for_ints(int64_t count) { return (count + 1) / 2; }

int64_t xti_pattern_serialize(const struct xti_pattern *pattern, int64_t *words) {
  const struct xti_place_table *table = pattern->table;
  const int64_t length = table_length(pattern->kind, pattern->count);
  int64_t used = HEADER_WORDS + words_for_ints(length);
  if (words) {
    words[used - 1] = 0; /* an odd table fills only half of it */
    words[KIND] = pattern->kind;
    words[OFFSET] = pattern->offset;
    words[COUNT] = pattern->kind == XTI_RUN ? pattern->size : pattern->count;
    words[STRIDE] = pattern->stride;
    words[TABLE_LOW] = table ? table->low : 0;
    words[TABLE_HIGH] = table ? table->high : 0;
    if (table) memcpy(words + HEADER_WORDS, table->values, (size_t)length * sizeof(int));
  }
  if (pattern->child) used += xti_pattern_serialize(pattern->child, words ? words + used : NULL);
  for (int64_t i = 0; pattern->kind == XTI_SEQUENCE && i < pattern->count; i++)
    used += xti_pattern_serialize(pattern->parts[i].pattern, words ? words + used : NULL);
  return used;
}

static struct xti_place_table *read_table(const int64_t *header, const int64_t **words) {
  const int64_t length = table_length(header[KIND], header[COUNT]);
  struct xti_place_table *table = xti_place_table_new(length);
  if (!table) return NULL;
  table->low = header[TABLE_LOW];
  table->high = header[TABLE_HIGH];
  memcpy(table->values, *words, (size_t)length * sizeof(int));
  *words += words_for_ints(length);
  return table;
}

/* After a failure `*words` points anywhere, so nothing more may be read. */
static struct xti_pattern *read_parts(int64_t count, const int64_t **words) {
  struct xti_pattern **parts = xti_alloc(count, sizeof *parts);
  if (!parts) return NULL;
  for (int64_t i = 0; i < count; i++)
    parts[i] = i == 0 || parts[i - 1] ? xti_pattern_deserialize(words) : NULL;
  struct xti_pattern *sequence = xti_node_sequence(count, parts);
  free(parts);
  return sequence;
}

struct xti_pattern *xti_pattern_deserialize(const int64_t **words) {
  const int64_t *header = *words;
  const int64_t count = header[COUNT];
  const int64_t stride = header[STRIDE];
  *words += HEADER_WORDS;
  if (header[KIND] == XTI_RUN) return xti_pattern_run(header[OFFSET], count);
  struct xti_pattern *node;
  if (header[KIND] == XTI_LOOP) {
    node = xti_pattern_loop(count, stride, xti_pattern_deserialize(words));
  } else if (header[KIND] == XTI_SEQUENCE) {
    node = read_parts(count, words);
  } else {
    struct xti_place_table *table = read_table(header, words);
    if (!table) return NULL;
    node = header[KIND] == XTI_RUNS
               ? xti_node_runs(table, count, stride, NULL)
               : xti_node_list(table, count, stride, xti_pattern_deserialize(words));
  }
  return xti_pattern_shift(node, header[OFFSET]);
}
