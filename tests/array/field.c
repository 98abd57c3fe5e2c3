#include "array/field.h"

#include <stdlib.h>
#include <string.h>

size_t element_size(enum element element) { return (size_t[]){8, 12, 16}[element]; }

void *elements_new(enum element element, int count) {
  size_t bytes = (size_t)count * element_size(element) + 1;
  return memset(malloc(bytes), 0x30 + test_rank, bytes);
}

void element_set(enum element element, void *array, int index, double value) {
  void *at = (char *)array + (size_t)index * element_size(element);
  if (element == ONE_DOUBLE) *(double *)at = value;
  for (int c = 0; element != ONE_DOUBLE && c < 3; c += element == WITH_HOLES ? 2 : 1)
    ((float *)at)[c] = (float)value * (float)(c + 1);
}

void check_elements(enum element element, const void *got, const void *expected, int count) {
  for (size_t i = 0, size = element_size(element); i < (size_t)count; i++) {
    const void *a = (const char *)got + i * size, *b = (const char *)expected + i * size;
    if (memcmp(a, b, size) != 0)
      ck_abort_msg("element %zu is %g, not %g", i, size == 8 ? *(double *)a : *(float *)a,
                   size == 8 ? *(double *)b : *(float *)b);
  }
}

double value_at(const struct shape *shape, const Xt_int *global) {
  struct shape roomy = *shape;
  Xt_int shifted[XT_MAX_DIMS];
  for (int d = 0; d < shape->ndims; d++) {
    const int room = shape->ndims > 3 ? 1 : 4;
    roomy.sizes[d] += 2 * room;
    shifted[d] = global[d] + room;
  }
  return 1 + shape_index(&roomy, shifted);
}

void field_fill(const struct field *field, void *array) {
  for (int i = 0; i < field->size; i++)
    if (!field->points[i].is_padding && !field->points[i].num_outside)
      element_set(field->element, array, i, value_at(&field->model.shape, field->points[i].global));
}

static MPI_Datatype datatype_new(enum element element) {
  MPI_Datatype type, members;
  if (element == ONE_DOUBLE) return MPI_DOUBLE;
  MPI_Type_vector(element == WITH_HOLES ? 2 : 3, 1, element == WITH_HOLES ? 2 : 1, MPI_FLOAT,
                  &members);
  MPI_Type_create_resized(members, 0, (MPI_Aint)element_size(element), &type);
  MPI_Type_free(&members);
  return type;
}

static struct point point_at(const struct field *field, const struct block *block, int offset,
                             int *local) {
  struct point point = {0};
  for (int k = 0; k < field->model.shape.ndims; k++) {
    const int d = field->order[k], extent = block->extents[d];
    const int at = local[d] = offset % field->allocated[d] - field->borders[d];
    offset /= field->allocated[d];
    point.is_padding |= extent == 0 || at >= extent + field->borders[d];
    if (extent == 0) continue;
    const int nearest = at < 0 ? 0 : at >= extent ? extent - 1 : at;
    point.global[d] = block->globals[d][nearest] + at - nearest;
    point.num_outside += (point.beyond[d] = abs(at - nearest)) > 0;
  }
  return point;
}

/* `allocated` holds the padding on entry. */
void field_lay_out(struct field *field, int transport) {
  const struct model *model = &field->model;
  struct block block;
  int asked[XT_MAX_DIMS], block_size = 1, local[XT_MAX_DIMS];
  model_block(model, test_rank, 0, &block);
  for (int d = 0; d < model->shape.ndims; block_size *= field->allocated[d++]) {
    const int padding = field->allocated[d];
    field->allocated[d] +=
        (model->dealt ? model->block_sizes[d] : block.extents[d]) + 2 * field->borders[d];
    asked[d] = padding ? field->allocated[d] : 0;
  }
  MPI_Datatype type = datatype_new(field->element);
  Xt_config config = xt_config_new();
  xt_config_set_transport(config, transport);
  field->layout =
      xt_layout_custom_new(model->decomp, type, field->borders, field->order, asked, config);
  xt_config_delete(config);
  if (type != MPI_DOUBLE) MPI_Type_free(&type);

  field->size = (int)xt_layout_get_size(field->layout);
  ck_assert_int_eq(field->size, block_size * xt_decomp_get_num_blocks(model->decomp));
  xt_decomp_delete(model->decomp);
  field->points = malloc(((size_t)field->size + 1) * sizeof *field->points);
  for (int number = 0, i = 0; model_block(model, test_rank, number, &block); number++)
    for (int offset = 0; offset < block_size; offset++, i++) {
      field->points[i] = point_at(field, &block, offset, local);
      if (i % 7 == 0 && xt_layout_get_offset(field->layout, number, local) != i)
        ck_abort_msg("wrong offset for element %d", i);
    }
  field->data = elements_new(field->element, field->size);
  field->expected = elements_new(field->element, field->size);
}

void field_random(struct field *field, enum element element) {
  const int ndims = field->model.shape.ndims;
  const int widest[] = {0, 4, 4, 2, 1, 1, 1, 1};
  field->element = element;
  for (int d = 0; d < ndims; d++) {
    const bool none = field->model.cyclic[d] || (ndims > 3 && test_random(ndims) > 2);
    const int padding = ndims > 3 || test_random(3) ? 0 : 1 + test_rank % 2;
    field->borders[d] = none ? 0 : test_random(widest[ndims] + 1);
    field->order[d] = d;
    field->allocated[d] = padding;
  }
  if (test_random(2)) test_shuffle(field->order, ndims);
  field_lay_out(field, test_random(XT_TRANSPORT_SHARED + 1));
}

void field_free(struct field *field) {
  xt_layout_delete(field->layout);
  free(field->points);
  free(field->data);
  free(field->expected);
}
