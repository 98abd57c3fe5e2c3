/* xt_registry_exchange_new: the redist between two components' own arrays.
 *
 * The map between the two decompositions gives positions, and each layout turns its own into bytes.
 * So the cost is that of the map, plus time linear in the rows that it moves. What the map leaves
 * out of the destination is refused, left alone or filled. */
#include <crosstide/idxlist.h>
#include <crosstide/xmap.h>

#include "array/layout.h"
#include "base/alloc.h"
#include "comm/agree.h"
#include "registry/registry.h"
#include "xmap/directory.h"

struct coupling {
  const struct xti_named_decomp *sides[2]; /* by xti_direction */
  bool converts[2];
  const struct Xt_coupling_spec *spec;
  struct xti_builder builder;
};

static bool is_wider(enum xti_number a, enum xti_number b) {
  return (a == XTI_DOUBLE && b == XTI_FLOAT) || (a == XTI_COMPLEX_DOUBLE && b == XTI_COMPLEX_FLOAT);
}

static int compare_layouts(struct coupling *coupling) {
  const struct xti_named_decomp *src = coupling->sides[XTI_OUT];
  const struct xti_named_decomp *dst = coupling->sides[XTI_IN];
  if (src->traits.extras.hash != dst->traits.extras.hash)
    return xti_fail(XT_ERR_MISMATCH,
                    "asked to couple \"%s\" and \"%s\", whose extra dimensions are (%s) and (%s)",
                    src->name, dst->name, src->traits.extras.text, dst->traits.extras.text);
  coupling->converts[XTI_OUT] = is_wider(src->traits.number, dst->traits.number);
  coupling->converts[XTI_IN] = is_wider(dst->traits.number, src->traits.number);
  if (coupling->converts[XTI_OUT] || coupling->converts[XTI_IN] ||
      src->traits.element_size == dst->traits.element_size)
    return 0;
  return xti_fail(XT_ERR_MISMATCH,
                  "asked to couple \"%s\" and \"%s\", whose elements have %" PRId64 " and %" PRId64
                  " bytes; only doubles and floats are converted",
                  src->name, dst->name, src->traits.element_size, dst->traits.element_size);
}

static int check_fill(const struct Xt_layout_ *dst, const struct Xt_coupling_spec *spec) {
  if (xti_check_on_host(spec->fill, "a fill")) return xti_status();
  if (!dst || !spec->fill || !spec->fill_shape) return 0;
  const struct xti_array_form any_extents = {.point_size = dst->storage.unit};
  if (xti_check_array_form(&any_extents, xti_layout_scalar(dst), spec->fill_shape, "a fill"))
    return xti_status();
  if (spec->fill_shape->size == dst->storage.unit) return 0;
  return xti_fail(XT_ERR_ARGUMENT, "passed a fill of %" PRId64 " bytes for elements of %" PRId64,
                  spec->fill_shape->size, dst->storage.unit);
}

/* Collective. Points that nobody holds are left out. */
static Xt_xmap partial_map(Xt_decomp src, Xt_decomp dst) {
  if (!src->list && !dst->list) return xt_xmap_decomp_new(src, dst);
  Xt_idxlist held = xt_decomp_get_idxlist(src);
  Xt_idxlist wanted = xt_decomp_get_idxlist(dst);
  Xt_xmap xmap = NULL;
  if (!xti_agree(src->comm->wire))
    xmap = xt_xmap_partial_new(held, wanted, NULL, NULL, src->comm->handle);
  xt_idxlist_delete(held);
  xt_idxlist_delete(wanted);
  return xmap;
}

static int by_start(const void *left, const void *right) {
  const struct xti_span *a = left, *b = right;
  return (a->start > b->start) - (a->start < b->start);
}

/* The positions below `num_points` that no message fills, ascending. NULL if there is none. */
static struct xti_pattern *find_unmapped(const struct xti_xmap_messages *map, int64_t num_points) {
  const struct xti_xmap_message *messages = map->list[XTI_IN];
  int64_t num_mapped = 0;
  for (int m = 0; m < map->count[XTI_IN]; m++) num_mapped += messages[m].positions->size;
  if (num_mapped == num_points) return NULL;

  enum { BATCH = 128 };
  struct xti_span *spans = NULL;
  int64_t count = 0;
  int64_t capacity = 0;
  for (int m = 0; m < map->count[XTI_IN]; m++) {
    const struct xti_pattern *positions = messages[m].positions;
    for (int64_t done = 0;
         done < positions->size && !xti_reserve(&spans, &capacity, count + BATCH, sizeof *spans);)
      count += xti_pattern_read_spans(positions, &done, positions->size, spans + count, BATCH);
  }
  struct xti_pattern *unmapped = NULL;
  if (!xti_status() && !xti_reserve(&spans, &capacity, count + 1, sizeof *spans)) {
    spans[count++] = (struct xti_span){num_points, 0};
    qsort(spans, (size_t)count, sizeof *spans, by_start);
    int64_t num_gaps = 0;
    for (int64_t i = 0, end = 0; i < count; i++) {
      const struct xti_span mapped = spans[i];
      if (mapped.start > end) spans[num_gaps++] = (struct xti_span){end, mapped.start - end};
      end = mapped.start + mapped.length;
    }
    unmapped = xti_pattern_from_spans(num_gaps, spans);
  }
  free(spans);
  return unmapped;
}

static void refuse_unmapped(const struct coupling *coupling, int position) {
  char reason[XTI_REGISTRY_NAME_SIZE + 80];
  snprintf(reason, sizeof reason, "no rank of \"%s\" holds; allow_unowned or fill permits that",
           coupling->sides[XTI_OUT]->name);
  Xt_idxlist wanted = xt_decomp_get_idxlist(coupling->sides[XTI_IN]->decomp);
  if (wanted) xti_fail_unowned(wanted, position, reason);
  xt_idxlist_delete(wanted);
}

static void treat_unmapped(struct coupling *coupling, const struct xti_xmap_messages *map) {
  const struct Xt_layout_ *dst = coupling->sides[XTI_IN]->layout;
  const struct Xt_coupling_spec *spec = coupling->spec;
  if (!dst || (spec->allow_unowned && !spec->fill)) return;
  struct xti_pattern *unmapped = find_unmapped(map, dst->decomp->num_points);
  if (!unmapped) return;
  if (spec->fill) {
    xti_fills_add(&coupling->builder.fills, 0, xti_layout_place(dst, unmapped, dst->num_inner),
                  dst->item, spec->fill);
  } else {
    refuse_unmapped(coupling, (int)unmapped->low);
    xti_pattern_release(unmapped);
  }
}

static void add_side(struct coupling *coupling, const struct xti_xmap_messages *map,
                     enum xti_direction side) {
  const struct Xt_layout_ *layout = coupling->sides[side]->layout;
  if (!layout) return;
  coupling->builder.forms[side] = xti_layout_form(layout);
  const int num_inner = coupling->sides[XTI_IN]->traits.num_inner;
  for (int m = 0; m < map->count[side] && !xti_status(); m++) {
    const struct xti_xmap_message *message = &map->list[side][m];
    struct xti_pattern *bytes =
        xti_layout_place(layout, xti_pattern_retain(message->positions), num_inner);
    xti_builder_add(&coupling->builder, side, message->rank, bytes)->weight.converts =
        coupling->converts[side];
  }
}

/* Collective. */
static void add_messages(struct coupling *coupling) {
  Xt_xmap xmap = partial_map(coupling->sides[XTI_OUT]->decomp, coupling->sides[XTI_IN]->decomp);
  struct xti_xmap_messages map = {0};
  if (xmap && !xti_xmap_read(xmap, &map)) {
    add_side(coupling, &map, XTI_OUT);
    add_side(coupling, &map, XTI_IN);
    treat_unmapped(coupling, &map);
  }
  xti_xmap_messages_clear(&map);
  xt_xmap_delete(xmap);
}

Xt_redist xt_registry_exchange_new(Xt_registry registry, const char *src, const char *dst,
                                   const struct Xt_coupling_spec *spec) {
  XTI_API;
  static const struct Xt_coupling_spec strict;
  if (xti_check_running() || xti_check_registry(registry)) return NULL;
  MPI_Comm wire = registry->comm->wire;
  struct coupling coupling = {
      .sides = {xti_names_require_layout(&registry->names, src),
                xti_names_require_layout(&registry->names, dst)},
      .spec = spec ? spec : &strict,
      .builder = {.comm = registry->comm, .kind = "coupling", .start = xti_usage_setup_start()}};
  struct xti_arguments arguments = {0};
  const bool are_known = coupling.sides[XTI_OUT] && coupling.sides[XTI_IN];
  if (are_known && !compare_layouts(&coupling) &&
      !check_fill(coupling.sides[XTI_IN]->layout, coupling.spec))
    xti_arguments_add(&arguments, "\"%s\" to \"%s\"", src, dst);
  if (xti_agree_on(wire, &arguments) || !are_known) return NULL;

  const struct Xt_layout_ *own_dst = coupling.sides[XTI_IN]->layout;
  coupling.builder.distinct = own_dst && xti_layout_builder(own_dst).distinct;
  add_messages(&coupling);
  Xt_redist redist = NULL;
  if (xti_agree(wire))
    xti_builder_clear(&coupling.builder);
  else
    redist = xti_redist_build(&coupling.builder, &registry->config);
  return xti_registry_finish_redist(registry, redist, src, dst);
}
