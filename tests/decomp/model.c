#include "decomp/model.h"

#include <string.h>

struct shape random_shape(int min_ndims) {
  static const int longest[] = {0, 150, 24, 10, 5, 3, 3, 2};
  struct shape shape = {test_random(8) ? 1 + test_random(3) : 4 + test_random(4), {0}};
  if (shape.ndims < min_ndims) shape.ndims = min_ndims;
  for (int d = 0; d < shape.ndims; d++)
    shape.sizes[d] = 1 + test_random(test_random(5) ? longest[shape.ndims] : 2);
  return shape;
}

int shape_points(const struct shape *shape) {
  int points = 1;
  for (int d = 0; d < shape->ndims; d++) points *= (int)shape->sizes[d];
  return points;
}

void shape_coordinates(const struct shape *shape, int index, Xt_int *global) {
  for (int d = 0; d < shape->ndims; index /= (int)shape->sizes[d++])
    global[d] = index % shape->sizes[d];
}

int shape_index(const struct shape *shape, const Xt_int *global) {
  Xt_int index = 0;
  for (int d = shape->ndims - 1; d >= 0; d--) index = index * shape->sizes[d] + global[d];
  return (int)index;
}

/* Deals out one axis point by point, and appends its word to the encoding. */
static char *random_axis(struct model *model, int d, char *text) {
  const int size = (int)model->shape.sizes[d], parts = model->parts[d];
  int *part_of = model->part_of[d], counts[64] = {0}, chunk = 1 + test_random(5);
  switch (test_random(parts == 1 ? 8 : 4)) {
  case 0:
    model->cyclic[d] = true;
    text += sprintf(text, "cyclic(%d)", chunk);
    break;
  case 1:
    text += sprintf(text, "block");
    for (int g = 0; g < size; g++) counts[g / ((size + parts - 1) / parts)]++;
    break;
  case 2:
    text += sprintf(text, "balanced");
    for (int g = 0; g < size; g++) counts[g % parts]++;
    break;
  case 3:
    for (int g = 0, p = 0; g < size; g++)
      counts[p = g && test_random(3) ? p : test_random(parts)]++;
    for (int p = 0; p < parts; p++) text += sprintf(text, "%s%d", p ? "," : "sizes(", counts[p]);
    text += sprintf(text, ")");
    break;
  default: counts[0] = size; text += sprintf(text, "*");
  }
  for (int g = 0, p = 0; g < size; g++) {
    while (!model->cyclic[d] && counts[p]-- == 0) p++;
    part_of[g] = model->cyclic[d] ? g / chunk % parts : p;
  }
  return text;
}

void model_deal(struct model *model, MPI_Comm comm) {
  model->dealt = true;
  model->num_cells = 1;
  for (int d = 0; d < model->shape.ndims; model->num_cells *= model->parts[d++])
    for (int g = 0; g < model->shape.sizes[d]; g++)
      model->parts[d] = 1 + (model->part_of[d][g] = g / model->block_sizes[d]);
  if (comm != MPI_COMM_NULL)
    model->decomp = xt_decomp_blocks_new(model->shape.ndims, model->shape.sizes, model->block_sizes,
                                         model->owners, comm);
}

void model_random(struct model *model, struct shape shape, bool with_land, int num_ranks,
                  MPI_Comm comm) {
  *model = (struct model){shape, .num_cells = 1};
  if (!test_random(4)) {
    for (int d = 0; d < shape.ndims; d++) {
      model->block_sizes[d] = 1 + test_random((int)shape.sizes[d] / 2 + 2);
      model->num_cells *= ((int)shape.sizes[d] - 1) / model->block_sizes[d] + 1;
    }
    for (int c = 0; c < model->num_cells; c++)
      model->owners[c] = with_land && !test_random(4) ? XT_NO_RANK : test_random(num_ranks);
    model_deal(model, comm);
    return;
  }
  for (int d = 0; d < shape.ndims; d++) model->parts[d] = 1;
  int rest = test_random(6) ? num_ranks : 1 + test_random(num_ranks);
  for (int factor = 2; rest > 1; factor++)
    for (; rest % factor == 0; rest /= factor, model->num_cells *= factor)
      model->parts[test_random(shape.ndims)] *= factor;
  for (int c = 0; c < model->num_cells; c++) model->owners[c] = c;
  char encoding[1024], *end = encoding;
  for (int d = 0; d < shape.ndims; d++)
    end = random_axis(model, d, end + sprintf(end, "%s", d ? "," : ""));
  if (comm != MPI_COMM_NULL)
    model->decomp = xt_decomp_new(shape.ndims, shape.sizes, encoding, model->parts, comm);
}

int model_owner(const struct model *model, const Xt_int *global) {
  int cell = 0;
  for (int d = model->shape.ndims - 1; d >= 0; d--)
    cell = cell * model->parts[d] + model->part_of[d][global[d]];
  return model->owners[cell];
}

bool model_block(const struct model *model, int rank, int number, struct block *block) {
  memset(block->extents, 0, sizeof block->extents);
  int cell = 0;
  for (int seen = 0; cell < model->num_cells; cell++)
    if (model->owners[cell] == rank && seen++ == number) break;
  if (cell == model->num_cells) return !model->dealt && number == 0;
  for (int d = 0; d < model->shape.ndims; cell /= model->parts[d++])
    for (int g = 0; g < model->shape.sizes[d]; g++)
      if (model->part_of[d][g] == cell % model->parts[d])
        block->globals[d][block->extents[d]++] = g;
  return true;
}

int model_indices(const struct model *model, int rank, Xt_int *indices) {
  struct block block;
  int count = 0;
  for (int number = 0; model_block(model, rank, number, &block); number++) {
    struct shape local = {model->shape.ndims, {0}};
    for (int d = 0; d < local.ndims; d++) local.sizes[d] = block.extents[d];
    for (int i = 0; i < shape_points(&local); i++) {
      Xt_int at[XT_MAX_DIMS] = {0};
      shape_coordinates(&local, i, at);
      for (int d = 0; d < local.ndims; d++) at[d] = block.globals[d][at[d]];
      indices[count++] = shape_index(&model->shape, at);
    }
  }
  return count;
}
