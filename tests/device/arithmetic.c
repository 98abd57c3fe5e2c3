/* A GPU's results against the host's bits, for each kind of number: the built-in operators, signs
 * and means, on random bits and on the values at the edges of each format. */
#include <stdlib.h>
#include <string.h>

#include "gpu_ring.h"

enum { NX = 64, NY = 2, COUNT = (NX + 2) * (NY + 2), MAX_SIZE = 16 };

struct number {
  const char *name;
  MPI_Datatype datatype;
  int part_size, parts;
  int mantissa_bits; /* 0 for an integer */
  bool is_unsigned;
};

static uint64_t draw_part(const struct number *number) {
  const uint64_t bits = test_random_bits();
  const uint64_t sign = UINT64_C(1) << (8 * number->part_size - 1);
  const uint64_t lowest_normal = UINT64_C(1) << number->mantissa_bits;
  const uint64_t infinity = sign - lowest_normal;
  const uint64_t mantissa = bits & (lowest_normal - 1);
  const uint64_t one = sign / 2 - lowest_normal;
  const uint64_t magnitudes[] = {0,        1,   mantissa, lowest_normal,  infinity - 1,
                                 infinity, one, sign - 1, one | mantissa, one | mantissa,
                                 bits,     bits};
  return magnitudes[test_random(sizeof magnitudes / sizeof *magnitudes)] ^
         (test_random(2) ? sign : 0);
}

static void fill(const struct number *number, char *array) {
  for (int i = 0; i < COUNT * number->parts; i++) {
    const uint64_t bits = draw_part(number);
    memcpy(array + i * number->part_size, &bits, (size_t)number->part_size);
  }
}

static bool is_nan(const struct number *number, uint64_t bits) {
  const uint64_t sign = UINT64_C(1) << (8 * number->part_size - 1);
  return number->mantissa_bits && (bits & ~sign) > sign - (UINT64_C(1) << number->mantissa_bits);
}

/* Which NaN a sum, a product or a mean gives is up to the processor. */
static void compare(const struct number *number, Xt_redist redist, Xt_op op, bool any_nan_will_do,
                    const char *what) {
  _Alignas(MAX_SIZE) char source[COUNT * MAX_SIZE], expected[COUNT * MAX_SIZE],
      found[COUNT * MAX_SIZE];
  const size_t size = (size_t)number->part_size;
  const size_t bytes = COUNT * size * (size_t)number->parts;
  fill(number, source);
  fill(number, expected);
  /* A GPU faults on numbers that are not aligned, as in a packed struct. */
  const size_t shift = test_random(2) ? 0 : (size_t)test_random(MAX_SIZE);
  char *memory = gpu_new(DEVICE_MEMORY, NULL, shift + 2 * bytes);
  void *src = memory + shift;
  void *dst = memory + shift + bytes;
  gpu_write(src, source, bytes);
  gpu_write(dst, expected, bytes);
  xt_redist_exchange(
      redist, &(struct Xt_exchange){1, (const void *[]){source}, (void *[]){expected}, .op = op},
      NULL);
  xt_redist_exchange(redist, &(struct Xt_exchange){1, (const void *[]){src}, &dst, .op = op}, NULL);
  gpu_read(found, dst, bytes);
  for (size_t at = 0; at < bytes; at += size) {
    uint64_t on_host = 0;
    uint64_t on_gpu = 0;
    memcpy(&on_host, expected + at, size);
    memcpy(&on_gpu, found + at, size);
    if (on_gpu != on_host &&
        !(any_nan_will_do && is_nan(number, on_host) && is_nan(number, on_gpu)))
      ck_abort_msg("%s of %s: %" PRIx64 " on the GPU, and %" PRIx64 " on the host", what,
                   number->name, on_gpu, on_host);
  }
  gpu_free(memory);
}

/* With fewer places than values, some meet. */
static void try_operators(const struct number *number, int places) {
  static const char *const names[] = {"sum", "product", "minimum", "maximum"};
  int from[COUNT];
  int to[COUNT];
  for (int i = 0; i < COUNT; i++) {
    from[i] = i;
    to[i] = i * 7 % places;
  }
  Xt_xmap map =
      xt_xmap_intersection_pos_new(1, &(struct Xt_com_pos){from, COUNT, rank_after()}, 1,
                                   &(struct Xt_com_pos){to, COUNT, rank_before()}, test_comm);
  Xt_redist redist = xt_redist_p2p_new(map, number->datatype);
  for (int op = XT_OP_SUM; op <= (number->parts == 2 ? XT_OP_PROD : XT_OP_MAX); op++)
    compare(number, redist, xt_op_builtin(op), op <= XT_OP_PROD, names[op]);
  xt_redist_delete(redist);
  xt_xmap_delete(map);
}

static void try_fold(const struct number *number, int seam) {
  Xt_decomp decomp = xt_decomp_new(2, (Xt_int[]){NX, NY}, "block,*", NULL, test_comm);
  Xt_layout layout = xt_layout_new(decomp, number->datatype, (int[]){1, 1});
  Xt_redist halo = xt_halo_new(layout, &(struct Xt_halo_spec){.periodic = {1},
                                                              .fold = XT_FOLD_F_PIVOT,
                                                              .stagger = {1, 1},
                                                              .is_vector = !number->is_unsigned,
                                                              .seam = seam});
  Xt_redist reverse = xt_redist_reverse(halo);
  compare(number, halo, NULL, seam == XT_SEAM_MEAN, "the fold");
  compare(number, reverse, XT_SUM, true, "the fold's reverse");
  xt_redist_delete(reverse);
  xt_redist_delete(halo);
  xt_layout_delete(layout);
  xt_decomp_delete(decomp);
}

START_TEST(the_hosts_bits) {
#define NUMBER(datatype, ...)                                                                      \
  { #datatype, datatype, __VA_ARGS__ }
  const struct number numbers[] = {NUMBER(MPI_INT8_T, 1, 1),
                                   NUMBER(MPI_INT16_T, 2, 1),
                                   NUMBER(MPI_INT32_T, 4, 1),
                                   NUMBER(MPI_INT64_T, 8, 1),
                                   NUMBER(MPI_UINT8_T, 1, 1, 0, true),
                                   NUMBER(MPI_UINT16_T, 2, 1, 0, true),
                                   NUMBER(MPI_UINT32_T, 4, 1, 0, true),
                                   NUMBER(MPI_UINT64_T, 8, 1, 0, true),
                                   NUMBER(MPI_FLOAT, 4, 1, 23),
                                   NUMBER(MPI_DOUBLE, 8, 1, 52),
                                   NUMBER(MPI_C_FLOAT_COMPLEX, 4, 2, 23),
                                   NUMBER(MPI_C_DOUBLE_COMPLEX, 8, 2, 52)};
  require_gpu();
  test_seed((uint64_t)test_rank);
  for (size_t n = 0; n < sizeof numbers / sizeof *numbers; n++)
    for (int round = 0; round < (numbers[n].mantissa_bits ? 4 : 1); round++) {
      try_operators(&numbers[n], COUNT);
      try_operators(&numbers[n], COUNT / 3);
      try_fold(&numbers[n], XT_SEAM_COPY);
      try_fold(&numbers[n], XT_SEAM_MEAN);
    }
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv, (struct test_plan){TESTS(the_hosts_bits)});
}
