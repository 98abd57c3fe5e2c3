/* Making decompositions from distributions and from index lists. */
#include "decomp/decomp.h"

#include <crosstide/idxlist.h>
#include <limits.h>

#include "base/alloc.h"
#include "base/error.h"
#include "comm/agree.h"

struct xti_comm *xti_decomp_begin(struct Xt_decomp_ *pending, MPI_Comm comm) {
  *pending = (struct Xt_decomp_){.comm = xti_comm_acquire(comm)};
  if (pending->comm && pending->comm->is_inter)
    xti_record(XT_ERR_ARGUMENT,
               "passed an intercommunicator: decompose each group, and join them in a registry");
  return pending->comm;
}

static void free_contents(struct Xt_decomp_ *decomp) {
  xti_geometry_free(&decomp->geometry);
  free(decomp->block_numbers);
  xt_idxlist_delete(decomp->list);
  xti_comm_release(decomp->comm);
}

Xt_decomp xti_decomp_discard(struct Xt_decomp_ *pending) {
  free_contents(pending);
  return NULL;
}

Xt_decomp xti_decomp_finish(struct Xt_decomp_ *pending) {
  struct xti_geometry *geometry = &pending->geometry;
  Xt_decomp decomp = NULL;
  if (!xti_status() && !xti_geometry_find_held(geometry, pending->comm->rank)) {
    int64_t extents[XT_MAX_DIMS];
    if (pending->list) pending->num_points = xt_idxlist_get_num_indices(pending->list);
    for (int i = 0; i < geometry->num_held; i++)
      pending->num_points += xti_geometry_extents(geometry, geometry->held[i], extents);
    pending->arguments.hash = xti_hash(pending->arguments.hash, xti_geometry_hash(geometry));
    decomp = xti_duplicate(pending, 1, sizeof *pending);
  }
  if (xti_agree_on(pending->comm->wire, &pending->arguments) || !decomp) {
    free(decomp);
    return xti_decomp_discard(pending);
  }
  atomic_init(&decomp->references, 1);
  decomp->id = xti_comm_next_id(decomp->comm);
  return decomp;
}

void xti_decomp_describe_sizes(struct Xt_decomp_ *pending) {
  for (int d = 0; d < pending->geometry.ndims; d++)
    xti_arguments_add(&pending->arguments, "%s%" PRId64, d ? " x " : "",
                      pending->geometry.axes[d].size);
}

/* Fills in the chunk of cyclic(?), and the number of parts if the distribution fixes that. */
static int bind_dimension(struct xti_dim_distribution *dimension, int dim, const int *chunks,
                          int *parts) {
  if (xti_check_count(*parts, "entry in the process grid")) return xti_status();
  int demanded = dimension->kind == XT_DIST_WHOLE ? 1 : dimension->num_blocks;
  if (demanded && *parts && *parts != demanded)
    return xti_fail(XT_ERR_ARGUMENT, "passed %d ranks for dimension %d, whose distribution has %d",
                    *parts, dim, demanded);
  if (demanded) *parts = demanded;
  if (dimension->kind != XT_DIST_CYCLIC_BOUND) return 0;
  if (!chunks || chunks[dim] < 1)
    return xti_fail(XT_ERR_ARGUMENT, "passed no positive chunk for cyclic(?) in dimension %d", dim);
  *dimension = (struct xti_dim_distribution){XT_DIST_CYCLIC, .chunk = chunks[dim]};
  return 0;
}

static void bind_to_ranks(struct Xt_decomp_ *pending, const struct Xt_distribution_ *distribution,
                          const Xt_int *sizes, const int *chunks, const int *process_grid) {
  const int ndims = distribution->ndims;
  struct xti_dim_distribution dimensions[XT_MAX_DIMS];
  int parts[XT_MAX_DIMS];
  if (xti_check_sizes(ndims, sizes)) return;
  for (int d = 0; d < ndims; d++) {
    dimensions[d] = distribution->dims[d];
    parts[d] = process_grid ? process_grid[d] : 0;
    if (bind_dimension(&dimensions[d], d, chunks, &parts[d])) return;
  }
  if (xti_choose_process_grid(ndims, sizes, dimensions, pending->comm->size, parts)) return;

  struct xti_geometry *geometry = &pending->geometry;
  geometry->ndims = ndims;
  geometry->num_blocks = 1;
  for (int d = 0; d < ndims; geometry->num_blocks *= parts[d++])
    if (xti_axis_init(&geometry->axes[d], d, sizes[d], parts[d], &dimensions[d])) return;
  pending->element_size = distribution->element_size;

  xti_decomp_describe_sizes(pending);
  xti_arguments_add(&pending->arguments, " as %s", distribution->encoding);
  for (int d = 0; d < ndims; d++)
    if (distribution->dims[d].kind == XT_DIST_CYCLIC_BOUND)
      xti_arguments_add(&pending->arguments, " with chunk %d", dimensions[d].chunk);
  xti_arguments_add_ints(&pending->arguments, " on ", parts, ndims, " x ");
  xti_arguments_add(&pending->arguments, " ranks");
}

Xt_decomp xt_decomp_bind_new(Xt_distribution distribution, const Xt_int *sizes, const int *chunks,
                             const int *process_grid, MPI_Comm comm) {
  XTI_API;
  struct Xt_decomp_ pending;
  if (!xti_decomp_begin(&pending, comm)) return NULL;
  if (!xti_check_pointer(distribution, "the distribution"))
    bind_to_ranks(&pending, distribution, sizes, chunks, process_grid);
  return xti_decomp_finish(&pending);
}

Xt_decomp xt_decomp_new(int ndims, const Xt_int *sizes, const char *distribution,
                        const int *process_grid, MPI_Comm comm) {
  XTI_API;
  struct Xt_decomp_ pending;
  if (!xti_decomp_begin(&pending, comm)) return NULL;
  Xt_distribution parsed = xti_check_ndims(ndims) ? NULL : xt_distribution_parse(distribution);
  if (parsed && parsed->ndims != ndims)
    xti_record(XT_ERR_ARGUMENT, "passed %d dimensions, but \"%.150s\" has %d", ndims,
               parsed->encoding, parsed->ndims);
  else if (parsed)
    bind_to_ranks(&pending, parsed, sizes, NULL, process_grid);
  xt_distribution_delete(parsed);
  return xti_decomp_finish(&pending);
}

Xt_decomp xt_decomp_idxlist_new(Xt_idxlist idxlist, MPI_Comm comm) {
  XTI_API;
  struct Xt_decomp_ pending;
  if (!xti_decomp_begin(&pending, comm)) return NULL;
  if (!xti_check_pointer(idxlist, "the index list")) pending.list = xt_idxlist_copy(idxlist);
  pending.geometry.ndims = 1;
  xti_arguments_add(&pending.arguments, "index lists on %d ranks", pending.comm->size);
  return xti_decomp_finish(&pending);
}

Xt_decomp xti_decomp_retain(Xt_decomp decomp) {
  atomic_fetch_add_explicit(&decomp->references, 1, memory_order_relaxed);
  return decomp;
}

int xt_decomp_delete(Xt_decomp decomp) {
  if (!decomp || atomic_fetch_sub(&decomp->references, 1) > 1) return 0;
  free_contents(decomp);
  free(decomp);
  return 0;
}

int xti_check_structured(const struct Xt_decomp_ *decomp) {
  return decomp->list ? xti_fail(XT_ERR_ARGUMENT, "passed a decomposition made from index lists, "
                                                  "which has no global shape")
                      : 0;
}

int xti_check_positions_fit(const struct Xt_decomp_ *decomp) {
  if (decomp->num_points <= INT_MAX) return 0;
  return xti_fail(XT_ERR_RANGE, "holds %" PRId64 " points, whose positions overflow an int",
                  decomp->num_points);
}

int xti_check_element_size(const struct Xt_decomp_ *decomp, int64_t extent) {
  if (!decomp->element_size || decomp->element_size == extent) return 0;
  return xti_fail(XT_ERR_ARGUMENT, "passed an element of %" PRId64 " bytes for %s", extent,
                  decomp->arguments.text);
}

int xti_check_compatible(const struct Xt_decomp_ *src, const struct Xt_decomp_ *dst) {
  int relation = MPI_IDENT;
  if (src->comm != dst->comm &&
      xti_mpi(MPI_Comm_compare(src->comm->wire, dst->comm->wire, &relation)))
    return xti_status();
  if (relation != MPI_IDENT && relation != MPI_CONGRUENT)
    return xti_fail(XT_ERR_MISMATCH,
                    "passed decompositions on different communicators, which need a registry");
  if (src->list || dst->list) return 0;
  bool same = src->geometry.ndims == dst->geometry.ndims;
  for (int d = 0; same && d < src->geometry.ndims; d++)
    same = src->geometry.axes[d].size == dst->geometry.axes[d].size;
  return same ? 0
              : xti_fail(XT_ERR_MISMATCH, "passed different arrays: %s and %s", src->arguments.text,
                         dst->arguments.text);
}
