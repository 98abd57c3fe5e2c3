#include "array/rules.h"

#include "array/sources.h"
#include "base/alloc.h"
#include "plan/weigh.h"

static int widest_border(const struct Xt_layout_ *layout, int dim) {
  return (int)xti_max(layout->storage.lower[dim] - layout->symmetric[dim],
                      layout->storage.upper[dim]);
}

static int check_field(const struct xti_halo *halo, int index) {
  const struct Xt_halo_field *field = &halo->fields[index];
  if (xti_check_layout(field->layout)) return xti_status();
  if (field->layout->decomp != halo->fields->layout->decomp)
    return xti_fail(XT_ERR_MISMATCH,
                    "passed fields 0 and %d with different decompositions; fields with more "
                    "levels take a layout with XT_DIM_EXTRA",
                    index);
  for (int d = 0; d < XT_MAX_DIMS; d++) {
    const int depth = halo->spec.depth[d];
    if (xti_check_count(depth, "depth")) return xti_status();
    if (depth > widest_border(field->layout, d))
      return xti_fail(XT_ERR_ARGUMENT, "passed depth %d for dimension %d, whose border is %d",
                      depth, d, widest_border(field->layout, d));
  }
  if (xti_check_on_host(field->mask, "a mask") || xti_check_on_host(field->fill, "a fill"))
    return xti_status();
  int64_t strides[XT_MAX_DIMS];
  if (field->mask) xti_layout_mask_strides(field->layout, field->mask_ndims, strides);
  return xti_status();
}

/* Puts the spec in its one canonical form, and in words. */
static void read_spec(struct xti_halo *halo) {
  struct Xt_halo_spec *spec = &halo->spec;
  const int ndims = halo->fields->layout->decomp->geometry.ndims;
  bool any_depth = false;
  for (int d = 0; d < XT_MAX_DIMS; d++) {
    any_depth |= spec->depth[d] > 0;
    spec->periodic[d] = spec->periodic[d] != 0;
  }
  for (int f = 0; f < halo->num_fields; f++) {
    const struct Xt_layout_ *layout = halo->fields[f].layout;
    halo->arguments.hash = xti_hash(halo->arguments.hash, layout->hash);
    for (int d = 0; !any_depth && d < ndims; d++)
      spec->depth[d] = (int)xti_max(spec->depth[d], widest_border(layout, d));
  }
  xti_arguments_add_ints(&halo->arguments, "a halo of depth ", spec->depth, ndims, ",");
  xti_arguments_add_ints(&halo->arguments, ", periodic ", spec->periodic, ndims, ",");
  xti_arguments_add(&halo->arguments, ", %s corners", spec->skip_corners ? "without" : "with");
  if (halo->num_fields > 1) xti_arguments_add(&halo->arguments, ", %d fields", halo->num_fields);
}

bool xti_halo_begin(struct xti_halo *halo, int num_fields, const struct Xt_halo_field *fields,
                    const struct Xt_halo_spec *spec) {
  *halo = (struct xti_halo){num_fields, fields, .start = xti_usage_setup_start()};
  if (spec) halo->spec = *spec;
  if (num_fields < 1) xti_record(XT_ERR_ARGUMENT, "passed %d as the number of fields", num_fields);
  if (num_fields < 1 || xti_check_running() || xti_check_pointer(fields, "the fields") ||
      xti_check_layout(fields->layout))
    return false;
  xti_check_structured(fields->layout->decomp);
  for (int f = 0; f < num_fields && !xti_status(); f++) check_field(halo, f);
  if (!xti_status()) read_spec(halo);
  return true;
}

int xti_check_stagger(const struct Xt_halo_field *field, bool is_used) {
  for (int d = 0; d < 2; d++) {
    if (xti_check_below(field->stagger[d], 2, d == 0 ? "sx" : "sy")) return xti_status();
    if (is_used && field->layout->symmetric[d] && !field->stagger[d])
      return xti_fail(XT_ERR_ARGUMENT,
                      "passed a layout that is symmetric in %c with a stagger of 0 there; points "
                      "on the edges of cells have 1",
                      d == 0 ? 'x' : 'y');
  }
  return 0;
}

struct xti_rule xti_rule_plain(const struct xti_halo *halo, int field) {
  const struct Xt_layout_ *layout = halo->fields[field].layout;
  struct xti_rule rule = {field, .num_terms = 1, .terms = {{field, .factor = 1}}};
  for (int d = 0; d < layout->decomp->geometry.ndims; d++) {
    rule.region.low[d] = -layout->symmetric[d];
    rule.region.high[d] = layout->geometry.axes[d].size;
    rule.terms->axes[d] = d;
    rule.terms->signs[d] = 1;
  }
  return rule;
}

static int check_term(const struct xti_halo *halo, const struct xti_rule *rule,
                      const struct xti_term *term) {
  const struct Xt_layout_ *target = halo->fields[rule->field].layout;
  const struct Xt_layout_ *source = halo->fields[term->field].layout;
  if (xti_check_same_extras(target, source)) return xti_status();
  if (target->item->size != source->item->size ||
      xti_layout_scalar(target) != xti_layout_scalar(source))
    return xti_fail(XT_ERR_MISMATCH,
                    "passed fields %d and %d, which trade values but have different elements",
                    rule->field, term->field);
  if (term->factor == 1 || target->item->size == 0) return 0;
  if (rule->num_terms > 1 && target->storage.unit == 0)
    return xti_fail(XT_ERR_ARGUMENT, "asked for the mean of elements whose extent is 0");
  xti_weighable_number(target->item);
  return xti_status();
}

void xti_halo_add_rule(struct xti_halo *halo, const struct xti_rule *rule) {
  if (xti_region_is_empty(halo->fields->layout->decomp->geometry.ndims, &rule->region)) return;
  for (int t = 0; t < rule->num_terms; t++)
    if (check_term(halo, rule, &rule->terms[t])) return;
  if (!xti_reserve(&halo->rules, &halo->capacity, halo->num_rules + 1, sizeof *rule))
    halo->rules[halo->num_rules++] = *rule;
}

static Xt_redist build(const struct xti_halo *halo) {
  const struct Xt_layout_ *first = halo->fields->layout;
  struct xti_builder builder = xti_layout_builder(first);
  builder.num_arrays = halo->num_fields;
  builder.kind = "halo";
  builder.start = halo->start;
  for (int f = 1; f < halo->num_fields; f++)
    builder.distinct &= xti_layout_builder(halo->fields[f].layout).distinct;
  struct xti_pieces pieces = {0};
  xti_find_sources(halo, &pieces);
  if (!xti_pieces_request(&pieces, halo->fields, &builder)) {
    xti_builder_clear(&builder);
    return NULL;
  }
  Xt_redist redist = xti_layout_finish(first, &builder);
  for (int f = 1; redist && f < halo->num_fields; f++)
    xti_redist_set_forms(redist, f, xti_layout_builder(halo->fields[f].layout).forms);
  return redist;
}

Xt_redist xti_halo_finish(struct xti_halo *halo) {
  MPI_Comm wire = halo->fields->layout->decomp->comm->wire;
  Xt_redist redist = xti_agree_on(wire, &halo->arguments) ? NULL : build(halo);
  free(halo->rules);
  return redist;
}
