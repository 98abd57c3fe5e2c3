/* A gather or scatter as a series of redists, which run one after another. */
#ifndef XTI_ARRAY_TREE_H
#define XTI_ARRAY_TREE_H

#include "array/layout.h"

enum xti_tree_buffer { XTI_LOCAL, XTI_GLOBAL, XTI_FORWARDED, XTI_READY, XTI_NUM_BUFFERS };

struct xti_stage {
  Xt_redist redist;
  enum xti_tree_buffer buffers[2]; /* by xti_direction */
};

struct Xt_tree_ {
  int shape, num_stages;
  bool is_gather;
  char *storage, *forwarded;      /* for other ranks' data: the allocation, and its first element */
  char ready;                     /* the byte by which the root asks for the next blocks */
  int64_t bytes[2];               /* of the local and the global array, by xti_tree_buffer */
  struct xti_array_form forms[2]; /* likewise */
  MPI_Datatype scalar;            /* as in xti_element */
  struct xti_stage stages[];
};

/* What the stages are made from. All ranks know that all others have come this far, so they build
 * every stage whatever fails, and the failure travels with the stages. */
struct xti_tree_plan {
  const struct Xt_layout_ *layout;
  struct xti_builder blank;     /* what each stage's builder starts from */
  struct xti_boxes boxes[2];    /* by xti_direction, sorted by distance if flat, or by rank */
  struct xti_pattern *gathered; /* the global array's held points, if all ranks get them */
  int root;                     /* 0 if all ranks get them */
  bool to_all;
  struct Xt_tree_ *tree;
};

/* Builds a redist and appends it. */
static inline void xti_tree_add_stage(struct xti_tree_plan *plan, struct xti_builder *builder,
                                      enum xti_tree_buffer src, enum xti_tree_buffer dst) {
  plan->tree->stages[plan->tree->num_stages++] =
      (struct xti_stage){xti_redist_build(builder, &plan->layout->config), {src, dst}};
}

void xti_tree_plan_flat(struct xti_tree_plan *plan, int width);

enum { XTI_MAX_BINOMIAL_STAGES = 2 * 33 };
void xti_tree_plan_binomial(struct xti_tree_plan *plan);

#endif
