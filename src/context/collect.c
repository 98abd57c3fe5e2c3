#include "base/alloc.h"
#include "base/arith.h"
#include "context/round.h"

/* The first rank of each part of the tree gathers that part, and passes it on in one message. */
static void up_the_tree(struct xti_round *round, const void *data, int count, void *all) {
  Xt_context context = round->context;
  const int rank = context->rank;
  int gathering = 0; /* levels at which this rank receives */
  while (gathering < context->num_levels && context->levels[gathering].low == rank) gathering++;
  const int members = gathering ? context->levels[gathering - 1].high - rank : 1;
  if (xti_status()) count = 0;
  const void *part = data;
  if (rank == XT_MASTER || members > 1) {
    if (rank != XT_MASTER)
      all = xti_items_make_room(&context->workspace, &round->type, members * count);
    xti_items_copy(context, &round->type, all, data, count);
    part = all;
  }
  for (const struct xti_level *level = context->levels; gathering--; level++)
    xti_round_step(round, XTI_NO_PARCEL,
                   (struct xti_parcel){xti_item(&round->type, all, (level->middle - rank) * count),
                                       (level->high - level->middle) * count, level->middle});
  for (int i = 0; i < context->num_levels; i++)
    if (context->levels[i].middle == rank)
      xti_round_step(round, (struct xti_parcel){part, members * count, context->levels[i].low},
                     XTI_NO_PARCEL);
}

int xt_context_collect(Xt_context context, const void *data, int count, MPI_Datatype datatype,
                       void *all) {
  XTI_API;
  struct xti_round round;
  if (!xti_round_start(&round, context, datatype)) return xti_status();
  xti_check_array(data, count, "data");
  if (context->rank == XT_MASTER) xti_check_array(all, count, "all");
  xti_round_check_total(&round, count);
  if (xti_round_announce(&round, XTI_COLLECT, 0, count)) up_the_tree(&round, data, count, all);
  return xti_round_finish(&round);
}

static void *receive_varying(struct xti_round *round, const void *data, const int *counts) {
  Xt_context context = round->context;
  int64_t total = 0;
  for (int rank = 0; rank < context->size && !xti_status(); rank++) total += counts[rank];
  void *all = xti_status() ? NULL : xti_alloc(total, (size_t)round->type.extent);
  if (all) xti_items_copy(context, &round->type, all, data, counts[0]);
  int64_t offset = 0;
  for (int rank = 1; rank < context->size; rank++) {
    if (all) offset += counts[rank - 1];
    xti_round_step(
        round, XTI_NO_PARCEL,
        (struct xti_parcel){xti_item(&round->type, all, offset), all ? counts[rank] : 0, rank});
  }
  return all;
}

int xt_context_collect_varying(Xt_context context, const void *data, int count,
                               MPI_Datatype datatype, void **all, int *counts) {
  XTI_API;
  struct xti_round round;
  if (!xti_round_start(&round, context, datatype)) return xti_status();
  const bool is_master = context->rank == XT_MASTER;
  xti_check_array(data, count, "data");
  if (is_master && !xti_check_pointer(all, "all") && !xti_check_pointer(counts, "counts") &&
      (round.type.low < 0 || round.type.high > round.type.extent))
    xti_record(XT_ERR_ARGUMENT, "passed a datatype with bytes outside its extent (%" PRId64 ")",
               round.type.extent);
  void *memory = NULL;
  if (xti_round_announce(&round, XTI_COLLECT_VARYING, 0, 0)) {
    struct xti_round header = xti_round_of(&round, MPI_INT);
    up_the_tree(&header, &count, 1, counts);
    if (is_master)
      memory = receive_varying(&round, data, counts);
    else
      xti_round_step(&round, (struct xti_parcel){data, count, XT_MASTER}, XTI_NO_PARCEL);
  }
  int status = xti_round_finish(&round);
  xti_hand_out(memory, 0, all, NULL);
  return status;
}

int xt_context_collect_all(Xt_context context, const void *value, MPI_Datatype datatype,
                           void *all) {
  XTI_API;
  struct xti_round round;
  if (!xti_round_start(&round, context, datatype)) return xti_status();
  xti_check_pointer(value, "value");
  xti_check_pointer(all, "all");
  if (!xti_round_announce(&round, XTI_COLLECT_ALL, 0, 1)) return xti_round_finish(&round);
  xti_items_copy(context, &round.type, xti_item(&round.type, all, context->rank), value, 1);
  for (int i = 0; i < context->num_levels; i++) {
    const struct xti_level *level = &context->levels[i];
    char *halves[] = {xti_item(&round.type, all, level->low),
                      xti_item(&round.type, all, level->middle)};
    const int counts[] = {level->middle - level->low, level->high - level->middle};
    const bool own = context->rank >= level->middle;
    xti_round_swap_halves(&round, level, halves[own], counts[own], halves[!own], counts[!own]);
  }
  return xti_round_finish(&round);
}
