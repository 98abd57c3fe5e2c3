/* Scatters the job from rank 0, and builds each rank's map and redist from its part. */
#include "share.h"

#include <stdlib.h>
#include <string.h>
#ifdef HAVE_NETCDF
#include <crosstide/weights_file.h>
#endif

#include "text.h"

static struct array receive_array(int sender) {
  MPI_Status status;
  int count;
  MPI_Probe(sender, 0, MPI_COMM_WORLD, &status);
  MPI_Get_count(&status, Xt_int_dt, &count);
  const struct array array = {allocate_zeroed(count, sizeof(Xt_int)), count, count};
  MPI_Recv(array.items, count, Xt_int_dt, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return array;
}

static void send_array(struct array array, int receiver) {
  MPI_Send(array.items, (int)array.count, Xt_int_dt, receiver, 0, MPI_COMM_WORLD);
}

/* MPI_Scatterv and MPI_Gatherv would limit all ranks together to INT_MAX items. */
static struct array scatter_rows(const struct rows *rows) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank > 0) return receive_array(0);
  for (int peer = 1; peer < rows->ends.count; peer++) send_array(rows_get(rows, peer), peer);
  struct array own = {0};
  array_append(&own, rows_get(rows, 0));
  return own;
}

struct array gather_arrays(struct array own) {
  int rank;
  int size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (rank > 0) send_array(own, 0);
  for (int peer = 1; rank == 0 && peer < size; peer++) {
    const struct array more = receive_array(peer);
    array_append(&own, more);
    free(more.items);
  }
  return own;
}

void share_scatter(const struct job *job, const struct options *options, struct share *share) {
  int facts[] = {(int)job->kind, job->depth};
  MPI_Bcast(facts, 2, MPI_INT, 0, MPI_COMM_WORLD);
  *share = (struct share){(enum job_kind)facts[0], .depth = facts[1]};
  for (int side = SRC; side <= DST; side++)
    share->layouts[side] = (struct layout){scatter_rows(&job->slots[side]), options->levels,
                                           options->element.size, share->kind == HALO};
  if (share->kind == MOVE) return;
  share->degrees = scatter_rows(&job->degrees);
  share->neighbours = scatter_rows(&job->neighbours);
  if (share->kind == HALO) return;
  share->factors = scatter_rows(&job->factors);
  memcpy(share->group, job->weights.group, GROUP_SIZE);
  MPI_Bcast(share->group, GROUP_SIZE, MPI_CHAR, 0, MPI_COMM_WORLD);
}

static double build_halo_map(struct share *share, MPI_Datatype datatype) {
  const struct array cells = share->layouts[SRC].slots;
  int *degrees = allocate_zeroed(cells.count, sizeof *degrees);
  for (int64_t i = 0; i < cells.count; i++) degrees[i] = (int)share->degrees.items[i];
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  Xt_mesh mesh = xt_mesh_new((int)cells.count, cells.items, degrees, share->neighbours.items,
                             share->depth, datatype, MPI_COMM_WORLD);
  share->map = xt_mesh_xmap_new(mesh, share->depth);
  const double seconds = MPI_Wtime() - start;
  if (cells.count + xt_mesh_get_halo_size(mesh, share->depth) != share->layouts[DST].slots.count)
    xt_raise_error("crosstide-replay", XT_ERR_MISMATCH, "got a halo of the wrong size");
  xt_mesh_delete(mesh);
  free(degrees);
  return seconds;
}

static double build_dump_map(struct share *share) {
  Xt_int *indices[2];
  int counts[2] = {0, 0};
  for (int side = SRC; side <= DST; side++) {
    const struct array slots = share->layouts[side].slots;
    indices[side] = allocate_zeroed(slots.count, sizeof(Xt_int));
    share->offsets[side] = allocate_zeroed(slots.count, sizeof(int));
    for (int slot = 0; slot < slots.count; slot++) {
      if (slots.items[slot] == 0) continue;
      indices[side][counts[side]] = llabs(slots.items[slot]);
      share->offsets[side][counts[side]++] = slot;
    }
  }
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  Xt_idxlist lists[2] = {xt_idxvec_new(indices[SRC], counts[SRC]),
                         xt_idxvec_new(indices[DST], counts[DST])};
  share->map = xt_xmap_partial_new(lists[SRC], lists[DST], NULL, NULL, MPI_COMM_WORLD);
  const double seconds = MPI_Wtime() - start;
  for (int side = SRC; side <= DST; side++) {
    xt_idxlist_delete(lists[side]);
    free(indices[side]);
  }
  return seconds;
}

/* The library has the last word on weights, and its refusal is one of the user's file. */
static void on_refusal(int status, const char *message, void *data) {
  (void)status;
  (void)data;
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) complain("%s; --traffic shows the rest of the report", message);
}

static double read_weights(struct share *share, const char *path) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
#ifdef HAVE_NETCDF
  xt_set_error_handler(on_refusal, NULL);
  share->weights =
      xt_weights_read_group(path, *share->group ? share->group : NULL, 1, MPI_COMM_WORLD);
  xt_set_error_handler(NULL, NULL);
#else
  (void)share;
  (void)path;
#endif
  return MPI_Wtime() - start;
}

double share_build_map(struct share *share, const struct options *options) {
  if (share->kind == REMAP) return read_weights(share, options->paths[0]);
  return share->kind == HALO ? build_halo_map(share, options->element.datatype)
                             : build_dump_map(share);
}

static Xt_redist make_columns(const struct share *share, const struct options *options,
                              Xt_config config) {
  MPI_Datatype column;
  MPI_Type_contiguous(options->levels, options->element.datatype, &column);
  MPI_Type_commit(&column);
  Xt_redist redist = xt_redist_p2p_custom_new(share->map, column, config);
  MPI_Type_free(&column);
  return redist;
}

/* Holes stay in the lists as index 0, which no link has. */
static Xt_redist make_remap(const struct share *share, MPI_Datatype datatype, Xt_config config) {
  if (!share->weights) return NULL;
  Xt_idxlist lists[2];
  for (int side = SRC; side <= DST; side++)
    lists[side] =
        xt_idxvec_new(share->layouts[side].slots.items, (int)share->layouts[side].slots.count);
  xt_set_error_handler(on_refusal, NULL);
  Xt_redist remap = xt_remap_custom_new(share->weights, lists[SRC], lists[DST], datatype, datatype,
                                        NULL, MPI_COMM_WORLD, config);
  xt_set_error_handler(NULL, NULL);
  xt_idxlist_delete(lists[SRC]);
  xt_idxlist_delete(lists[DST]);
  return remap;
}

static Xt_redist make_levels(const struct share *share, const struct options *options,
                             Xt_config config) {
  Xt_redist level =
      share->kind == REMAP
          ? make_remap(share, options->element.datatype, config)
          : xt_redist_p2p_off_custom_new(share->map, share->offsets[SRC], share->offsets[DST],
                                         options->element.datatype, config);
  if (!level || options->levels == 1) return level;
  int *displacements = allocate_zeroed(options->levels, sizeof *displacements);
  for (int i = 0; i < options->levels; i++) displacements[i] = i;
  Xt_redist redist = xt_redist_repeat_custom_new(
      level, field_bytes(&share->layouts[SRC]) / options->levels,
      field_bytes(&share->layouts[DST]) / options->levels, options->levels, displacements, config);
  free(displacements);
  xt_redist_delete(level);
  return redist;
}

Xt_redist share_make_redist(const struct share *share, const struct options *options,
                            int transport) {
  Xt_config config = xt_config_new();
  xt_config_set_transport(config, transport);
  Xt_redist redist = (share->kind == HALO ? make_columns : make_levels)(share, options, config);
  if (redist && options->fields > 1) {
    Xt_redist *members = allocate_zeroed(options->fields, sizeof *members);
    for (int i = 0; i < options->fields; i++) members[i] = redist;
    redist = xt_redist_collection_custom_new(members, options->fields, -1, MPI_COMM_WORLD, config);
    xt_redist_delete(members[0]);
    free(members);
  }
  xt_config_delete(config);
  return redist;
}

void share_free(struct share *share) {
  for (int side = SRC; side <= DST; side++) {
    free(share->layouts[side].slots.items);
    free(share->offsets[side]);
  }
  free(share->degrees.items);
  free(share->neighbours.items);
  free(share->factors.items);
  xt_xmap_delete(share->map);
  xt_weights_delete(share->weights);
}
