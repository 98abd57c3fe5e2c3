#include "kinds.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"

static struct kind kinds[16];

static struct kind number(MPI_Datatype datatype, char family, int width) {
  return (struct kind){datatype, width, (UINT64_C(1) << width) - 1, 0, family, width, false};
}

static struct kind derived(MPI_Datatype loose, struct kind kind) {
  MPI_Type_create_resized(loose, kind.first, kind.extent, &kind.datatype);
  MPI_Type_commit(&kind.datatype);
  MPI_Type_free(&loose);
  kind.derived = true;
  return kind;
}

const struct kind *kinds_new(void) {
  struct kind *next = kinds;
  *next++ = number(MPI_DOUBLE, 'f', 8);
  *next++ = number(MPI_FLOAT, 'f', 4);
  *next++ = number(MPI_INT8_T, 'i', 1);
  *next++ = number(MPI_INT16_T, 'i', 2);
  *next++ = number(MPI_INT32_T, 'i', 4);
  *next++ = number(MPI_INT64_T, 'i', 8);
  *next++ = number(MPI_UINT16_T, 'u', 2);
  MPI_Datatype type;
  MPI_Type_contiguous(3, MPI_FLOAT, &type);
  *next++ = derived(type, (struct kind){.extent = 12, .used = 0xfff, .family = 'f', .width = 4});
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8},
                         (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE}, &type);
  *next++ = derived(type, (struct kind){.extent = 24, .used = 0xff01});
  MPI_Type_create_hindexed_block(2, 1, (MPI_Aint[]){4, -4}, MPI_INT, &type);
  *next++ = derived(
      type, (struct kind){.extent = 12, .used = 0xf0f, .first = -4, .family = 'i', .width = 4});
  MPI_Type_contiguous(0, MPI_INT, &type);
  *next++ = derived(type, (struct kind){.extent = 4, .family = 'i', .width = 4});
  return kinds;
}

void kinds_delete(void) {
  for (struct kind *kind = kinds; kind->extent; kind++)
    if (kind->derived) MPI_Type_free(&kind->datatype);
}

unsigned char *array_new(const struct kind *kind, int count) {
  size_t bytes = (size_t)count * kind->extent + 2 * MARGIN;
  unsigned char *memory = malloc(bytes);
  if (!memory) abort();
  return (unsigned char *)memset(memory, HOLE, bytes) + MARGIN;
}

void array_delete(unsigned char *array) { free(array - MARGIN); }

void assert_same(const struct kind *kind, const unsigned char *got, const unsigned char *wanted,
                 int count) {
  for (int64_t i = -MARGIN; i < (int64_t)count * kind->extent + MARGIN; i++)
    if (got[i] != wanted[i])
      ck_abort_msg("kind %d, count %d: byte %lld is %d, not %d", (int)(kind - kinds), count,
                   (long long)i, got[i], wanted[i]);
}

/* Visits the data of `count` elements, `step` bytes at a time, with the offset in `at`. */
#define EACH_PLACE(kind, count, step)                                                              \
  for (int64_t at = (kind)->first, byte = 0;                                                       \
       at < (kind)->first + (int64_t)(count) * (kind)->extent;                                     \
       at += (step), byte = byte + (step) < (kind)->extent ? byte + (step) : 0)                    \
    if (holds_data(kind, (int)byte))

void fill_bytes(const struct kind *kind, void *array, int count, int seed) {
  EACH_PLACE(kind, count, 1) { ((unsigned char *)array)[at] = xti_hash(seed, at) >> 56 | 0x10; }
}

void copy_elements(const struct kind *kind, void *to, const void *from, int count) {
  EACH_PLACE(kind, count, 1) { ((char *)to)[at] = ((const char *)from)[at]; }
}

static double load(const struct kind *kind, const void *place) {
  if (kind->family == 'f') return kind->width == 4 ? *(const float *)place : *(const double *)place;
  if (kind->family == 'u') return *(const uint16_t *)place;
  if (kind->width <= 2) return kind->width == 1 ? *(const int8_t *)place : *(const int16_t *)place;
  return kind->width == 4 ? *(const int32_t *)place : (double)*(const int64_t *)place;
}

static void store(const struct kind *kind, void *place, double value) {
  if (kind->family == 'f' && kind->width == 4)
    *(float *)place = (float)value;
  else if (kind->family == 'f')
    *(double *)place = value;
  else if (kind->width == 1)
    *(uint8_t *)place = (uint8_t)(int64_t)value;
  else if (kind->width == 2)
    *(uint16_t *)place = (uint16_t)(int64_t)value;
  else if (kind->width == 4)
    *(uint32_t *)place = (uint32_t)(int64_t)value;
  else
    *(int64_t *)place = (int64_t)value;
}

void fill_for(int which, const struct kind *kind, void *array, int count, int seed) {
  if (which > XT_OP_MAX) {
    fill_bytes(kind, array, count, seed);
    return;
  }
  EACH_PLACE(kind, count, kind->width) {
    int value = (int)(xti_hash(seed, at) >> 57) - 64;
    store(kind, (char *)array + at, which != XT_OP_PROD ? value : value < 0 ? -1 : 1);
  }
}

void apply_serially(int which, const struct kind *kind, const void *in, void *inout, int count) {
  EACH_PLACE(kind, count, which > XT_OP_MAX ? 1 : kind->width) {
    const unsigned char *later = (const unsigned char *)in + at;
    unsigned char *earlier = (unsigned char *)inout + at;
    if (which == ADD_BYTES) {
      *earlier += *later;
    } else if (which > XT_OP_MAX) {
      int slope = *later >> 4;
      *earlier = slope * (*earlier & 0xf0) | ((slope * *earlier + *later) & 15);
    } else {
      double a = load(kind, earlier), b = load(kind, later);
      store(kind, earlier, (double[]){a + b, a * b, a < b ? a : b, a > b ? a : b}[which]);
    }
  }
}

static int run_typed(int which, const void *in, void *inout, int count, MPI_Datatype datatype,
                     const struct kind *kind) {
  MPI_Aint lower, extent;
  MPI_Type_get_extent(datatype, &lower, &extent);
  const uintptr_t alignment = kind->width ? kind->width : 8;
  if (extent != kind->extent || ((uintptr_t)in | (uintptr_t)inout) % alignment) return 1;
  apply_serially(which, kind, in, inout, count);
  return 0;
}

static int compose(const void *in, void *inout, int count, MPI_Datatype datatype, void *kind) {
  return run_typed(ORDERED, in, inout, count, datatype, kind);
}

static int add_bytes(const void *in, void *inout, int count, MPI_Datatype datatype, void *kind) {
  return run_typed(ADD_BYTES, in, inout, count, datatype, kind);
}

static int compose_raw(const void *in, void *inout, int bytes, MPI_Datatype datatype, void *data) {
  const struct kind *kind = data;
  if (datatype != MPI_BYTE || bytes % kind->extent) return 2;
  return compose(in, inout, bytes / kind->extent, kind->datatype, data);
}

Xt_op operator_new(int which, const struct kind *kind) {
  switch (which) {
  case ORDERED: return xt_op_new(compose, 0, (void *)kind);
  case ORDERED_RAW: return xt_op_new(compose_raw, XT_OP_RAW_BYTES, (void *)kind);
  case ADD_BYTES: return xt_op_new(add_bytes, XT_OP_COMMUTES, (void *)kind);
  default: return xt_op_builtin(which);
  }
}

int failing_function(const void *in, void *inout, int count, MPI_Datatype datatype,
                     void *user_data) {
  (void)in;
  (void)inout;
  (void)count;
  (void)datatype;
  return user_data ? 42 : 0;
}
