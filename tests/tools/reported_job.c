/* A job on four ranks, of the sort that its argument names, whose run report test_report.sh reads.
 */
#include <crosstide.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SIDE = 8, ROOM = 4 * SIDE * SIDE };

static int rank;
static double src[ROOM], dst[ROOM];

static void run_and_delete(Xt_redist redist, int times) {
  while (times-- > 0) xt_redist_s_exchange1(redist, src, dst);
  xt_redist_delete(redist);
}

static Xt_layout layout_of(const char *distribution, MPI_Comm comm) {
  Xt_decomp decomp = xt_decomp_new(2, (Xt_int[]){SIDE, SIDE}, distribution, NULL, comm);
  Xt_layout layout = xt_layout_new(decomp, MPI_DOUBLE, (int[]){1, 1});
  xt_decomp_delete(decomp);
  return layout;
}

/* Each rank gets one value from the rank `distance` before it. */
static Xt_xmap shift_map(int distance) {
  Xt_idxlist own = xt_idxvec_new((Xt_int[]){rank}, 1);
  Xt_idxlist wanted = xt_idxvec_new((Xt_int[]){(rank + 4 - distance) % 4}, 1);
  Xt_xmap map = xt_xmap_dist_dir_new(own, wanted, MPI_COMM_WORLD);
  xt_idxlist_delete(own);
  xt_idxlist_delete(wanted);
  return map;
}

static void use_each_kind(void) {
  Xt_layout rows = layout_of("*,block", MPI_COMM_WORLD);
  Xt_layout columns = layout_of("block,*", MPI_COMM_WORLD);
  Xt_redist halo = xt_halo_new(rows, NULL);
  run_and_delete(xt_redist_copy(halo), 2);
  run_and_delete(halo, 1);
  Xt_tree tree = xt_tree_gather_new(rows, 0, 0, XT_TREE_BINOMIAL);
  xt_tree_run(tree, src, dst);
  xt_tree_delete(tree);
  run_and_delete(xt_gather_new(rows, 0, 0), 4);
  run_and_delete(xt_scatter_new(rows, 0, 0), 5);
  run_and_delete(xt_transpose_new(rows, columns), 6);
  xt_layout_delete(rows);
  xt_layout_delete(columns);
  Xt_mesh mesh =
      xt_mesh_new(1, (Xt_int[]){rank}, (int[]){2}, (Xt_int[]){(rank + 1) % 4, (rank + 3) % 4}, 1,
                  MPI_DOUBLE, MPI_COMM_WORLD);
  xt_mesh_exchange(mesh, 1, dst);
  xt_mesh_delete(mesh);
}

/* Ranks 0 and 1 are an ocean, and the others an atmosphere. Only the ocean makes a third redist. */
static void run_two_components(void) {
  const int is_ocean = rank < 2;
  MPI_Comm component;
  MPI_Comm_split(MPI_COMM_WORLD, is_ocean, rank, &component);
  Xt_layout layout = layout_of("*,block", component);
  run_and_delete(xt_halo_new(layout, NULL), is_ocean ? 10 : 1000);
  Xt_redist named = xt_halo_new(layout, NULL);
  xt_redist_set_name(named, "tracers");
  run_and_delete(named, is_ocean ? 3 : 5);
  if (is_ocean) run_and_delete(xt_gather_new(layout, 0, 0), 1);
  xt_layout_delete(layout);
  MPI_Comm_free(&component);
  Xt_xmap map = shift_map(2);
  run_and_delete(xt_redist_p2p_new(map, MPI_DOUBLE), 7);
  xt_xmap_delete(map);
}

/* After a redist on all ranks, each pair makes two halos. Rank 3 misses a message of the second. */
static void lose_a_message(void) {
  Xt_xmap map = shift_map(1);
  run_and_delete(xt_redist_p2p_new(map, MPI_DOUBLE), 1);
  xt_xmap_delete(map);
  MPI_Comm pair;
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &pair);
  Xt_layout layout = layout_of("*,block", pair);
  run_and_delete(xt_halo_new(layout, NULL), 1);
  Xt_redist halo = xt_halo_new(layout, NULL);
  if (rank == 2) xt_redist_put(halo, 1, (const void *[]){src}, NULL);
  xt_redist_delete(halo);
  xt_layout_delete(layout);
  MPI_Comm_free(&pair);
}

/* Rank 2 comes late to a map, and then to a gather, whose root has other peers before and after. */
static void be_late(void) {
  Xt_layout layout = layout_of("*,block", MPI_COMM_WORLD);
  if (rank == 2) usleep(300000);
  xt_xmap_delete(shift_map(1));
  Xt_redist gather = xt_gather_new(layout, 0, 0);
  if (rank == 2) usleep(500000);
  run_and_delete(gather, 1);
  xt_layout_delete(layout);
}

/* Rank 1 may have no files, and so no shared memory. */
static void lack_shared_memory(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_FSIZE, &limit);
  Xt_xmap map = shift_map(1);
  if (rank == 1) setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, limit.rlim_max});
  Xt_redist redist = xt_redist_p2p_new(map, MPI_DOUBLE);
  setrlimit(RLIMIT_FSIZE, &limit);
  run_and_delete(redist, 1);
  xt_xmap_delete(map);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  xt_initialize(MPI_COMM_WORLD);
  const char *job = argc > 1 ? argv[1] : "";
  if (strcmp(job, "kinds") == 0) use_each_kind();
  if (strcmp(job, "components") == 0) run_two_components();
  if (strcmp(job, "lost") == 0) lose_a_message();
  if (strcmp(job, "late") == 0) be_late();
  if (strcmp(job, "unshared") == 0) lack_shared_memory();
  xt_finalize();
  MPI_Finalize();
  return 0;
}
