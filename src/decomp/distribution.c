/* Making, reading and encoding distributions. */
#include "decomp/distribution.h"

#include "base/alloc.h"
#include "base/error.h"

enum { NUMBER_LENGTH = 11, WORD_LENGTH = 24 }; /* in an encoding, with their punctuation */

const char *const xti_dist_words[XTI_NUM_DIST_KINDS] = {"*",     "block",  "balanced",
                                                        "sizes", "cyclic", "cyclic(?)"};

int xti_check_ndims(int ndims) {
  if (ndims >= 1 && ndims <= XT_MAX_DIMS) return 0;
  return xti_fail(XT_ERR_ARGUMENT, "passed %d dimensions, which is outside 1 to %d", ndims,
                  XT_MAX_DIMS);
}

static int read_dimension(struct xti_dim_distribution *dimension, int dim, int kind,
                          const int *arguments) {
  if (xti_check_below(kind, XTI_NUM_DIST_KINDS, "the kind of a dimension")) return xti_status();
  dimension->kind = kind;
  if (kind != XT_DIST_CYCLIC && kind != XT_DIST_SIZES) return 0;
  if (xti_check_pointer(arguments, "arguments")) return xti_status();
  if (arguments[dim] < 1)
    return xti_fail(XT_ERR_ARGUMENT, "passed %d as the %s of dimension %d", arguments[dim],
                    kind == XT_DIST_CYCLIC ? "chunk" : "number of blocks", dim);
  *(kind == XT_DIST_CYCLIC ? &dimension->chunk : &dimension->num_blocks) = arguments[dim];
  return 0;
}

static void encode(const struct Xt_distribution_ *distribution, char *text) {
  if (distribution->element_size) text += sprintf(text, "%d:", distribution->element_size);
  for (int d = 0; d < distribution->ndims; d++) {
    const struct xti_dim_distribution *dimension = &distribution->dims[d];
    text += sprintf(text, "%s%s", d ? "," : "", xti_dist_words[dimension->kind]);
    if (dimension->chunk) text += sprintf(text, "(%d)", dimension->chunk);
    for (int b = 0; b < dimension->num_blocks; b++)
      text += sprintf(text, "%c%d", b ? ',' : '(', dimension->block_sizes[b]);
    if (dimension->num_blocks) text += sprintf(text, ")");
  }
}

static int fill(Xt_distribution self, const int *kinds, const int *arguments,
                const int *block_sizes) {
  int64_t num_blocks = 0;
  for (int d = 0; d < self->ndims; d++) {
    if (read_dimension(&self->dims[d], d, kinds[d], arguments)) return xti_status();
    num_blocks += self->dims[d].num_blocks;
  }
  if (xti_check_array(block_sizes, num_blocks, "block_sizes")) return xti_status();
  for (int64_t b = 0; b < num_blocks; b++)
    if (xti_check_count(block_sizes[b], "block size")) return xti_status();

  self->block_sizes = xti_duplicate(block_sizes, num_blocks, sizeof *block_sizes);
  self->encoding = xti_alloc((self->ndims + 1) * WORD_LENGTH + num_blocks * NUMBER_LENGTH, 1);
  if (!self->block_sizes || !self->encoding) return XT_ERR_MEMORY;
  const int *next = self->block_sizes;
  for (int d = 0; d < self->ndims; next += self->dims[d++].num_blocks)
    self->dims[d].block_sizes = next;
  encode(self, self->encoding);
  return 0;
}

Xt_distribution xt_distribution_new(int ndims, int element_size, const int *kinds,
                                    const int *arguments, const int *block_sizes) {
  XTI_API;
  if (xti_check_running() || xti_check_ndims(ndims) ||
      xti_check_count(element_size, "element size") || xti_check_pointer(kinds, "kinds"))
    return NULL;
  Xt_distribution self = xti_alloc(1, sizeof *self);
  if (!self) return NULL;
  *self = (struct Xt_distribution_){.ndims = ndims, .element_size = element_size};
  if (!fill(self, kinds, arguments, block_sizes)) return self;
  xt_distribution_delete(self);
  return NULL;
}

int xt_distribution_delete(Xt_distribution distribution) {
  if (!distribution) return 0;
  free(distribution->block_sizes);
  free(distribution->encoding);
  free(distribution);
  return 0;
}

static int check_handle(Xt_distribution distribution) {
  return xti_check_pointer(distribution, "the distribution");
}

static int check_dim(Xt_distribution distribution, int dim) {
  return check_handle(distribution) || xti_check_below(dim, distribution->ndims, "the dimension");
}

int xt_distribution_get_ndims(Xt_distribution distribution) {
  XTI_API;
  return check_handle(distribution) ? -1 : distribution->ndims;
}

int xt_distribution_get_element_size(Xt_distribution distribution) {
  XTI_API;
  return check_handle(distribution) ? -1 : distribution->element_size;
}

int xt_distribution_get_kind(Xt_distribution distribution, int dim) {
  XTI_API;
  return check_dim(distribution, dim) ? -1 : distribution->dims[dim].kind;
}

int xt_distribution_get_chunk(Xt_distribution distribution, int dim) {
  XTI_API;
  return check_dim(distribution, dim) ? -1 : distribution->dims[dim].chunk;
}

int xt_distribution_get_num_blocks(Xt_distribution distribution, int dim) {
  XTI_API;
  return check_dim(distribution, dim) ? -1 : distribution->dims[dim].num_blocks;
}

int xt_distribution_get_block_size(Xt_distribution distribution, int dim, int block) {
  XTI_API;
  if (check_dim(distribution, dim) ||
      xti_check_below(block, distribution->dims[dim].num_blocks, "the block"))
    return -1;
  return distribution->dims[dim].block_sizes[block];
}

const char *xt_distribution_encode(Xt_distribution distribution) {
  XTI_API;
  return check_handle(distribution) ? NULL : distribution->encoding;
}

int xt_distribution_print(Xt_distribution distribution, FILE *stream) {
  XTI_API;
  static const char *const meanings[XTI_NUM_DIST_KINDS] = {
      "not distributed", "blocks, rounded up",   "balanced blocks",
      "blocks of",       "cyclic, in chunks of", "cyclic, with the chunk given when it is bound"};
  if (check_handle(distribution) || xti_check_pointer(stream, "the stream")) return xti_status();
  fprintf(stream, "distribution %s\n", distribution->encoding);
  if (distribution->element_size)
    fprintf(stream, "  elements of %d bytes\n", distribution->element_size);
  for (int d = 0; d < distribution->ndims; d++) {
    const struct xti_dim_distribution *dimension = &distribution->dims[d];
    fprintf(stream, "  dimension %d: %s", d, meanings[dimension->kind]);
    if (dimension->chunk) fprintf(stream, " %d", dimension->chunk);
    for (int b = 0; b < dimension->num_blocks; b++)
      fprintf(stream, " %d", dimension->block_sizes[b]);
    fputc('\n', stream);
  }
  return 0;
}
