/* Accumulating into strided sections of an array of ints, with elements that have holes or that the
 * strides cut through. The oracle packs the section, and works on that.
 * RANKS: 3 3/2
 */
#include <string.h>

#include "support/harness.h"

/* An element spans four ints, and a section is ROWS rows of COLUMNS elements. */
enum { SPAN = 4, COLUMNS = 5, ROWS = 6, POINTS = COLUMNS * ROWS, INTS = SPAN * POINTS };
enum { ROOM = 8 * INTS, MOVED = 2 * POINTS };

/* Which of an element's ints hold data, as bits. */
static const unsigned members_of[] = {0x5, 0x6, 0x8, 0xf};
static unsigned members;

static MPI_Datatype datatype_new(void) {
  int displacements[SPAN], count = 0;
  for (int i = 0; i < SPAN; i++)
    if (members >> i & 1) displacements[count++] = i;
  MPI_Datatype used, datatype;
  MPI_Type_create_indexed_block(count, 1, displacements, MPI_INT, &used);
  MPI_Type_create_resized(used, 0, SPAN * sizeof(int), &datatype);
  MPI_Type_free(&used);
  return datatype;
}

/* It treats each member differently, so it fails unless it is given whole elements. */
static int add_weighted(const void *in, void *inout, int count, MPI_Datatype datatype, void *data) {
  (void)datatype;
  (void)data;
  for (int i = 0; i < SPAN * count; i++)
    if (members >> i % SPAN & 1) ((int *)inout)[i] += (i % SPAN + 1) * ((const int *)in)[i];
  return 0;
}

/* Steps in ints: within an element, from one to the next, and from row to row. */
struct section {
  int start, steps[3];
};

static int place_in(const struct section *section, int packed) {
  return section->start + packed % SPAN * section->steps[0] +
         packed / SPAN % COLUMNS * section->steps[1] + packed / SPAN / COLUMNS * section->steps[2];
}

static struct Xt_shape shape_of(const struct section *section) {
  const int extents[] = {SPAN, COLUMNS, ROWS};
  struct Xt_shape shape = {.size = INTS * sizeof(int), .element_size = sizeof(int), .ndims = 3};
  for (int d = 0; d < 3; d++) {
    shape.dims[d].extent = extents[d];
    shape.dims[d].stride = section->steps[d] * (int64_t)sizeof(int);
  }
  return shape;
}

/* Each rank sends to the next, and some destinations repeat. */
static Xt_redist ring_new(const int *from, const int *to) {
  const struct Xt_com_pos next = {(int *)from, MOVED, (test_rank + 1) % test_size};
  const struct Xt_com_pos last = {(int *)to, MOVED, (test_rank + test_size - 1) % test_size};
  Xt_xmap xmap = xt_xmap_intersection_pos_new(1, &next, 1, &last, test_comm);
  MPI_Datatype datatype = datatype_new();
  Xt_redist redist = xt_redist_p2p_new(xmap, datatype);
  MPI_Type_free(&datatype);
  xt_xmap_delete(xmap);
  return redist;
}

static void try_section(const struct section *section, bool scattered, Xt_op own_op) {
  int from[MOVED], to[MOVED], source[INTS], got[ROOM], wanted[ROOM];
  for (int i = 0; i < MOVED; i++) {
    from[i] = test_random(POINTS);
    to[i] = scattered ? test_random(POINTS) : (i + 3) % POINTS;
  }
  for (int i = 0; i < INTS; i++) source[i] = 1000 * test_rank + i;
  for (int i = 0; i < ROOM; i++) got[i] = wanted[i] = -i;
  const bool is_refused = own_op && section->steps[0] != 1 && members != 0x8;
  const int sender = (test_rank + test_size - 1) % test_size;
  for (int i = 0; !is_refused && i < MOVED; i++)
    for (int m = 0; m < SPAN; m++)
      if (members >> m & 1)
        wanted[place_in(section, SPAN * to[i] + m)] +=
            (own_op ? m + 1 : 1) * (1000 * sender + SPAN * from[i] + m);

  Xt_redist ring = ring_new(from, to);
  const struct Xt_shape shape = shape_of(section);
  xt_redist_exchange(ring,
                     &(struct Xt_exchange){.num_arrays = 1,
                                           .src_data = (const void *[]){source},
                                           .dst_data = (void *[]){got + section->start},
                                           .op = own_op ? own_op : XT_SUM,
                                           .dst_shapes = &shape},
                     NULL);
  if (is_refused) test_expect_error("strides cut through its elements");
  ck_assert_int_eq(test_take_errors(), 0);
  ck_assert(memcmp(got, wanted, sizeof got) == 0);
  xt_redist_delete(ring);
}

START_TEST(elements_with_holes) {
  const struct section sections[] = {
      {0, {1, 8, 40}},       /* every second element */
      {3, {1, 4, 28}},       /* the inside of a bordered array */
      {500, {1, -12, 70}},   /* backwards */
      {0, {1, 4 * ROWS, 4}}, /* transposed */
      {0, {2, 8, 40}},       /* every second int */
      {0, {POINTS + 9, 1, 6}} /* each member in a plane of its own */};
  Xt_op own_op = xt_op_new(add_weighted, 0, NULL);
  test_catch_errors();
  for (size_t m = 0; m < sizeof members_of / sizeof *members_of; m++)
    for (size_t s = 0; s < sizeof sections / sizeof *sections; s++)
      for (int choice = 0; choice < 4; choice++) {
        members = members_of[m];
        try_section(&sections[s], choice % 2, choice / 2 ? own_op : NULL);
      }
  xt_op_delete(own_op);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){.tests = TESTS(elements_with_holes),
                                      .sizes = SIZES(1, 3),
                                      .each_transport = true});
}
