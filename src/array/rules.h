/* Turns rules, which say where the points around a block take their values from, into a redist.
 * The inside of a grid, its fold and a contact between two tiles are each one rule or a few.
 *
 * Each point takes the first rule that holds it and whose sources all have an owner; a ghost that
 * finds none takes the fill value. The receiver works that out for its own blocks, and asks the
 * owners for those boxes in one sparse exchange. Time and memory grow with the number of boxes, and
 * under a mask with the number of ghosts. */
#ifndef XTI_ARRAY_RULES_H
#define XTI_ARRAY_RULES_H

#include "array/layout.h"
#include "decomp/region.h"

/* Point p takes `factor` times point q of `field`, where q[axes[d]] = signs[d] * p[d] + shifts[d]
 * for each dimension d of the decomposition. Extra dimensions pass straight through. */
struct xti_term {
  int field;
  int axes[XT_MAX_DIMS], signs[XT_MAX_DIMS];
  int64_t shifts[XT_MAX_DIMS];
  double factor; /* 1 or -1; in a rule of two terms, 1/2 or -1/2 */
};

struct xti_rule {
  int field;
  /* In global coordinates, which a block's border continues beyond the ends of the grid. Along a
   * periodic dimension they have been wrapped into the grid. */
  struct xti_region region;
  bool writes_interior; /* else only ghosts, and the shared edges of a symmetric layout */
  int num_terms;        /* 1 or 2 */
  struct xti_term terms[2];
};

/* Fields are the arrays of the exchange, and their layouts have one decomposition. A field and its
 * sources have the same element and the same extra dimensions. */
struct xti_halo {
  int num_fields;
  const struct Xt_halo_field *fields; /* for the layouts, masks and fill values */
  struct Xt_halo_spec spec;           /* for `depth`, `periodic` and `skip_corners` */
  struct xti_rule *rules;
  int64_t num_rules, capacity;
  struct xti_setup_start start;
  struct xti_arguments arguments; /* add to these whatever the rules are made from */
};

/* Checks the fields and the three members of the spec, which may be NULL. It gives false if there
 * is not even a layout, so that the caller cannot go on. Any other failure is only recorded: add no
 * rules then, but still call xti_halo_finish. */
bool xti_halo_begin(struct xti_halo *halo, int num_fields, const struct Xt_halo_field *fields,
                    const struct Xt_halo_spec *spec);

/* Refuses an invalid stagger and, if rules depend on it, one that contradicts the layout. */
int xti_check_stagger(const struct Xt_halo_field *field, bool is_used);

/* The rule by which every ghost of `field` that lies in the grid takes its owner's value. It
 * includes coordinate -1 where the layout is symmetric. Others start as a copy of it. */
struct xti_rule xti_rule_plain(const struct xti_halo *halo, int field);
void xti_halo_add_rule(struct xti_halo *halo, const struct xti_rule *rule);

/* Collective: compares the arguments, makes the redist and frees the rules. Gives NULL on all ranks
 * if any has recorded a failure. */
Xt_redist xti_halo_finish(struct xti_halo *halo);

#endif
