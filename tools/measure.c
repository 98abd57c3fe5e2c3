/* Times and checks the exchange under each transport, and lists its messages. */
#include "measure.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "progress.h"
#include "text.h"
#include "traffic.h"

enum { MIN_EXCHANGES = 3, MAX_EXCHANGES = 2000 };
static const double seconds_a_trial = 0.2;

const char *const transport_names[NUM_TRANSPORTS] = {"auto", "datatype", "packed", "shared"};
static const char *const tasks[NUM_TRANSPORTS] = {
    "timing auto (1 of 4)", "timing datatype (2 of 4)", "timing packed (3 of 4)",
    "timing shared (4 of 4)"};

struct run {
  const struct share *share;
  const struct options *options;
  void **arrays[2];
  int rank, round;
};

static double over_ranks(double value, MPI_Op op) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, op, MPI_COMM_WORLD);
  return value;
}

static bool survey_nodes(const struct run *run, struct results *results) {
  MPI_Comm node;
  int node_rank, node_size;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &node_rank);
  MPI_Comm_size(node, &node_size);
  /* The fields, and a buffer of the same size for the transports. */
  double bytes =
      2.0 * run->options->fields *
      (double)(field_bytes(&run->share->layouts[SRC]) + field_bytes(&run->share->layouts[DST]));
  MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_SUM, node);
  MPI_Comm_free(&node);
  results->nodes = (int)over_ranks(node_rank == 0, MPI_SUM);
  results->crowded = over_ranks(node_size > sysconf(_SC_NPROCESSORS_ONLN), MPI_MAX) > 0;
  const double excessive = over_ranks(bytes > machine_memory() ? bytes : 0, MPI_MAX);
  if (excessive > 0 && run->rank == 0)
    complain("the fields need %s on one node, more than it has: lower --levels or --fields, or use "
             "more nodes",
             format_bytes(excessive).text);
  return excessive == 0;
}

static struct array list_messages(const struct run *run, Xt_redist redist) {
  struct array own = {0};
  for (int i = 0; i < xt_redist_get_num_send_msg(redist); i++) {
    struct Xt_msg_info message;
    xt_redist_get_send_msg(redist, i, &message);
    messages_add(&own, run->rank, message.rank, message.bytes);
  }
  return gather_arrays(own);
}

static void count_transports(const struct run *run, Xt_redist redist, struct trial *trial) {
  for (int i = 0; i < xt_redist_get_num_send_msg(redist); i++) {
    struct Xt_msg_info message;
    xt_redist_get_send_msg(redist, i, &message);
    trial->messages[message.transport] += message.rank != run->rank;
  }
  MPI_Allreduce(MPI_IN_PLACE, trial->messages, NUM_TRANSPORTS, MPI_INT64_T, MPI_SUM,
                MPI_COMM_WORLD);
}

static double timed_exchange(const struct run *run, Xt_redist redist) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  xt_redist_s_exchange(redist, run->options->fields, (const void **)run->arrays[SRC],
                       run->arrays[DST]);
  return MPI_Wtime() - start;
}

static void fill_field(const struct share *share, void *src, void *dst, uint64_t tag) {
  const struct layout *layouts = share->layouts;
  const int64_t owned = layouts[SRC].slots.count;
  if (share->kind == REMAP) {
    sums_fill_source(&layouts[SRC], src, tag);
    sums_clear_destination(&layouts[DST], dst);
    return;
  }
  if (share->kind == MOVE) field_fill(&layouts[SRC], src, owned, tag, SRC);
  field_fill(&layouts[DST], dst, share->kind == HALO ? owned : 0, tag, DST);
}

static int64_t count_wrong(const struct share *share, const void *dst, uint64_t tag) {
  if (share->kind != REMAP) return field_count_wrong(&share->layouts[DST], dst, tag, DST);
  const struct sums sums = {share->degrees, share->neighbours, share->factors};
  return sums_count_wrong(&sums, &share->layouts[DST], dst, tag);
}

/* Each round has new values, so that a stale buffer shows. Gives the number of wrong ones. */
static int64_t checked_exchange(struct run *run, Xt_redist redist) {
  const int fields = run->options->fields;
  const uint64_t tag = (uint64_t)run->round++ * (uint64_t)fields;
  for (int f = 0; f < fields; f++)
    fill_field(run->share, run->arrays[SRC][f], run->arrays[DST][f], tag + (uint64_t)f);
  timed_exchange(run, redist);
  int64_t wrong = 0;
  for (int f = 0; f < fields; f++)
    wrong += count_wrong(run->share, run->arrays[DST][f], tag + (uint64_t)f);
  return (int64_t)over_ranks((double)wrong, MPI_SUM);
}

static int compare_times(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static void time_exchanges(const struct run *run, Xt_redist redist, const char *task,
                           struct trial *trial) {
  const double start = MPI_Wtime();
  timed_exchange(run, redist);
  const double affordable = seconds_a_trial / over_ranks(MPI_Wtime() - start, MPI_MAX);
  const int count = run->options->repeat
                        ? run->options->repeat
                        : (int)fmin(fmax(affordable, MIN_EXCHANGES), MAX_EXCHANGES);
  double *times = allocate_zeroed(count, sizeof *times);
  for (int i = 0; i < count; i++) {
    progress_show(task, i, count);
    times[i] = timed_exchange(run, redist);
  }
  MPI_Allreduce(MPI_IN_PLACE, times, count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  qsort(times, (size_t)count, sizeof *times, compare_times);
  trial->exchanges = count;
  trial->seconds = times[count / 2];
  free(times);
}

static bool run_trial(struct run *run, int transport, struct results *results) {
  struct trial *trial = &results->trials[transport];
  progress_show(tasks[transport], 0, 0);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  Xt_redist redist = share_make_redist(run->share, run->options, transport);
  if (!redist) return false;
  trial->setup_seconds = over_ranks(MPI_Wtime() - start, MPI_MAX);
  xt_redist_set_name(redist, transport_names[transport]);
  results->wrong += checked_exchange(run, redist);
  time_exchanges(run, redist, tasks[transport], trial);
  results->wrong += checked_exchange(run, redist);
  count_transports(run, redist, trial);
  if (transport == XT_TRANSPORT_AUTO) results->messages = list_messages(run, redist);
  xt_redist_delete(redist);
  return true;
}

static void **allocate_fields(const struct layout *layout, int count) {
  void **arrays = allocate_zeroed(count, sizeof *arrays);
  for (int f = 0; f < count; f++) arrays[f] = allocate_zeroed(field_bytes(layout), 1);
  return arrays;
}

static void free_fields(void **arrays, int count) {
  for (int f = 0; f < count; f++) free(arrays[f]);
  free(arrays);
}

bool measure(struct share *share, const struct options *options, struct results *results) {
  struct run run = {.share = share, .options = options};
  MPI_Comm_rank(MPI_COMM_WORLD, &run.rank);
  if (!survey_nodes(&run, results)) return false;
  results->checked = (int64_t)over_ranks((double)share->layouts[DST].slots.count, MPI_SUM) *
                     options->levels * options->fields;
  progress_show("building the map", 0, 0);
  results->map_seconds = over_ranks(share_build_map(share, options), MPI_MAX);
  const bool in_place = share->kind == HALO;
  run.arrays[DST] = allocate_fields(&share->layouts[DST], options->fields);
  run.arrays[SRC] =
      in_place ? run.arrays[DST] : allocate_fields(&share->layouts[SRC], options->fields);
  bool ran = true;
  for (int transport = 0; ran && transport < NUM_TRANSPORTS; transport++)
    ran = run_trial(&run, transport, results);
  if (!in_place) free_fields(run.arrays[SRC], options->fields);
  free_fields(run.arrays[DST], options->fields);
  return ran;
}
