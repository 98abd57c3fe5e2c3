/* What building a map costs a rank as the job grows, and what happens when memory runs out.
 * On 128 ranks it adds a third size. The linker wraps the library's allocator.
 * RANKS: 32 */
#include <stdlib.h>

#include "base/alloc.h"
#include "comm/comm.h"
#include "support/harness.h"
#include "support/heap.h"

struct cost {
  int64_t messages, collectives, bytes, peak;
};

static struct cost cost;

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
  if (tag == XTI_TAG_REDUCE) { /* one reduction, which starts with the neighbouring rank */
    cost.collectives += dest == (test_rank ^ 1);
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
  }
  int size;
  MPI_Type_size(datatype, &size);
  if (dest != MPI_PROC_NULL) {
    cost.messages++;
    cost.bytes += (int64_t)count * size;
  }
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm) {
  cost.collectives++;
  return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

enum kind { GRID, SECTIONS, SCATTERED, CLUSTERED, KINDS };
enum { NX = 48, NY = 40, OWNED = NX * NY };

static Xt_int mesh_id(enum kind kind, int rank, int cell) {
  uint64_t number = (uint64_t)rank * OWNED + (uint64_t)cell;
  if (kind == SCATTERED) return (Xt_int)(number * 0x9e3779b97f4a7c15 | 1);
  return ((Xt_int)(rank * rank) << 40) + cell * cell % 7919 + cell * 7919;
}

/* Blocks of a grid with a halo of one; the meshes number the same points otherwise. */
static void make_halo(enum kind kind, Xt_idxlist lists[2]) {
  int dims[2] = {0, 0};
  MPI_Dims_create(test_size, 2, dims);
  Xt_int global[] = {dims[1] * NY, dims[0] * NX};
  Xt_int start[] = {test_rank / dims[0] * NY, test_rank % dims[0] * NX}, low[2];
  int size[] = {NY, NX}, grown[2], counts[2] = {0, 0};
  for (int d = 0; d < 2; d++) {
    low[d] = start[d] - (start[d] > 0);
    grown[d] = size[d] + (start[d] > 0) + (start[d] + size[d] < global[d]);
  }
  if (kind == SECTIONS) {
    lists[0] = xt_idxsection_new(0, 2, global, size, start);
    lists[1] = xt_idxsection_new(0, 2, global, grown, low);
    return;
  }
  static Xt_int indices[2][2 * OWNED];
  for (int dy = -1; dy <= NY; dy++)
    for (int dx = -1; dx <= NX; dx++) {
      Xt_int y = (start[0] + dy + global[0]) % global[0];
      Xt_int x = (start[1] + dx + global[1]) % global[1];
      int owner = (int)(y / NY * dims[0] + x / NX), side = dy < 0 || dy == NY || dx < 0 || dx == NX;
      indices[side][counts[side]++] =
          kind == GRID ? y * global[1] + x : mesh_id(kind, owner, (int)(y % NY * NX + x % NX));
      if (kind == CLUSTERED && side == 0) indices[0][counts[0]++] = -1;
    }
  for (int side = 0; side < 2; side++) lists[side] = xt_idxvec_new(indices[side], counts[side]);
}

static struct cost highest_cost(enum kind kind) {
  Xt_idxlist lists[2];
  make_halo(kind, lists);
  xt_xmap_delete(xt_xmap_dist_dir_new(lists[0], lists[1], test_comm)); /* meets the communicator */
  cost = (struct cost){0};
  test_heap.in_use = test_heap.peak = 0;
  xt_xmap_delete(xt_xmap_dist_dir_new(lists[0], lists[1], test_comm));
  cost.peak = test_heap.peak;
  struct cost highest;
  PMPI_Allreduce(&cost, &highest, 4, MPI_INT64_T, MPI_MAX, test_comm);
  xt_idxlist_delete(lists[0]);
  xt_idxlist_delete(lists[1]);
  return highest;
}

START_TEST(a_halo_costs_a_logarithm) {
  static const char *const names[] = {"grid", "sections", "scattered", "clustered"};
  static struct cost on_eight[KINDS];
  int rounds = 31 - __builtin_clz((unsigned)test_size);
  for (enum kind kind = GRID; kind < KINDS && test_size >= 8; kind++) {
    struct cost now = highest_cost(kind), *base = &on_eight[kind];
    if (test_rank > 0) continue;
    printf("%3d ranks, %-9s: %3" PRId64 " messages, %" PRId64 " reductions, %6" PRId64
           " bytes sent, %6" PRId64 " bytes at the peak\n",
           test_size, names[kind], now.messages, now.collectives, now.bytes, now.peak);
    if (test_size == 8) *base = now;
    ck_assert_int_eq(now.collectives, base->collectives);
    ck_assert_int_le(now.messages, 7 * rounds + 4);
    ck_assert_int_le(now.bytes, base->bytes * rounds);
    ck_assert_int_le(now.peak, 3 * base->peak);
  }
}
END_TEST

struct inputs {
  Xt_idxlist lists[KINDS][2], wide;
  Xt_xmap xmap;
  int ones[OWNED], ranks[OWNED], positions[3 * OWNED];
};

/* Gives whether it succeeded. */
static bool attempt(int what, struct inputs *in) {
  Xt_idxlist *lists = in->lists[what % KINDS];
  Xt_int own = test_rank, next = (test_rank + 1) % test_size;
  struct Xt_com_list com[] = {{in->wide, 0}, {in->wide, 1}, {in->wide, 2}};
  Xt_xmap xmap = NULL;
  Xt_mesh mesh;
  switch (what) {
  case KINDS: xmap = xt_xmap_partial_new(lists[0], in->wide, NULL, in->positions, test_comm); break;
  case KINDS + 1: xmap = xt_xmap_reorder(in->xmap, XT_REORDER_RECV_UP); break;
  case KINDS + 2: xmap = xt_xmap_compose(in->xmap, in->xmap); break;
  case KINDS + 3: xmap = xt_xmap_restrict(in->xmap, in->ones, in->ones); break;
  case KINDS + 4: xmap = xt_xmap_spread(in->xmap, 2, in->ones, in->ones); break;
  case KINDS + 5:
    xmap = xt_xmap_intersection_new(3, com, 3, com, in->wide, in->wide, test_comm);
    break;
  case KINDS + 6: return !xt_xmap_find_owners(lists[0], 1, &next, in->ranks, NULL, test_comm);
  case KINDS + 7:
    mesh = xt_mesh_new(1, &own, in->ones, &next, 3, MPI_INT, test_comm);
    xt_mesh_delete(mesh);
    return mesh;
  default: xmap = xt_xmap_dist_dir_new(lists[0], lists[1], test_comm);
  }
  xt_xmap_delete(xmap);
  return xmap;
}

static void fail_each_allocation(int what, struct inputs *in) {
  ck_assert(attempt(what, in)); /* fills the lists' caches */
  for (int n = 0, injected = true; injected; n++) {
    test_heap.until_failure = test_rank == 1 ? n : -1;
    int64_t before = test_heap.blocks;
    bool succeeded = attempt(what, in);
    injected = test_heap.until_failure < 0;
    test_heap.until_failure = -1;
    xti_refill_reserve();
    int64_t leaked = test_heap.blocks - before;
    MPI_Bcast(&injected, 1, MPI_INT, 1, test_comm);
    ck_assert_msg(succeeded == !injected && !leaked, "job %d, allocation %d: leaked %" PRId64, what,
                  n, leaked);
    if (injected) test_expect_error("out of memory");
  }
}

/* The map is local. Its messages have several boxes, in blocks of two widths. */
START_TEST(each_allocation_of_a_box_map_may_fail) {
  if (test_size != 3) return;
  test_catch_errors();
  const Xt_int sizes[] = {7, 12};
  const int owners[] = {0, 0, 0, 1, 1, 2, 1, 2, 1, 2, 2, 0, 2, 2, 0, 0, 1, 1};
  Xt_decomp blocks = xt_decomp_blocks_new(2, sizes, (int[]){3, 2}, owners, test_comm);
  Xt_decomp rows = xt_decomp_new(2, sizes, "*,block", NULL, test_comm);
  for (int n = 0, injected = true; injected; n++) {
    const int64_t before = test_heap.blocks;
    test_heap.until_failure = n;
    Xt_xmap xmap = xt_xmap_decomp_new(blocks, rows);
    injected = test_heap.until_failure < 0;
    test_heap.until_failure = -1;
    xti_refill_reserve();
    ck_assert_int_eq(xmap == NULL, injected);
    xt_xmap_delete(xmap);
    ck_assert_int_eq(test_heap.blocks, before);
    if (injected) test_expect_error("out of memory");
  }
  xt_decomp_delete(blocks);
  xt_decomp_delete(rows);
}
END_TEST

START_TEST(each_allocation_may_fail) {
  if (test_size != 3) return;
  test_catch_errors();
  static struct inputs in;
  for (enum kind kind = GRID; kind < KINDS; kind++) make_halo(kind, in.lists[kind]);
  in.wide = xt_idxstripes_new((struct Xt_stripe[]){{0, 1, 5000}, {900, -2, 400}}, 2);
  for (int i = 0; i < OWNED; i++) {
    in.ones[i] = 1;
    in.ranks[i] = i % 3;
    in.positions[i] = i * i % 999;
  }
  in.xmap = xt_xmap_requests_new(OWNED, OWNED, in.ranks, in.positions, NULL, test_comm);
  for (int what = 0; what < KINDS + 8; what++) fail_each_allocation(what, &in);
  for (enum kind kind = GRID; kind < KINDS; kind++) {
    xt_idxlist_delete(in.lists[kind][0]);
    xt_idxlist_delete(in.lists[kind][1]);
  }
  xt_idxlist_delete(in.wide);
  xt_xmap_delete(in.xmap);
}
END_TEST

int main(int argc, char **argv) {
  return test_main(argc, argv,
                   (struct test_plan){TESTS(a_halo_costs_a_logarithm, each_allocation_may_fail,
                                            each_allocation_of_a_box_map_may_fail),
                                      SIZES(3, 8, 32, 128)});
}
