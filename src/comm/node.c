#include "comm/node.h"

#include "base/arith.h"
#include "base/error.h"
#include "base/lock.h"

enum { BATCH = 64 };

/* The processes that have been asked about, and those of them that are on this node. */
static MPI_Group seen, neighbours;
static bool has_groups;
static pthread_mutex_t groups_lock = PTHREAD_MUTEX_INITIALIZER;

static void free_group(MPI_Group group) {
  if (group != MPI_GROUP_EMPTY) MPI_Group_free(&group);
}

bool xti_nodes_are_known(MPI_Comm intracomm) {
  MPI_Group ranks;
  MPI_Group unseen;
  int num_unseen = 1;
  MPI_Comm_group(intracomm, &ranks);
  xti_lock(&groups_lock);
  if (has_groups) {
    MPI_Group_difference(ranks, seen, &unseen);
    MPI_Group_size(unseen, &num_unseen);
    free_group(unseen);
  }
  xti_unlock(&groups_lock);
  free_group(ranks);
  return num_unseen == 0;
}

static void add_ranks(MPI_Group *group, MPI_Comm comm) {
  MPI_Group added;
  MPI_Comm_group(comm, &added);
  if (!has_groups) {
    *group = added;
    return;
  }
  MPI_Group before = *group;
  MPI_Group_union(before, added, group);
  free_group(before);
  free_group(added);
}

static int ask_mpi(MPI_Comm wire) {
  MPI_Comm node;
  const int status =
      xti_mpi(MPI_Comm_split_type(wire, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  if (status) return status;
  xti_lock(&groups_lock);
  add_ranks(&seen, wire);
  add_ranks(&neighbours, node);
  has_groups = true;
  xti_unlock(&groups_lock);
  MPI_Comm_free(&node);
  return 0;
}

int xti_find_node(struct xti_comm *comm, bool known) {
  const int status = known ? 0 : ask_mpi(comm->wire);
  if (status) return status;
  MPI_Group ranks;
  int count;
  MPI_Comm_group(comm->wire, &ranks);
  comm->node = comm->node_last = comm->rank;
  xti_lock(&groups_lock);
  MPI_Group_size(neighbours, &count);
  for (int first = 0; first < count; first += BATCH) {
    const int length = (int)xti_min(BATCH, count - first);
    int numbers[BATCH];
    int translated[BATCH];
    for (int i = 0; i < length; i++) numbers[i] = first + i;
    MPI_Group_translate_ranks(neighbours, length, numbers, ranks, translated);
    for (int i = 0; i < length; i++) {
      if (translated[i] == MPI_UNDEFINED) continue;
      comm->node = (int)xti_min(comm->node, translated[i]);
      comm->node_last = (int)xti_max(comm->node_last, translated[i]);
    }
  }
  xti_unlock(&groups_lock);
  free_group(ranks);
  return 0;
}

void xti_forget_nodes(void) {
  if (!has_groups) return;
  free_group(seen);
  free_group(neighbours);
  has_groups = false;
}
