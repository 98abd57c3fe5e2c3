/* Turns links into compressed sparse rows, in time that is linear unless rows are long.
 *
 * The entries of a row get the order that fixes the bits of its sum. The rows are sorted by length
 * within short windows: the processor can then predict where each sum ends, and the operands and
 * results of neighbouring rows still share the cache. */
#include "remap/rows.h"

#include <limits.h>

#include "base/alloc.h"
#include "base/arith.h"
#include "base/error.h"

enum { WINDOW = 256, NUM_LENGTHS = 64, SHORT_ROW = 24 };

static void destroy(struct xti_shared_matrix *matrix) {
  struct xti_remap *remap = (struct xti_remap *)matrix;
  for (int direction = XTI_OUT; direction <= XTI_IN; direction++) {
    for (int i = 0; i < remap->num_messages[direction]; i++)
      xti_pattern_release(remap->messages[direction][i].positions);
    free(remap->messages[direction]);
  }
  free(matrix->tables.starts);
  free(matrix->tables.columns);
  free(matrix->tables.weights);
  free(matrix->tables.norms);
  free(matrix->tables.band_ends);
  free(matrix->tables.fixed_values);
  free(matrix->tables.targets);
  free(matrix->tables.ordinals);
  free(remap->point_indices);
  free(remap->row_indices);
  free(remap);
}

struct xti_remap *xti_remap_alloc(Xt_redist (*reverse)(Xt_redist redist)) {
  struct xti_remap *remap = xti_alloc_zeroed(1, sizeof *remap);
  if (!remap) return NULL;
  atomic_init(&remap->matrix.references, 1);
  remap->matrix.destroy = destroy;
  remap->matrix.reverse = reverse;
  return remap;
}

struct term {
  Xt_int index;
  const double *weights;
  int width, point;
};

/* Only a reverse has two points with one index: copies of a destination, whose values may differ.
 */
static int by_index_then_weights(const void *left, const void *right) {
  const struct term *a = left, *b = right;
  if (a->index != b->index) return a->index < b->index ? -1 : 1;
  for (int k = 0; k < a->width; k++)
    if (a->weights[k] != b->weights[k]) return a->weights[k] < b->weights[k] ? -1 : 1;
  return (a->point > b->point) - (a->point < b->point);
}

static void sort_terms(const struct xti_links *links, const int *points, struct xti_row row,
                       struct term *terms) {
  for (int i = 0; i < row.count; i++) {
    const int64_t link = row.first + i;
    const struct term next = {links->src[link], links->values + link * links->width, links->width,
                              points[link]};
    int at = i;
    for (; row.count <= SHORT_ROW && at > 0 && by_index_then_weights(&next, &terms[at - 1]) < 0;
         at--)
      terms[at] = terms[at - 1];
    terms[at] = next;
  }
  if (row.count > SHORT_ROW) qsort(terms, (size_t)row.count, sizeof *terms, by_index_then_weights);
}

static void order_rows(struct xti_matrix *matrix, const struct xti_row *rows, int count) {
  int placed = 0;
  int fixed = matrix->num_rows;
  for (int64_t first = 0; first < count; first += WINDOW) {
    const int end = (int)xti_min(first + WINDOW, count);
    int next[NUM_LENGTHS + 1] = {0};
    for (int64_t r = first; r < end; r++) next[xti_min(rows[r].count, NUM_LENGTHS)]++;
    for (int length = 1; length <= NUM_LENGTHS; length++) {
      const int rows_of_length = next[length];
      next[length] = placed;
      placed += rows_of_length;
    }
    for (int r = (int)first; r < end; r++)
      matrix->ordinals[rows[r].count ? next[xti_min(rows[r].count, NUM_LENGTHS)]++ : fixed++] = r;
  }
}

static void write_entries(struct xti_matrix *matrix, int row, const struct term *terms, int count,
                          int64_t num_entries) {
  const int inputs = matrix->num_inputs;
  int64_t entry = matrix->starts[row];
  for (const struct term *term = terms; term < terms + count; term++) {
    if (matrix->norms) matrix->norms[entry / inputs] = term->weights[term->width - 1];
    for (int input = 0; input < inputs; input++, entry++) {
      matrix->columns[entry] = input * matrix->num_points + term->point;
      for (int output = 0; output < matrix->num_outputs; output++)
        matrix->weights[output * num_entries + entry] = term->weights[output * inputs + input];
    }
  }
  matrix->starts[row + 1] = entry;
}

static bool ends_band(const struct xti_matrix *matrix, int row) {
  const int64_t *starts = matrix->starts + row;
  return row == matrix->num_rows - 1 || starts[2] - starts[1] != starts[1] - starts[0];
}

static int find_bands(struct xti_matrix *matrix) {
  int count = 0;
  for (int row = 0; row < matrix->num_rows; row++) count += ends_band(matrix, row);
  if (!(matrix->band_ends = xti_alloc(count, sizeof *matrix->band_ends))) return XT_ERR_MEMORY;
  for (int row = 0; row < matrix->num_rows; row++)
    if (ends_band(matrix, row)) matrix->band_ends[matrix->num_bands++] = row + 1;
  return 0;
}

int xti_remap_set_rows(struct xti_remap *remap, const struct xti_links *links, const int *points,
                       const struct xti_row *rows, int count) {
  struct xti_matrix *matrix = &remap->matrix.tables;
  if (xti_matrix_num_operands(matrix) > INT_MAX)
    return xti_fail(XT_ERR_RANGE, "needs %" PRId64 " source values a level, which overflows an int",
                    xti_matrix_num_operands(matrix));
  int64_t num_links = 0;
  int64_t longest = 0;
  for (int r = 0; r < count; r++) {
    num_links += rows[r].count;
    longest = xti_max(longest, rows[r].count);
    matrix->num_fixed += rows[r].count == 0;
  }
  matrix->num_rows = count - matrix->num_fixed;
  const int64_t num_entries = num_links * matrix->num_inputs;
  matrix->starts = xti_alloc_zeroed((int64_t)matrix->num_rows + 1, sizeof *matrix->starts);
  matrix->columns = xti_alloc(num_entries, sizeof *matrix->columns);
  matrix->weights = xti_alloc(num_entries * matrix->num_outputs, sizeof *matrix->weights);
  if (links->width > matrix->num_inputs * matrix->num_outputs)
    matrix->norms = xti_alloc(num_links, sizeof *matrix->norms);
  matrix->fixed_values = xti_alloc(matrix->num_fixed, sizeof *matrix->fixed_values);
  matrix->targets = xti_alloc(count, sizeof *matrix->targets);
  matrix->ordinals = xti_alloc(count, sizeof *matrix->ordinals);
  remap->row_indices = xti_alloc(count, sizeof *remap->row_indices);
  struct term *terms = xti_alloc(longest, sizeof *terms);
  if (!xti_status()) order_rows(matrix, rows, count);
  for (int r = 0; r < count && !xti_status(); r++) {
    const struct xti_row row = rows[matrix->ordinals[r]];
    matrix->targets[r] = row.target;
    remap->row_indices[r] = links->dst[row.first];
    if (row.count == 0) {
      matrix->fixed_values[r - matrix->num_rows] = links->values[(int64_t)row.first * links->width];
      continue;
    }
    sort_terms(links, points, row, terms);
    write_entries(matrix, r, terms, row.count, num_entries);
  }
  free(terms);
  return xti_status() ? xti_status() : find_bands(matrix);
}
