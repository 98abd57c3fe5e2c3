/* Crosstide, and YAXT where it is installed, through the same calls. YAXT has the same names, so it
 * is loaded at run time with its own symbols first. */
#define XT_NO_ARGUMENT_CHECKS /* the table of functions below holds the plain types */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <yaxt.h>

#include "../timing.h"
#include "job.h"

/* clang-format off */
#define CALLS(X)                                                                                   \
  X(xt_initialize) X(xt_finalize) X(xt_config_new) X(xt_config_delete)                             \
  X(xt_config_set_exchange_method) X(xt_config_set_idxvec_autoconvert_size) X(xt_idxvec_new)       \
  X(xt_idxlist_delete) X(xt_xmap_all2all_custom_new) X(xt_xmap_delete)                             \
  X(xt_redist_p2p_off_custom_new) X(xt_redist_single_array_base_custom_new)                        \
  X(xt_redist_repeat_custom_new) X(xt_redist_collection_custom_new) X(xt_redist_delete)            \
  X(xt_redist_s_exchange) X(xt_redist_a_exchange) X(xt_request_wait)
/* clang-format on */

#define DECLARE(name) __typeof__(name) *(name);
struct library {
  CALLS(DECLARE)
};

#define LINKED(name) name,
static const struct library crosstide = {CALLS(LINKED)};

static struct library yaxt;

void finalize_xt_libraries(void) {
  if (yaxt.xt_finalize) yaxt.xt_finalize();
  xt_finalize();
}

static const struct library *load_yaxt(void) {
#if defined(YAXT_LIBRARY) && defined(RTLD_DEEPBIND)
  if (yaxt.xt_initialize) return &yaxt;
  void *handle = dlopen(YAXT_LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND), *symbol;
  require(handle != NULL, "loading " YAXT_LIBRARY);
#define LOAD(name)                                                                                 \
  symbol = dlsym(handle, #name);                                                                   \
  memcpy(&yaxt.name, &symbol, sizeof symbol);
  CALLS(LOAD)
  yaxt.xt_initialize(MPI_COMM_WORLD);
  return &yaxt;
#else
  return NULL;
#endif
}

struct state {
  const struct library *xt;
  const struct job *job;
  Xt_redist redist, reverse;
};

static Xt_idxlist make_list(const struct library *xt, const struct points *points) {
#ifdef YAXT_HAS_INT_INDICES
  if (xt == &yaxt) {
    int *ids = zeroed_array((size_t)points->count + 1, sizeof *ids);
    for (int i = 0; i < points->count; i++) ids[i] = (int)points->ids[i];
    Xt_idxlist list = xt->xt_idxvec_new((const void *)ids, points->count);
    free(ids);
    return list;
  }
#endif
  return xt->xt_idxvec_new(points->ids, points->count);
}

static Xt_xmap make_map(const struct library *xt, const struct job *job, Xt_config config) {
  Xt_idxlist src = make_list(xt, &job->points[SRC]);
  Xt_idxlist dst = make_list(xt, &job->points[DST]);
  Xt_xmap xmap = xt->xt_xmap_all2all_custom_new(src, dst, MPI_COMM_WORLD, config);
  xt->xt_idxlist_delete(src);
  xt->xt_idxlist_delete(dst);
  return xmap;
}

Xt_xmap job_map(const struct job *job) {
  Xt_config config = xt_config_new();
  Xt_xmap xmap = make_map(&crosstide, job, config);
  xt_config_delete(config);
  return xmap;
}

static int indexed_messages(Xt_xmap_iter iterator, MPI_Datatype element,
                            struct Xt_redist_msg *messages) {
  int count = 0;
  for (bool more = iterator; more; more = xt_xmap_iterator_next(iterator), count++) {
    messages[count].rank = xt_xmap_iterator_get_rank(iterator);
    MPI_Type_create_indexed_block(xt_xmap_iterator_get_num_transfer_pos(iterator), 1,
                                  xt_xmap_iterator_get_transfer_pos(iterator), element,
                                  &messages[count].datatype);
    MPI_Type_commit(&messages[count].datatype);
  }
  xt_xmap_iterator_delete(iterator);
  return count;
}

static Xt_redist from_datatypes(const struct state *state, MPI_Datatype element, Xt_config config) {
  struct Xt_redist_msg *messages = calloc(2 * (size_t)job_ranks, sizeof *messages);
  Xt_xmap xmap = job_map(state->job);
  int sends = indexed_messages(xt_xmap_get_out_iterator(xmap), element, messages);
  int receives = indexed_messages(xt_xmap_get_in_iterator(xmap), element, messages + sends);
  Xt_redist redist = state->xt->xt_redist_single_array_base_custom_new(
      sends, receives, messages, messages + sends, MPI_COMM_WORLD, config);
  for (int i = 0; i < sends + receives; i++) MPI_Type_free(&messages[i].datatype);
  free(messages);
  xt_xmap_delete(xmap);
  return redist;
}

static Xt_redist from_map(const struct state *state, MPI_Datatype element, Xt_config config) {
  const struct job *job = state->job;
  int *offsets[2];
  for (int side = SRC; side <= DST; side++) {
    offsets[side] = calloc((size_t)job->points[side].count + 1, sizeof(int));
    for (int i = 0; i < job->points[side].count; i++)
      offsets[side][i] = (int)job_place(job, side, i, 0);
  }
  Xt_xmap xmap = make_map(state->xt, job, config);
  Xt_redist redist =
      state->xt->xt_redist_p2p_off_custom_new(xmap, offsets[SRC], offsets[DST], element, config);
  state->xt->xt_xmap_delete(xmap);
  free(offsets[SRC]);
  free(offsets[DST]);
  return redist;
}

static void replace(struct state *state, Xt_redist next) {
  state->xt->xt_redist_delete(state->redist);
  state->redist = next;
}

static void *create_with(const struct library *xt, const struct job *job, bool packs) {
  if (!xt) return NULL;
  struct state *state = malloc(sizeof *state);
  *state = (struct state){.xt = xt, .job = job};
  Xt_config config = xt->xt_config_new();
  /* YAXT would need minutes to turn shuffled lists into stripes. */
  xt->xt_config_set_idxvec_autoconvert_size(config, INT32_MAX);
  if (packs) xt->xt_config_set_exchange_method(config, xt_exchanger_irecv_isend_ddt_packed);
  MPI_Datatype element = job_element(job);
  state->redist = (job->style == DATATYPES ? from_datatypes : from_map)(state, element, config);
  MPI_Type_free(&element);
  if (job->levels > 1) {
    int *levels = calloc((size_t)job->levels, sizeof *levels);
    for (int k = 0; k < job->levels; k++) levels[k] = k;
    MPI_Aint extents[2];
    for (int side = SRC; side <= DST; side++)
      extents[side] =
          (MPI_Aint)job->element_size * (job->style == INTERLEAVED ? 1 : job->points[side].plane);
    replace(state, xt->xt_redist_repeat_custom_new(state->redist, extents[SRC], extents[DST],
                                                   job->levels, levels, config));
    free(levels);
  }
  Xt_redist members[MAX_FIELDS];
  for (int f = 0; f < job->fields; f++) members[f] = state->redist;
  if (job->fields > 1)
    replace(state,
            xt->xt_redist_collection_custom_new(members, job->fields, -1, MPI_COMM_WORLD, config));
  xt->xt_config_delete(config);
  return state;
}

static void *create_ours(const struct job *job) { return create_with(&crosstide, job, false); }
static void *create_yaxt(const struct job *job) { return create_with(load_yaxt(), job, false); }
static void *create_packing_yaxt(const struct job *job) {
  return create_with(load_yaxt(), job, true);
}

static void move(void *data, void **src, void **dst) {
  const struct state *state = data;
  Xt_request request;
  if (state->job->style == ASYNCHRONOUS || (job_uses_requests && state->xt == &crosstide)) {
    state->xt->xt_redist_a_exchange(state->redist, state->job->fields, (const void **)src, dst,
                                    &request);
    state->xt->xt_request_wait(&request);
  } else {
    state->xt->xt_redist_s_exchange(state->redist, state->job->fields, (const void **)src, dst);
  }
}

static void add_back(void *data, void **src, void **dst) {
  struct state *state = data;
  if (!state->reverse) state->reverse = xt_redist_reverse(state->redist);
  xt_redist_accumulate(state->reverse, state->job->fields, (const void **)dst, src, XT_SUM, NULL);
}

static void destroy(void *state) {
  xt_redist_delete(((struct state *)state)->reverse);
  replace(state, NULL);
  free(state);
}

const struct mover crosstide_mover = {"ours", false, false, create_ours, move, destroy, add_back};
const struct mover field_mover = {"fields", false, true, create_ours, move, destroy, add_back};
const struct mover yaxt_mover = {"YAXT", true, false, create_yaxt, move, destroy, NULL};
const struct mover yaxt_packed_mover = {"YAXT ddt", true,    false, create_packing_yaxt,
                                        move,       destroy, NULL};
