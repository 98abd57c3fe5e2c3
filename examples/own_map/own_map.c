/* A map of one's own: every rank passes its values on to the next, in reverse order. The map is two
 * numbers, however many values there are. */
#include <crosstide.h>
#include <stdlib.h>

struct ring_map {
  struct Xt_xmap_ base;
  MPI_Comm comm;
  int count;
};

/* Each direction has one message, of one extent. */
struct ring_iterator {
  struct Xt_xmap_iter_ base;
  int peer;
  struct Xt_pos_ext extent;
};

static int next(Xt_xmap_iter iter) {
  (void)iter;
  return 0;
}

static int get_rank(Xt_xmap_iter iter) { return ((struct ring_iterator *)iter)->peer; }

static int get_num_extents(Xt_xmap_iter iter) {
  (void)iter;
  return 1;
}

static const struct Xt_pos_ext *get_extents(Xt_xmap_iter iter) {
  return &((struct ring_iterator *)iter)->extent;
}

static void destroy_iterator(Xt_xmap_iter iter) { free(iter); }

static Xt_xmap_iter iterator_new(const struct ring_map *map, int step, struct Xt_pos_ext extent) {
  static const struct Xt_xmap_iter_vtable slots = {.next = next,
                                                   .get_rank = get_rank,
                                                   .get_num_transfer_pos_ext = get_num_extents,
                                                   .get_transfer_pos_ext = get_extents,
                                                   .destroy = destroy_iterator};
  int rank, size;
  MPI_Comm_rank(map->comm, &rank);
  MPI_Comm_size(map->comm, &size);
  struct ring_iterator *iter = malloc(sizeof *iter);
  if (!iter) {
    xt_raise_error(__func__, XT_ERR_MEMORY, "is out of memory");
    return NULL;
  }
  *iter = (struct ring_iterator){{&slots}, (rank + step + size) % size, extent};
  return &iter->base;
}

static Xt_xmap_iter get_out_iterator(Xt_xmap xmap) {
  const struct ring_map *map = (struct ring_map *)xmap;
  return iterator_new(map, 1, (struct Xt_pos_ext){0, map->count});
}

static Xt_xmap_iter get_in_iterator(Xt_xmap xmap) {
  const struct ring_map *map = (struct ring_map *)xmap;
  return iterator_new(map, -1, (struct Xt_pos_ext){map->count - 1, -map->count});
}

static MPI_Comm get_communicator(Xt_xmap xmap) { return ((struct ring_map *)xmap)->comm; }

static const struct Xt_xmap_vtable ring_slots = {.get_communicator = get_communicator,
                                                 .get_out_iterator = get_out_iterator,
                                                 .get_in_iterator = get_in_iterator};

int main(int argc, char **argv) {
  enum { COUNT = 1000 };
  int rank, size, sent[COUNT], received[COUNT], wrong = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  xt_initialize(MPI_COMM_WORLD);

  struct ring_map map = {{&ring_slots}, MPI_COMM_WORLD, COUNT};
  if (rank == 0) xt_xmap_print(&map.base, stdout);
  Xt_redist redist = xt_redist_p2p_new(&map.base, MPI_INT);
  for (int i = 0; i < COUNT; i++) sent[i] = rank * COUNT + i;
  xt_redist_s_exchange1(redist, sent, received);
  xt_redist_delete(redist);

  int previous = (rank + size - 1) % size;
  for (int i = 0; i < COUNT; i++) wrong += received[i] != previous * COUNT + (COUNT - 1 - i);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("%d wrong values\n", wrong);
  xt_finalize();
  MPI_Finalize();
  return wrong != 0;
}
